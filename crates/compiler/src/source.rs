//! Source text and positions in it. Offsets are bytes inside the runtime and UTF-16 on the wire.

use std::sync::OnceLock;

use crate::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteOffset(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Utf16Offset(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ByteRange {
    pub start: ByteOffset,
    pub end: ByteOffset,
}

/// A zero-based line, and a zero-based column in UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

/// The text of a script.
#[derive(Debug)]
pub struct Source {
    text: Box<str>,
    /// The lone surrogates that `text` shows as U+FFFD, in order.
    lone_surrogates: Vec<(ByteOffset, u16)>,
    /// The end of each multi-byte character, and how far bytes are ahead of code units there.
    surplus_bytes: OnceLock<Vec<(ByteOffset, u32)>>,
    line_starts: OnceLock<Vec<ByteOffset>>,
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Source {
            text: text.into(),
            lone_surrogates: Vec::new(),
            surplus_bytes: OnceLock::new(),
            line_starts: OnceLock::new(),
        }
    }
}

impl Source {
    pub fn from_utf16(units: &[u16]) -> Self {
        let mut text = String::with_capacity(units.len());
        let mut lone_surrogates = Vec::new();
        for decoded in char::decode_utf16(units.iter().copied()) {
            let at = ByteOffset(text.len() as u32);
            text.push(decoded.unwrap_or_else(|error| {
                lone_surrogates.push((at, error.unpaired_surrogate()));
                char::REPLACEMENT_CHARACTER
            }));
        }
        Source { lone_surrogates, ..text.into() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn end(&self) -> ByteOffset {
        ByteOffset(self.text.len() as u32)
    }

    pub fn slice(&self, range: ByteRange) -> &str {
        &self.text[range.start.0 as usize..range.end.0 as usize]
    }

    /// The code units of `range` as they were given, lone surrogates included.
    pub fn original(&self, range: ByteRange) -> Text {
        let first = self.lone_surrogates.partition_point(|(at, _)| *at < range.start);
        let last = self.lone_surrogates.partition_point(|(at, _)| *at < range.end);
        if first == last {
            return self.slice(range).into();
        }
        let mut units: Vec<u16> = self.slice(range).encode_utf16().collect();
        let start = self.utf16_offset(range.start).0;
        for &(at, unit) in &self.lone_surrogates[first..last] {
            units[(self.utf16_offset(at).0 - start) as usize] = unit;
        }
        Text::Utf16(units.into())
    }

    pub fn utf16_offset(&self, offset: ByteOffset) -> Utf16Offset {
        let table = self.surplus_bytes.get_or_init(|| surplus_bytes(&self.text));
        let passed = &table[..table.partition_point(|(end, _)| *end <= offset)];
        Utf16Offset(offset.0 - passed.last().map_or(0, |(_, surplus)| *surplus))
    }

    pub fn location(&self, offset: ByteOffset) -> Location {
        let starts = self.line_starts.get_or_init(|| line_starts(&self.text));
        let line = starts.partition_point(|start| *start <= offset) - 1;
        let column = self.utf16_offset(offset).0 - self.utf16_offset(starts[line]).0;
        Location { line: line as u32, column }
    }
}

fn surplus_bytes(text: &str) -> Vec<(ByteOffset, u32)> {
    const BLOCK: usize = 256;
    let mut table = Vec::new();
    let mut surplus = 0;
    let blocks = text.as_bytes().chunks(BLOCK).enumerate();
    for (index, block) in blocks.filter(|(_, block)| !block.is_ascii()) {
        for at in index * BLOCK..index * BLOCK + block.len() {
            let character = text.get(at..).and_then(|rest| rest.chars().next());
            if let Some(character) = character.filter(|it| !it.is_ascii()) {
                surplus += (character.len_utf8() - character.len_utf16()) as u32;
                table.push((ByteOffset((at + character.len_utf8()) as u32), surplus));
            }
        }
    }
    table
}

fn line_starts(text: &str) -> Vec<ByteOffset> {
    let bytes = text.as_bytes();
    // 0xE2 starts U+2028 and U+2029.
    let ends = memchr::memchr3_iter(b'\n', b'\r', 0xE2, bytes).filter_map(|at| match bytes[at..] {
        [b'\r', b'\n', ..] => None,
        [b'\r' | b'\n', ..] => Some(at + 1),
        [_, 0x80, 0xA8 | 0xA9, ..] => Some(at + 3),
        _ => None,
    });
    std::iter::once(0).chain(ends).map(|at| ByteOffset(at as u32)).collect()
}

//! JavaScript string contents outside the heap.

/// A sequence of UTF-16 code units, in one byte each exactly when all of them fit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    pub fn from_units(units: &[u16]) -> Self {
        let narrow = units.iter().map(|&unit| u8::try_from(unit)).collect();
        Result::map_or_else(narrow, |_| Text::Utf16(units.into()), Text::Latin1)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        if text.is_ascii() {
            return Text::Latin1(text.as_bytes().into());
        }
        Text::from_units(&text.encode_utf16().collect::<Vec<_>>())
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Text::Latin1(bytes) => {
                f.pad(&bytes.iter().copied().map(char::from).collect::<String>())
            }
            Text::Utf16(units) => f.pad(&String::from_utf16_lossy(units)),
        }
    }
}

//! The flags of a pattern.

use std::fmt::{self, Write};
use std::str::FromStr;

bitflags::bitflags! {
    /// Parses from, and displays as, the letters `dgimsuvy`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1 << 0;
        const GLOBAL = 1 << 1;
        const IGNORE_CASE = 1 << 2;
        const MULTILINE = 1 << 3;
        const DOT_ALL = 1 << 4;
        const UNICODE = 1 << 5;
        const UNICODE_SETS = 1 << 6;
        const STICKY = 1 << 7;
    }
}

/// The letter of each bit, lowest first.
const LETTERS: &str = "dgimsuvy";

/// An unknown or repeated letter, or `u` together with `v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Invalid regular expression flags")]
pub struct InvalidFlags;

impl Flags {
    /// Whether the pattern matches code points rather than code units.
    pub fn is_unicode(self) -> bool {
        self.intersects(Flags::UNICODE | Flags::UNICODE_SETS)
    }
}

impl FromStr for Flags {
    type Err = InvalidFlags;

    fn from_str(letters: &str) -> Result<Flags, InvalidFlags> {
        let mut flags = Flags::empty();
        for letter in letters.chars() {
            let flag = Flags::from_bits_retain(1 << LETTERS.find(letter).ok_or(InvalidFlags)?);
            if flags.contains(flag) || (flags.is_unicode() && flag.is_unicode()) {
                return Err(InvalidFlags);
            }
            flags |= flag;
        }
        Ok(flags)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LETTERS
            .char_indices()
            .filter(|(bit, _)| self.bits() >> bit & 1 != 0)
            .try_for_each(|(_, letter)| f.write_char(letter))
    }
}

//! Why a pattern is refused, and why a search ends without an answer.

/// A refused pattern. It displays as the part of V8's message that follows
/// `Invalid regular expression: /pattern/flags: `.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(&'static str);

impl PatternError {
    pub(crate) const BAD_CLASS_CHARACTER: Self = Self("Invalid character in character class");
    pub(crate) const BAD_ESCAPE: Self = Self("Invalid escape");
    pub(crate) const BAD_NAME: Self = Self("Invalid capture group name");
    pub(crate) const BAD_PROPERTY: Self = Self("Invalid property name");
    pub(crate) const BAD_REFERENCE: Self = Self("Invalid named capture referenced");
    pub(crate) const DUPLICATE_NAME: Self = Self("Duplicate capture group name");
    pub(crate) const NEGATED_STRINGS: Self = Self("Negated character class may contain strings");
    pub(crate) const TOO_DEEP: Self = Self("Regular expression is nested too deeply");
    pub(crate) const TOO_LARGE: Self = Self("Regular expression too large");
    pub(crate) const TOO_MANY_GROUPS: Self = Self("Too many captures");
    pub(crate) const TRAILING_BACKSLASH: Self = Self("\\ at end of pattern");
    pub(crate) const UNMATCHED_PAREN: Self = Self("Unmatched ')'");

    /// Rewords a message of oxc's parser. The first fragment that occurs in it decides.
    pub(crate) fn from_parser(message: &str) -> Self {
        const WORDINGS: &[(&str, PatternError)] = &[
            ("Duplicated capturing", PatternError::DUPLICATE_NAME),
            ("group name", PatternError::BAD_NAME),
            ("surrogate pair", PatternError::BAD_NAME),
            ("Invalid named reference", PatternError::BAD_REFERENCE),
            ("Group specifier", PatternError("Invalid named reference")),
            ("class with strings", PatternError::NEGATED_STRINGS),
            ("class operands", PatternError::NEGATED_STRINGS),
            ("roperty", PatternError::BAD_PROPERTY),
            ("Unterminated character class", PatternError("Unterminated character class")),
            ("Unterminated nested class", PatternError("Unterminated character class")),
            ("class string", PatternError::BAD_CLASS_CHARACTER),
            ("nonempty class", PatternError::BAD_CLASS_CHARACTER),
            ("Unterminated", PatternError("Unterminated group")),
            ("Numbers out of order", PatternError("numbers out of order in {} quantifier")),
            ("quantifier", PatternError("Nothing to repeat")),
            ("range out of order", PatternError("Range out of order in character class")),
            ("invalid atom", PatternError("Invalid character class")),
            ("inside of", PatternError("Invalid set operation in character class")),
            ("unicode escape", PatternError("Invalid Unicode escape")),
            ("hex digits", PatternError("Invalid Unicode escape")),
            ("Unknown modifiers", PatternError("Invalid group")),
            ("Empty modifiers", PatternError("Invalid flag group")),
            ("modifier", PatternError("Repeated flag in flag group")),
            ("entire pattern", PatternError("Lone quantifier brackets")),
        ];
        let wording = WORDINGS.iter().find(|(fragment, _)| message.contains(fragment));
        wording.map_or(Self::BAD_ESCAPE, |&(_, error)| error)
    }
}

/// A search that ended before it knew whether there is a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Abort {
    /// The poll returned false.
    #[error("Regular expression was interrupted")]
    Interrupted,
    /// Backtracking needed more than [`MAX_BACKTRACK_BYTES`](crate::MAX_BACKTRACK_BYTES).
    #[error("Regular expression backtracks too deeply")]
    StackOverflow,
    /// The input has 2^32 - 1 code units or more.
    #[error("Regular expression input is too long")]
    InputTooLong,
}

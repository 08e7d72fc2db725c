//! Evaluates classes and class escapes.
//!
//! Invariant: under `i`, every set made here is closed under case equivalence. Complements and set
//! operations keep that, so the matcher compares characters as they are.

use std::collections::BTreeSet;

use oxc_regular_expression::ast::{
    CharacterClass, CharacterClassContents as Contents, CharacterClassContentsKind as Operation,
    CharacterClassEscapeKind as Escape, UnicodePropertyEscape,
};

use crate::char_set::{CharSet, Union};
use crate::{Flags, PatternError, case, property};

pub(crate) const LINE_TERMINATORS: &[(u32, u32)] = &[(0xA, 0xA), (0xD, 0xD), (0x2028, 0x2029)];
const DIGITS: &[(u32, u32)] = &[(0x30, 0x39)];
const WORD: &[(u32, u32)] = &[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
const SPACES: &[(u32, u32)] = &[
    (0x9, 0xD),
    (0x20, 0x20),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

#[derive(Default)]
pub(crate) struct ClassSet {
    pub chars: CharSet,
    /// The members that are not one character long. They are canonical under `i`.
    pub strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for ClassSet {
    fn from(chars: CharSet) -> ClassSet {
        ClassSet { chars, strings: BTreeSet::new() }
    }
}

/// The characters that match a member of `set`.
pub(crate) fn fold(set: CharSet, flags: Flags) -> CharSet {
    if flags.contains(Flags::IGNORE_CASE) { case::close(&set, flags.is_unicode()) } else { set }
}

fn fold_string(mut string: Vec<u32>, flags: Flags) -> Vec<u32> {
    if flags.contains(Flags::IGNORE_CASE) {
        string.iter_mut().for_each(|code| *code = case::canonicalize(*code, true));
    }
    string
}

pub(crate) fn dot(flags: Flags) -> CharSet {
    CharSet::new(if flags.contains(Flags::DOT_ALL) { &[] } else { LINE_TERMINATORS }).complement()
}

pub(crate) fn escape(kind: Escape, flags: Flags) -> CharSet {
    match kind {
        Escape::D => CharSet::new(DIGITS),
        Escape::S => CharSet::new(SPACES),
        Escape::W => fold(CharSet::new(WORD), flags),
        Escape::NegativeD => escape(Escape::D, flags).complement(),
        Escape::NegativeS => escape(Escape::S, flags).complement(),
        Escape::NegativeW => escape(Escape::W, flags).complement(),
    }
}

pub(crate) fn property(
    escape: &UnicodePropertyEscape<'_>,
    flags: Flags,
) -> Result<ClassSet, PatternError> {
    if escape.strings {
        let ClassSet { chars, strings } = property::of_strings(&escape.name);
        let strings = strings.into_iter().map(|string| fold_string(string, flags)).collect();
        return Ok(ClassSet { chars: fold(chars, flags), strings });
    }
    let chars = property::of_characters(&escape.name, escape.value.as_deref())
        .ok_or(PatternError::BAD_PROPERTY)?;
    // `v` folds before it complements, and `u` after.
    Ok(ClassSet::from(match (escape.negative, flags.contains(Flags::UNICODE_SETS)) {
        (false, _) => fold(chars, flags),
        (true, true) => fold(chars, flags).complement(),
        (true, false) => fold(chars.complement(), flags),
    }))
}

/// <https://tc39.es/ecma262/#sec-compiletocharset>
pub(crate) fn class(class: &CharacterClass<'_>, flags: Flags) -> Result<ClassSet, PatternError> {
    let mut set = match (class.kind, &class.body[..]) {
        (Operation::Union, items) | (_, items @ []) => union(items, flags)?,
        (operation, [first, rest @ ..]) => {
            let mut set = union(std::slice::from_ref(first), flags)?;
            let shared = operation == Operation::Intersection;
            let mut excluded = Union::default();
            excluded.add(&set.chars.complement());
            for operand in rest.chunks(1) {
                let ClassSet { chars, strings } = union(operand, flags)?;
                if shared {
                    excluded.add(&chars.complement());
                    set.strings.retain(|string| strings.contains(string));
                } else {
                    excluded.add(&chars);
                    for string in &strings {
                        set.strings.remove(string);
                    }
                }
            }
            ClassSet { chars: excluded.finish().complement(), ..set }
        }
    };
    if class.negative {
        set.chars = set.chars.complement();
    }
    Ok(set)
}

fn union(items: &[Contents<'_>], flags: Flags) -> Result<ClassSet, PatternError> {
    let (mut chars, mut strings) = (Union::default(), BTreeSet::new());
    let mut unfolded = Vec::with_capacity(items.len());
    for item in items {
        let mut add = |set: ClassSet| {
            chars.add(&set.chars);
            strings.extend(set.strings);
        };
        match item {
            Contents::Character(only) => unfolded.push((only.value, only.value)),
            Contents::CharacterClassRange(range) => {
                unfolded.push((range.min.value, range.max.value));
            }
            Contents::CharacterClassEscape(item) => add(escape(item.kind, flags).into()),
            Contents::UnicodePropertyEscape(item) => add(property(item, flags)?),
            Contents::NestedCharacterClass(item) => add(class(item, flags)?),
            Contents::ClassStringDisjunction(disjunction) => {
                for string in &disjunction.body {
                    if let [only] = &string.body[..] {
                        unfolded.push((only.value, only.value));
                    } else {
                        let codes = string.body.iter().map(|character| character.value);
                        strings.insert(fold_string(codes.collect(), flags));
                    }
                }
            }
        }
    }
    chars.add(&fold(CharSet::new(unfolded), flags));
    Ok(ClassSet { chars: chars.finish(), strings })
}

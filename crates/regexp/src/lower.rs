//! Lowers oxc's syntax tree to nodes: numbers the groups and resolves flags and modifiers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use oxc_regular_expression::ast::{
    BoundaryAssertionKind as Boundary, Disjunction, LookAroundAssertionKind as LookKind, Modifier,
    Pattern, Term,
};

use crate::char_set::CharSet;
use crate::class::{self, ClassSet};
use crate::node::{Assertion, Look, Node, Repeat, Target, UNBOUNDED};
use crate::{Flags, GroupName, PatternError};

/// The most ranges in all of a pattern's sets. A few letters of `\p` expand to thousands.
const MAX_RANGES: usize = 1 << 21;

pub(crate) struct Lowered {
    pub root: Node,
    pub group_count: u32,
    pub names: Vec<GroupName>,
    /// Where each name is in `names`.
    pub name_index: BTreeMap<String, usize>,
}

pub(crate) fn lower(pattern: &Pattern<'_>, flags: Flags) -> Result<Lowered, PatternError> {
    let mut lowerer = Lowerer { next_group: 1, ..Lowerer::default() };
    let root = lowerer.disjunction(&pattern.body, flags, false)?;
    let Lowerer { next_group, names, name_index, .. } = lowerer;
    Ok(Lowered { root, group_count: next_group - 1, names, name_index })
}

#[derive(Default)]
struct Lowerer {
    next_group: u32,
    names: Vec<GroupName>,
    name_index: BTreeMap<String, usize>,
    /// For each open disjunction, the groups in its finished alternatives.
    rivals: Vec<std::ops::Range<u32>>,
    ranges: usize,
}

impl Lowerer {
    fn disjunction(
        &mut self,
        disjunction: &Disjunction<'_>,
        flags: Flags,
        backward: bool,
    ) -> Result<Node, PatternError> {
        let first_group = self.next_group;
        let mut options = Vec::with_capacity(disjunction.body.len());
        for alternative in &disjunction.body {
            self.rivals.push(first_group..self.next_group);
            let mut terms = Vec::with_capacity(alternative.body.len());
            for term in &alternative.body {
                terms.push(self.term(term, flags, backward)?);
            }
            self.rivals.pop();
            options.push(Node::sequence(terms));
        }
        Ok(Node::choice(options))
    }

    fn term(
        &mut self,
        term: &Term<'_>,
        flags: Flags,
        backward: bool,
    ) -> Result<Node, PatternError> {
        let first_group = self.next_group;
        let ignore_case = flags.contains(Flags::IGNORE_CASE);
        Ok(match term {
            Term::Character(character) => self.character(character.value, flags)?,
            Term::Dot(_) => self.chars(class::dot(flags), flags)?,
            Term::CharacterClassEscape(escape) => {
                self.chars(class::escape(escape.kind, flags), flags)?
            }
            Term::UnicodePropertyEscape(escape) => {
                self.class(class::property(escape, flags)?, flags)?
            }
            Term::CharacterClass(set) => self.class(class::class(set, flags)?, flags)?,
            Term::BoundaryAssertion(boundary) => Node::assert(assertion(boundary.kind, flags)),
            Term::LookAroundAssertion(look) => {
                let behind =
                    matches!(look.kind, LookKind::Lookbehind | LookKind::NegativeLookbehind);
                let negate = !matches!(look.kind, LookKind::Lookahead | LookKind::Lookbehind);
                let body = self.disjunction(&look.body, flags, behind)?;
                Node::look(Look { behind, negate, has_groups: self.next_group > first_group }, body)
            }
            Term::Quantifier(quantifier) => {
                let body = self.term(&quantifier.body, flags, backward)?;
                let clamp = |count| u32::try_from(count).unwrap_or(UNBOUNDED);
                let repeat = Repeat {
                    min: clamp(quantifier.min),
                    max: quantifier.max.map_or(UNBOUNDED, clamp),
                    greedy: quantifier.greedy,
                    groups: first_group..self.next_group,
                };
                Node::repeat(repeat, body, backward)
            }
            Term::CapturingGroup(group) => {
                self.next_group += 1;
                if let Some(name) = &group.name {
                    self.name_group(name, first_group)?;
                }
                Node::group(first_group, self.disjunction(&group.body, flags, backward)?)
            }
            Term::IgnoreGroup(group) => {
                let flags = group.modifiers.as_ref().map_or(flags, |modifiers| {
                    (flags | modified(modifiers.enabling)) - modified(modifiers.disabling)
                });
                self.disjunction(&group.body, flags, backward)?
            }
            Term::IndexedReference(reference) => {
                Node::reference(Target::Group(reference.index), ignore_case)
            }
            Term::NamedReference(reference) => {
                Node::reference(Target::Name(reference.name.to_string()), ignore_case)
            }
        })
    }

    /// <https://tc39.es/ecma262/#sec-mightbothparticipate>
    fn name_group(&mut self, name: &str, group: u32) -> Result<(), PatternError> {
        let index = *self.name_index.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(GroupName { name: name.encode_utf16().collect(), groups: Vec::new() });
            self.names.len() - 1
        });
        let groups = &mut self.names[index].groups;
        if groups.last().is_some_and(|last| !self.rivals.iter().any(|range| range.contains(last))) {
            return Err(PatternError::DUPLICATE_NAME);
        }
        groups.push(group);
        Ok(())
    }

    fn character(&mut self, code: u32, flags: Flags) -> Result<Node, PatternError> {
        if !flags.contains(Flags::IGNORE_CASE) && is_literal(code, flags) {
            return Ok(Node::char(code));
        }
        self.chars(class::fold(CharSet::single(code), flags), flags)
    }

    fn chars(&mut self, set: CharSet, flags: Flags) -> Result<Node, PatternError> {
        self.charge(set.ranges().len())?;
        Ok(match *set.ranges() {
            [(low, high)] if low == high && is_literal(low, flags) => Node::char(low),
            _ => Node::set(set),
        })
    }

    /// A class tries its strings from the longest to the empty one.
    fn class(&mut self, set: ClassSet, flags: Flags) -> Result<Node, PatternError> {
        let chars = self.chars(set.chars, flags)?;
        if set.strings.is_empty() {
            return Ok(chars);
        }
        let mut options = vec![(1, chars)];
        for string in set.strings {
            self.charge(string.len())?;
            let nodes = string.iter().map(|&code| self.character(code, flags));
            options.push((string.len(), Node::sequence(nodes.collect::<Result<_, _>>()?)));
        }
        options.sort_by_key(|&(length, _)| Reverse(length));
        Ok(Node::choice(options.into_iter().map(|(_, node)| node).collect()))
    }

    fn charge(&mut self, ranges: usize) -> Result<(), PatternError> {
        self.ranges += ranges;
        if self.ranges > MAX_RANGES { Err(PatternError::TOO_LARGE) } else { Ok(()) }
    }
}

/// Whether comparing code units is enough to match `code`.
fn is_literal(code: u32, flags: Flags) -> bool {
    if flags.is_unicode() { char::from_u32(code).is_some() } else { code <= 0xFFFF }
}

fn modified(modifier: Modifier) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::IGNORE_CASE, modifier.contains(Modifier::I));
    flags.set(Flags::MULTILINE, modifier.contains(Modifier::M));
    flags.set(Flags::DOT_ALL, modifier.contains(Modifier::S));
    flags
}

fn assertion(kind: Boundary, flags: Flags) -> Assertion {
    match (kind, flags.contains(Flags::MULTILINE)) {
        (Boundary::Start, false) => Assertion::InputStart,
        (Boundary::Start, true) => Assertion::LineStart,
        (Boundary::End, false) => Assertion::InputEnd,
        (Boundary::End, true) => Assertion::LineEnd,
        (Boundary::Boundary | Boundary::NegativeBoundary, _) => Assertion::WordBoundary {
            negate: kind == Boundary::NegativeBoundary,
            folded: flags.is_unicode() && flags.contains(Flags::IGNORE_CASE),
        },
    }
}

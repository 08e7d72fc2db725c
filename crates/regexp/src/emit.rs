//! Turns nodes into a program.
//!
//! Each node is emitted with `follow`, the set of what can come next where the rest of the pattern
//! matches. Guards made from it look forward, so code inside a lookbehind has none.

use crate::lower::Lowered;
use crate::next_set::{END, NextSet};
use crate::node::{Kind, Look, Node, Repeat, Target, UNBOUNDED};
use crate::program::{Class, Op, Program, Run};

/// The fewest options for which a table beats testing their guards in turn.
const SWITCH_OPTIONS: usize = 4;

pub(crate) fn emit(lowered: &Lowered, unicode: bool) -> Program {
    let group_count = lowered.group_count as usize;
    let register_count = 2 * (group_count + 1);
    let program = Program { group_count, register_count, unicode, ..Program::default() };
    let mut emitter = Emitter { lowered, program, backward: false };
    emitter.node(&lowered.root, NextSet::ALL);
    emitter.push(Op::Match);
    emitter.program
}

/// Appends to a table and returns the index.
fn append<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

struct Emitter<'a> {
    lowered: &'a Lowered,
    program: Program,
    backward: bool,
}

impl Emitter<'_> {
    fn here(&self) -> u32 {
        self.program.code.len() as u32
    }

    fn push(&mut self, op: Op) -> u32 {
        append(&mut self.program.code, op)
    }

    /// Leaves room for an instruction whose targets are not known yet.
    fn reserve(&mut self) -> u32 {
        self.push(Op::Match)
    }

    fn patch(&mut self, at: u32, op: Op) {
        self.program.code[at as usize] = op;
    }

    fn registers(&mut self, count: usize) -> u32 {
        self.program.register_count += count;
        (self.program.register_count - count) as u32
    }

    fn class(&mut self, single: &Node) -> u32 {
        append(&mut self.program.classes, Class::new(&single.chars(), self.program.unicode))
    }

    fn guard(&mut self, set: NextSet) -> u32 {
        append(&mut self.program.guards, if self.backward { NextSet::ALL } else { set })
    }

    fn patch_fork(&mut self, at: u32, first: (u32, NextSet), second: (u32, NextSet)) {
        let guards = self.guard(first.1);
        self.guard(second.1);
        self.patch(at, Op::Fork { first: first.0, second: second.0, guards });
    }

    fn node(&mut self, node: &Node, follow: NextSet) {
        match &node.kind {
            Kind::Char(_) if !self.backward => self.literal(std::slice::from_ref(node)),
            Kind::Char(_) | Kind::Set(_) => {
                let class = self.class(node);
                self.push(if self.backward { Op::ClassBackward(class) } else { Op::Class(class) });
            }
            Kind::Sequence(nodes) => self.sequence(nodes, follow),
            Kind::Choice(options) => self.choice(options, follow),
            Kind::Group(index, body) => {
                self.push(Op::Save(2 * index + u32::from(self.backward)));
                self.node(body, follow);
                self.push(Op::Save(2 * index + u32::from(!self.backward)));
            }
            Kind::Repeat(repeat, body) if body.is_single() && !self.backward => {
                self.run(repeat, body, follow);
            }
            Kind::Repeat(repeat, body) => self.repeat(repeat, body, follow),
            Kind::Look(look, body) => self.look(*look, body),
            Kind::Assert(assertion) => {
                self.push(Op::Assert(*assertion));
            }
            Kind::Reference { target, ignore_case } => {
                let Lowered { names, name_index, .. } = self.lowered;
                let groups = match target {
                    Target::Group(group) => vec![*group],
                    Target::Name(name) => names[name_index[name]].groups.clone(),
                };
                let index = append(&mut self.program.references, groups);
                let (ignore_case, backward) = (*ignore_case, self.backward);
                self.push(Op::Reference { ignore_case, backward, index });
            }
        }
    }

    fn literal(&mut self, chars: &[Node]) {
        let units = &mut self.program.literals;
        let start = units.len();
        for node in chars {
            let Kind::Char(code) = node.kind else { unreachable!("literals hold only characters") };
            match char::from_u32(code) {
                Some(character) => units.extend(&*character.encode_utf16(&mut [0; 2])),
                None => units.push(code as u16),
            }
        }
        let op = match units[start..] {
            [unit] => Op::Unit(unit),
            _ => Op::Literal { start: start as u32, end: units.len() as u32 },
        };
        self.push(op);
    }

    fn sequence(&mut self, nodes: &[Node], mut follow: NextSet) {
        if self.backward {
            return nodes.iter().rev().for_each(|node| self.node(node, NextSet::ALL));
        }
        let both_chars =
            |a: &Node, b: &Node| matches!((&a.kind, &b.kind), (Kind::Char(_), Kind::Char(_)));
        let mut parts = Vec::new();
        for part in nodes.chunk_by(both_chars).rev() {
            parts.push((part, follow));
            follow = part[0].start(follow);
        }
        for (part, follow) in parts.into_iter().rev() {
            match part {
                [node] => self.node(node, follow),
                chars => self.literal(chars),
            }
        }
    }

    fn choice(&mut self, options: &[Node], follow: NextSet) {
        // `later[i]` is what the options after the i-th can start with.
        let mut later = vec![NextSet::NONE; options.len()];
        for index in (1..options.len()).rev() {
            later[index - 1] = later[index] | options[index].start(follow);
        }
        let switch = (options.len() >= SWITCH_OPTIONS && !self.backward).then(|| self.reserve());
        let mut entries = Vec::with_capacity(options.len());
        let mut exits = Vec::with_capacity(options.len());
        for (index, option) in options.iter().enumerate() {
            entries.push(self.here());
            let fork = (index + 1 < options.len()).then(|| self.reserve());
            self.node(option, follow);
            if let Some(fork) = fork {
                exits.push(self.reserve());
                self.patch_fork(
                    fork,
                    (fork + 1, option.start(follow)),
                    (self.here(), later[index]),
                );
            }
        }
        for exit in exits {
            self.patch(exit, Op::Jump(self.here()));
        }
        if let Some(switch) = switch {
            // A key that no option starts with fails at the first fork.
            let mut table = [switch + 1; END + 1];
            let mut taken = NextSet::NONE;
            for (index, (option, entry)) in options.iter().zip(entries).enumerate() {
                let start = option.start(follow);
                for key in (start - taken).keys() {
                    let skips_fork = index + 1 < options.len() && !later[index].contains(key);
                    table[key] = entry + u32::from(skips_fork);
                }
                taken = taken | start;
            }
            let index = append(&mut self.program.switches, table);
            self.patch(switch, Op::Switch(index));
        }
    }

    fn run(&mut self, repeat: &Repeat, body: &Node, follow: NextSet) {
        let (class, guard) = (self.class(body), self.guard(follow));
        let run = Run { class, min: repeat.min, max: repeat.max, guard };
        self.push(if repeat.min == repeat.max || (body.first & follow).is_empty() {
            Op::Possessive(run)
        } else if repeat.greedy {
            Op::Greedy(run)
        } else {
            Op::Lazy(run)
        });
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-repeatmatcher-abstract-operation>
    fn repeat(&mut self, repeat: &Repeat, body: &Node, follow: NextSet) {
        let &Repeat { min, max, .. } = repeat;
        let nullable = !body.empty.is_empty();
        let (fork, entry);
        match (min, max) {
            (0, 1) => {
                (fork, entry) = (self.reserve(), self.here());
                self.optional_iteration(repeat, body, follow);
            }
            (0, UNBOUNDED) | (1, UNBOUNDED) if min == 0 || !nullable => {
                let skip = (min == 0).then(|| self.reserve());
                entry = self.here();
                self.optional_iteration(repeat, body, follow);
                fork = self.reserve();
                if let Some(skip) = skip {
                    self.patch(skip, Op::Jump(fork));
                }
            }
            _ => {
                let counter = self.registers(2);
                self.push(Op::CountStart(counter));
                let test = self.reserve();
                (fork, entry) = (self.reserve(), self.here());
                if nullable {
                    self.push(Op::Save(counter + 1));
                }
                self.iteration(repeat, body, follow);
                let guard = self.guard(body.first);
                self.push(Op::CountNext { nullable, counter, min, test, guard });
                self.patch(test, Op::CountTest { counter, min, max, exit: self.here() });
            }
        }
        // The fork only starts iterations that are optional, and those must consume something.
        let (again, leave) = ((entry, body.first), (self.here(), follow));
        if repeat.greedy {
            self.patch_fork(fork, again, leave);
        } else {
            self.patch_fork(fork, leave, again);
        }
    }

    fn optional_iteration(&mut self, repeat: &Repeat, body: &Node, follow: NextSet) {
        if body.empty.is_empty() {
            return self.iteration(repeat, body, follow);
        }
        let began = self.registers(1);
        self.push(Op::Save(began));
        self.iteration(repeat, body, follow);
        self.push(Op::Progress(began));
    }

    fn iteration(&mut self, repeat: &Repeat, body: &Node, follow: NextSet) {
        if repeat.max == 1 {
            return self.node(body, follow);
        }
        if !repeat.groups.is_empty() {
            self.push(Op::Clear { start: 2 * repeat.groups.start, end: 2 * repeat.groups.end });
        }
        self.node(body, body.first | follow);
    }

    fn look(&mut self, Look { behind, negate, has_groups }: Look, body: &Node) {
        if body.is_single() {
            let class = self.class(body);
            self.push(Op::Peek { behind, negate, class });
            return;
        }
        let outer = std::mem::replace(&mut self.backward, behind);
        let register = self.registers(2);
        self.push(Op::LookStart(register));
        let fork = negate.then(|| self.reserve());
        // The body's first match is final, so what follows the lookaround must not steer it.
        self.node(body, NextSet::ALL);
        if let Some(fork) = fork {
            self.push(Op::LookReject(register));
            self.patch_fork(
                fork,
                (fork + 1, body.start(NextSet::ALL)),
                (self.here(), NextSet::ALL),
            );
        } else {
            self.push(Op::LookAccept { has_groups, register });
        }
        self.backward = outer;
    }
}

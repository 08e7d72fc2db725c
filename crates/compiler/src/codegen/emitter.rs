//! Lays down instructions, and records the flow between them.
//!
//! Instructions that nothing can reach are dropped, so the rest of the compiler need not care.
//! Jumps are shortened without changing the recorded flow: a `Jump` neither counts nor throws, so
//! flow may be said to pass through one that the code skips.

use smallvec::SmallVec;

use crate::bytecode::{Counter, Edge, Handler, Instruction, Opcode, Reg, Site, Target, op};
use crate::{ByteOffset, ByteRange, FlowLabel, FlowMap, FlowStep, Probe};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(u32);

#[derive(Default)]
struct LabelState {
    position: Option<u32>,
    has_forward_jumps: bool,
    /// The counters of the backward edges that arrive here.
    back_counters: SmallVec<[u32; 2]>,
}

#[derive(Clone, Copy)]
enum Step {
    Flow(FlowStep),
    /// Becomes an `Enter` for each backward edge to the label.
    LoopHead(Label),
}

struct Patch {
    instruction: u32,
    operand: u32,
    label: Label,
}

/// A run of code whose exceptions go to one handler.
#[derive(Clone, Copy)]
pub(super) struct Guarded {
    start: u32,
    end: u32,
    is_reachable: bool,
}

pub(super) struct Emitted {
    pub code: Vec<u8>,
    pub handlers: Vec<Handler>,
    pub sites: Vec<Site>,
    pub flow: FlowMap,
}

#[derive(Default)]
pub(super) struct Emitter {
    code: Vec<u8>,
    labels: Vec<LabelState>,
    patches: Vec<Patch>,
    steps: Vec<(u32, Step)>,
    handlers: Vec<Handler>,
    sites: Vec<Site>,
    next_site: Option<(ByteOffset, ByteRange)>,
    probe_count: u32,
    /// Whether the newest probe is at the current point.
    is_probed: bool,
    is_unreachable: bool,
    /// A `Jump` and the index of its step. It is held back in case its target comes next.
    held_jump: Option<(Label, usize)>,
    /// The labels bound since then, which move if the jump is emitted.
    labels_after_jump: Vec<Label>,
    /// The step of the last instruction, if that is an invertible branch that no label follows.
    last_branch: Option<usize>,
}

const COUNTER_SIZE: u32 = size_of::<Counter>() as u32;

/// The branch that is taken exactly when `opcode` is not. The table lists them in pairs.
fn inverse(opcode: Opcode) -> Option<Opcode> {
    let pairs = &Opcode::ALL[Opcode::JumpIfTrue as usize..=Opcode::JumpIfNotTypeOf as usize];
    let index = (opcode as usize).checked_sub(Opcode::JumpIfTrue as usize)?;
    pairs.get(index ^ 1).copied()
}

impl Emitter {
    fn pc(&self) -> u32 {
        self.code.len() as u32
    }

    pub fn is_reachable(&self) -> bool {
        !self.is_unreachable
    }

    fn step(&mut self, step: FlowStep) {
        self.steps.push((self.pc(), Step::Flow(step)));
        self.is_probed = false;
    }

    pub fn probe(&mut self) -> Probe {
        if !self.is_probed {
            self.step(FlowStep::Probe);
            self.probe_count += 1;
            self.is_probed = true;
        }
        Probe(self.probe_count - 1)
    }

    /// Sets the site of the instructions that follow.
    pub fn site(&mut self, position: ByteOffset, subject: ByteRange) {
        self.next_site = Some((position, subject));
    }

    #[inline]
    pub fn emit<I: Instruction>(&mut self, instruction: I) {
        self.emit_as(I::OPCODE, instruction);
    }

    /// Emits another member of the instruction's family.
    #[inline]
    pub fn emit_as<I: Instruction>(&mut self, opcode: Opcode, instruction: I) {
        debug_assert_eq!(opcode.size(), I::SIZE);
        if self.is_reachable() {
            let pc = self.begin_instruction();
            instruction.encode(&mut self.code);
            self.set_opcode(pc, opcode);
        }
    }

    fn begin_instruction(&mut self) -> u32 {
        self.release_jump();
        let pc = self.pc();
        if let Some((position, subject)) = self.next_site.take()
            && self.sites.last().is_none_or(|it| (it.position, it.subject) != (position, subject))
        {
            self.sites.push(Site { pc, position, subject });
        }
        self.is_probed = false;
        self.last_branch = None;
        pc
    }

    fn read<const N: usize>(&self, at: u32) -> [u8; N] {
        *self.code[at as usize..].first_chunk().expect("the bytes lie inside an instruction")
    }

    fn opcode_at(&self, pc: u32) -> Opcode {
        Opcode::ALL[usize::from(u16::from_ne_bytes(self.read(pc)))]
    }

    fn set_opcode(&mut self, pc: u32, opcode: Opcode) {
        self.code[pc as usize..][..2].copy_from_slice(&(opcode as u16).to_ne_bytes());
    }

    /// Emits a return or a throw.
    pub fn stop(&mut self, instruction: impl Instruction) {
        self.emit(instruction);
        self.end_flow();
    }

    fn end_flow(&mut self) {
        if self.is_reachable() {
            self.step(FlowStep::Stop);
            self.is_unreachable = true;
        }
    }

    /// Emits an instruction whose last operand counts the resumptions after it.
    pub fn suspend(&mut self, instruction: impl Instruction) {
        if self.is_reachable() {
            self.emit(instruction);
            self.step(FlowStep::Stop);
            self.step(FlowStep::Enter { counter: self.pc() - COUNTER_SIZE });
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelState::default());
        Label(self.labels.len() as u32 - 1)
    }

    fn state(&mut self, label: Label) -> &mut LabelState {
        &mut self.labels[label.0 as usize]
    }

    pub fn jump(&mut self, label: Label) {
        if self.is_unreachable {
            return;
        }
        self.release_jump();
        if self.state(label).position.is_some() {
            self.emit_edge(Opcode::Loop, op::Loop { edge: Edge::default() }, label);
            return self.end_flow();
        }
        self.state(label).has_forward_jumps = true;
        self.held_jump = Some((label, self.steps.len()));
        self.step(FlowStep::Jump(FlowLabel(label.0)));
        self.is_unreachable = true;
    }

    fn release_jump(&mut self) {
        let Some((label, first_step)) = self.held_jump.take() else { return };
        let instruction = self.pc();
        op::Jump { target: Target::default() }.encode(&mut self.code);
        let end = self.pc();
        self.patches.push(Patch { instruction, operand: end - size_of::<Target>() as u32, label });
        self.steps[first_step..].iter_mut().for_each(|(pc, _)| *pc = end);
        for label in self.labels_after_jump.drain(..) {
            self.labels[label.0 as usize].position = Some(end);
        }
        self.last_branch = None;
    }

    /// Returns the offset of the edge's counter.
    fn emit_edge(&mut self, opcode: Opcode, instruction: impl Instruction, label: Label) -> u32 {
        self.emit_as(opcode, instruction);
        let start = self.pc() - opcode.size() as u32;
        let operand = self.pc() - size_of::<Edge>() as u32;
        self.patches.push(Patch { instruction: start, operand, label });
        let counter = self.pc() - COUNTER_SIZE;
        let state = self.state(label);
        match state.position {
            Some(_) => state.back_counters.push(counter),
            None => state.has_forward_jumps = true,
        }
        counter
    }

    pub fn branch<I: Instruction>(&mut self, label: Label, make: impl FnOnce(Edge) -> I) {
        self.branch_as(I::OPCODE, true, label, make);
    }

    /// Emits `opcode`, or without `sense` its inverse, with the operands of its family.
    pub fn branch_as<I: Instruction>(
        &mut self,
        opcode: Opcode,
        sense: bool,
        label: Label,
        make: impl FnOnce(Edge) -> I,
    ) {
        if self.is_unreachable {
            return;
        }
        let opcode = if sense { opcode } else { inverse(opcode).expect("the branch is paired") };
        let counter = self.emit_edge(opcode, make(Edge::default()), label);
        if self.state(label).position.is_some() {
            self.step(FlowStep::BranchBack { counter });
        } else {
            self.last_branch = inverse(opcode).map(|_| self.steps.len());
            self.step(FlowStep::Branch { counter, target: FlowLabel(label.0) });
        }
    }

    /// Turns a branch over the held jump into the opposite branch to that jump's target.
    fn branch_instead_of_jumping(&mut self, over_to: Label) -> Option<()> {
        let (index, (destination, _)) = (self.last_branch?, self.held_jump?);
        let patch = self.patches.last_mut().filter(|patch| patch.label == over_to)?;
        patch.label = destination;
        let instruction = patch.instruction;
        self.set_opcode(instruction, inverse(self.opcode_at(instruction))?);
        // The probes in between now lie on the counted side.
        let (pc, taken) = (self.pc(), FlowLabel(self.label().0));
        let steps = [
            FlowStep::Branch { counter: pc - COUNTER_SIZE, target: taken },
            FlowStep::Jump(FlowLabel(over_to.0)),
            FlowStep::Label(taken),
        ];
        self.steps.splice(index..=index, steps.map(|step| (pc, Step::Flow(step))));
        Some(())
    }

    /// Places a label that only earlier code jumps to.
    pub fn bind(&mut self, label: Label) {
        if !self.state(label).has_forward_jumps {
            return;
        }
        if self.held_jump.is_some_and(|(target, _)| target == label)
            || self.branch_instead_of_jumping(label).is_some()
        {
            self.held_jump = None;
            self.labels_after_jump.clear();
        }
        if self.held_jump.is_some() {
            self.labels_after_jump.push(label);
        }
        self.arrive();
        self.state(label).position = Some(self.pc());
        self.step(FlowStep::Label(FlowLabel(label.0)));
    }

    /// Notes that control can get here by other means than falling through.
    fn arrive(&mut self) {
        self.is_unreachable = false;
        self.is_probed = false;
        self.last_branch = None;
    }

    /// Places a label that only later code jumps to. A loop that starts in its middle passes that
    /// point as `entry`.
    pub fn loop_head(&mut self, entry: Option<Label>) -> Label {
        let head = self.label();
        if self.is_reachable() {
            if let Some(entry) = entry {
                self.jump(entry);
            }
            self.release_jump();
            self.arrive();
            self.state(head).position = Some(self.pc());
            self.steps.push((self.pc(), Step::LoopHead(head)));
        }
        head
    }

    pub fn begin_guard(&self) -> Guarded {
        Guarded { start: self.pc(), end: self.pc(), is_reachable: self.is_reachable() }
    }

    pub fn end_guard(&self, guarded: Guarded) -> Guarded {
        Guarded { end: self.pc(), ..guarded }
    }

    /// Starts the handler of `guarded`. Control must not fall into it.
    pub fn catch(&mut self, guarded: Guarded, dst: Reg) {
        debug_assert!(self.is_unreachable);
        if guarded.is_reachable {
            self.release_jump();
            self.arrive();
            self.handlers.push(Handler {
                start: guarded.start,
                end: guarded.end,
                target: self.pc(),
            });
            self.emit(op::Catch { dst, entered: Counter::default() });
            self.step(FlowStep::Enter { counter: self.pc() - COUNTER_SIZE });
        }
    }

    /// Returns `None` if the code is too long for its jumps.
    pub fn finish(mut self) -> Option<Emitted> {
        debug_assert!(self.is_unreachable && self.held_jump.is_none());
        i32::try_from(self.code.len()).ok()?;
        // Going backwards, a jump that is skipped has already been shortened itself.
        for Patch { instruction, operand, label } in
            std::mem::take(&mut self.patches).into_iter().rev()
        {
            let position = self.state(label).position.expect("every label in use is bound");
            let mut distance = position as i32 - instruction as i32;
            if distance > 0 && self.opcode_at(position) == Opcode::Jump {
                distance += i32::from_ne_bytes(self.read(position + size_of::<Opcode>() as u32));
            }
            self.code[operand as usize..][..4].copy_from_slice(&distance.to_ne_bytes());
        }
        let flow = self.flow();
        Some(Emitted { code: self.code, handlers: self.handlers, sites: self.sites, flow })
    }

    fn flow(&self) -> FlowMap {
        let mut numbers = vec![None; self.labels.len()];
        let mut label_count = 0;
        let mut renumber = |label: FlowLabel| {
            *numbers[label.0 as usize].get_or_insert_with(|| {
                label_count += 1;
                FlowLabel(label_count - 1)
            })
        };
        let mut steps = Vec::with_capacity(self.steps.len());
        for &(pc, step) in &self.steps {
            let step = match step {
                Step::LoopHead(head) => {
                    let counters = &self.labels[head.0 as usize].back_counters;
                    steps.extend(counters.iter().map(|&counter| (pc, FlowStep::Enter { counter })));
                    continue;
                }
                Step::Flow(FlowStep::Label(label)) => FlowStep::Label(renumber(label)),
                Step::Flow(FlowStep::Jump(label)) => FlowStep::Jump(renumber(label)),
                Step::Flow(FlowStep::Branch { counter, target }) => {
                    FlowStep::Branch { counter, target: renumber(target) }
                }
                Step::Flow(step) => step,
            };
            steps.push((pc, step));
        }
        FlowMap { steps: steps.into(), label_count }
    }
}

//! Counts from flow conservation.
//!
//! No instruction exists only to count. The VM counts calls, taken edges, resumptions and caught
//! exceptions, and notes where a frame left mid-run. What flows into a point flows out of it, so
//! one forward pass gives the count of every other point, and a probe costs nothing at run time.

/// A point in a function's code whose count somebody wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe(pub u32);

/// A jump target, numbered from zero within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlowLabel(pub u32);

/// One event on the way through the code. `counter` is the offset of a `Counter` in the code.
#[derive(Clone, Copy, Debug)]
pub enum FlowStep {
    /// The next probe: they are numbered in order.
    Probe,
    /// Forward jumps to this label arrive here.
    Label(FlowLabel),
    /// Counted flow arrives here: a backward edge, a `Catch`, or a resumption.
    Enter { counter: u32 },
    /// Counted flow leaves for a label ahead.
    Branch { counter: u32, target: FlowLabel },
    /// Counted flow leaves along a backward edge, whose target has an `Enter`.
    BranchBack { counter: u32 },
    /// All flow leaves for a label ahead.
    Jump(FlowLabel),
    /// All flow leaves: a return, a throw, a suspension or a `Loop`.
    Stop,
}

/// A function's control flow in code order.
#[derive(Debug, Default)]
pub struct FlowMap {
    /// Each step with the offset of the instruction boundary where it happens. Steps that an
    /// instruction causes lie at its end, so that a frame inside it has not reached them. For
    /// a `Switch` that is the end of each `Case`.
    pub steps: Box<[(u32, FlowStep)]>,
    pub label_count: u32,
}

impl FlowMap {
    /// The offset of every counter in the code. A backward edge's appears twice.
    pub fn counters(&self) -> impl Iterator<Item = u32> {
        self.steps.iter().filter_map(|(_, step)| match *step {
            FlowStep::Enter { counter }
            | FlowStep::Branch { counter, .. }
            | FlowStep::BranchBack { counter } => Some(counter),
            _ => None,
        })
    }

    /// The count of each probe.
    ///
    /// `departures` is sorted, and gives for offsets inside instructions how many frames stopped
    /// there, by an exception or because they are still running, less those that had stopped
    /// there when counting began.
    pub fn solve(
        &self,
        calls: u64,
        departures: &[(u32, i64)],
        read_counter: impl Fn(u32) -> u64,
    ) -> Vec<u64> {
        let mut probes = Vec::new();
        let mut arriving = vec![0; self.label_count as usize];
        let mut departures = departures.iter().peekable();
        let mut flow = calls;
        for &(pc, step) in &self.steps {
            while let Some((_, frames)) = departures.next_if(|(at, _)| *at < pc) {
                flow = flow.wrapping_sub(frames.cast_unsigned());
            }
            match step {
                FlowStep::Probe => probes.push(flow),
                FlowStep::Label(label) => flow = flow.wrapping_add(arriving[label.0 as usize]),
                FlowStep::Enter { counter } => flow = flow.wrapping_add(read_counter(counter)),
                FlowStep::Branch { counter, target } => {
                    let taken = read_counter(counter);
                    arriving[target.0 as usize] += taken;
                    flow = flow.wrapping_sub(taken);
                }
                FlowStep::BranchBack { counter } => flow = flow.wrapping_sub(read_counter(counter)),
                FlowStep::Jump(target) => arriving[target.0 as usize] += std::mem::take(&mut flow),
                FlowStep::Stop => flow = 0,
            }
        }
        probes
    }
}

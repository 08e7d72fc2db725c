//! Timsort, asking the very questions that V8's does.
//!
//! A comparator is code like any other: its coverage, and the outcome when it is inconsistent,
//! depend on which pairs it is given.

use std::ops::Range;

use isocov_vm::JsResult;

/// A run that wins this often in a row is searched instead of stepped through.
const GALLOP_WINS: usize = 7;

/// A stable sort that ends with some permutation whatever `precedes` answers.
/// The items lie in plain memory, so they must not be references.
pub(super) fn sort<T: Copy + Send>(
    items: &mut [T],
    precedes: impl FnMut(T, T) -> JsResult<bool>,
) -> JsResult<()> {
    let halvings = (items.len() / 32).checked_ilog2().unwrap_or(0);
    let shortest_run = items.len().div_ceil(1 << halvings);
    let mut sorter =
        Sorter { precedes, runs: Vec::new(), spare: Vec::new(), gallop_after: GALLOP_WINS };
    let mut start = 0;
    while start < items.len() {
        let end = start + sorter.make_run(&mut items[start..], shortest_run)?;
        sorter.runs.push(start..end);
        start = end;
        while let Some(first) = sorter.next_merge(false) {
            sorter.merge_runs(items, first)?;
        }
    }
    while let Some(first) = sorter.next_merge(true) {
        sorter.merge_runs(items, first)?;
    }
    Ok(())
}

/// The first position in `range` that does not go before.
fn bisect(
    Range { mut start, mut end }: Range<usize>,
    mut goes_before: impl FnMut(usize) -> JsResult<bool>,
) -> JsResult<usize> {
    while start < end {
        let middle = start.midpoint(end);
        (start, end) = if goes_before(middle)? { (middle + 1, end) } else { (start, middle) };
    }
    Ok(start)
}

struct Sorter<T, F> {
    precedes: F,
    runs: Vec<Range<usize>>,
    spare: Vec<T>,
    gallop_after: usize,
}

/// Two runs being merged from one end. Side 0 is the earlier run.
struct Merge<'a, T> {
    sides: [&'a [T]; 2],
    output: &'a mut [T],
    is_backwards: bool,
}

impl<T: Copy> Merge<'_, T> {
    /// The side that is known to supply the first item. The other supplies the last.
    fn leader(&self) -> usize {
        usize::from(!self.is_backwards)
    }

    fn next_of(&self, side: usize) -> T {
        self.sides[side][if self.is_backwards { self.sides[side].len() - 1 } else { 0 }]
    }

    /// Moves items to the output, and says whether there is anything left to compare.
    #[inline(always)]
    fn take(&mut self, side: usize, count: usize) -> bool {
        let (from, to) = match self.is_backwards {
            true => (
                self.sides[side].split_off(self.sides[side].len() - count..),
                self.output.split_off_mut(self.output.len() - count..),
            ),
            false => (self.sides[side].split_off(..count), self.output.split_off_mut(..count)),
        };
        to.zip(from).map(|(to, from)| to.copy_from_slice(from)).expect("the side has that many");
        !self.sides[self.leader()].is_empty() && self.sides[1 - self.leader()].len() > 1
    }
}

impl<T: Copy, F: FnMut(T, T) -> JsResult<bool>> Sorter<T, F> {
    /// Takes the ordered or reversed run at the start, and lengthens it by insertion.
    fn make_run(&mut self, items: &mut [T], shortest: usize) -> JsResult<usize> {
        let [first, second, ..] = *items else { return Ok(items.len()) };
        let descends = (self.precedes)(second, first)?;
        let mut length = 2;
        while length < items.len() && (self.precedes)(items[length], items[length - 1])? == descends
        {
            length += 1;
        }
        if descends {
            items[..length].reverse();
        }
        while length < shortest.min(items.len()) {
            let item = items[length];
            let place = bisect(0..length, |at| Ok(!(self.precedes)(item, items[at])?))?;
            items.copy_within(place..length, place + 1);
            items[place] = item;
            length += 1;
        }
        Ok(length)
    }

    /// The first of two neighbouring runs to merge, to keep their lengths falling quickly.
    fn next_merge(&self, is_finishing: bool) -> Option<usize> {
        let last = self.runs.len().checked_sub(1).filter(|&last| last > 0)?;
        let length = |at: usize| self.runs[at].len();
        let is_unbalanced = |at: usize| at >= 2 && length(at - 2) <= length(at - 1) + length(at);
        if is_finishing || is_unbalanced(last) || is_unbalanced(last - 1) {
            return Some(last - 1 - usize::from(last >= 2 && length(last - 2) < length(last)));
        }
        (length(last - 1) <= length(last)).then_some(last - 1)
    }

    /// Where `key`, from the other side, belongs in a run. It searches outwards from one end.
    fn gallop(&mut self, run: &[T], side: usize, key: T, from_end: bool) -> JsResult<usize> {
        let mut goes_before = |at: usize| match side {
            0 => Ok(!(self.precedes)(key, run[at])?),
            _ => (self.precedes)(run[at], key),
        };
        let at = |distance: usize| if from_end { run.len() - 1 - distance } else { distance };
        let (mut passed, mut distance) = (0, 0);
        while distance < run.len() && goes_before(at(distance))? != from_end {
            (passed, distance) = (distance + 1, distance * 2 + 1);
        }
        let reached = distance.min(run.len());
        bisect(
            if from_end { run.len() - reached..run.len() - passed } else { passed..reached },
            goes_before,
        )
    }

    fn merge_runs(&mut self, items: &mut [T], first: usize) -> JsResult<()> {
        let Range { start: middle, end } = self.runs.remove(first + 1);
        let start = self.runs[first].start;
        self.runs[first].end = end;
        // What already lies at either end stays there.
        let start = start + self.gallop(&items[start..middle], 0, items[middle], false)?;
        if start == middle {
            return Ok(());
        }
        let end = middle + self.gallop(&items[middle..end], 1, items[middle - 1], true)?;
        if end == middle {
            return Ok(());
        }
        let mut spare = std::mem::take(&mut self.spare);
        spare.clear();
        spare.extend_from_slice(&items[start..end]);
        let sides: [&[T]; 2] = spare.split_at(middle - start).into();
        let mut merge = Merge {
            sides,
            output: &mut items[start..end],
            is_backwards: sides[0].len() > sides[1].len(),
        };
        self.interleave(&mut merge)?;
        for side in [merge.leader(), 1 - merge.leader()] {
            merge.take(side, merge.sides[side].len());
        }
        self.spare = spare;
        Ok(())
    }

    fn interleave(&mut self, merge: &mut Merge<'_, T>) -> JsResult<()> {
        let leader = merge.leader();
        let mut is_open = merge.take(leader, 1);
        while is_open {
            let mut wins = [0; 2];
            while is_open && wins[0].max(wins[1]) < self.gallop_after {
                let side = if (self.precedes)(merge.next_of(1), merge.next_of(0))? {
                    leader
                } else {
                    1 - leader
                };
                (wins[side], wins[1 - side]) = (wins[side] + 1, 0);
                is_open = merge.take(side, 1);
            }
            if !is_open {
                break;
            }
            self.gallop_after += 1;
            wins = [GALLOP_WINS; 2];
            while wins[0].max(wins[1]) >= GALLOP_WINS {
                self.gallop_after = (self.gallop_after - 1).max(1);
                for side in [0, 1] {
                    let run = merge.sides[side];
                    let place =
                        self.gallop(run, side, merge.next_of(1 - side), merge.is_backwards)?;
                    wins[side] = if merge.is_backwards { run.len() - place } else { place };
                    if !merge.take(side, wins[side]) || !merge.take(1 - side, 1) {
                        return Ok(());
                    }
                }
            }
            self.gallop_after += 1;
        }
        Ok(())
    }
}

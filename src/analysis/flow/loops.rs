//! Loops, from the edges that lead back in a depth-first walk. That covers loops with several entries too.

use super::Flow;

/// Blocks that can run again and again, as indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The block where it is entered.
    pub header: usize,
    /// The blocks that go back to the header.
    pub latches: Vec<usize>,
    /// In order, with the header and the blocks of inner loops.
    pub blocks: Vec<usize>,
}

impl Flow<'_> {
    /// In the order of their headers.
    pub fn loops(&self) -> Vec<Loop> {
        let count = self.blocks.len();
        // A block's descendants are those that were entered while it was open.
        let (mut entered, mut left, mut clock) = (vec![usize::MAX; count], vec![usize::MAX; count], 0);
        let mut predecessors = vec![Vec::new(); count];
        let mut pending: Vec<_> = self.entries.iter().rev().map(|&entry| (entry, false)).collect();
        while let Some((block, is_done)) = pending.pop() {
            clock += 1;
            if is_done {
                left[block] = clock;
            } else if entered[block] == usize::MAX {
                entered[block] = clock;
                pending.push((block, true));
                for successor in self.blocks[block].successors() {
                    predecessors[successor].push(block);
                    pending.push((successor, false));
                }
            }
        }

        let mut member_of = vec![usize::MAX; count];
        let loop_at = |header: usize| {
            let is_below = |block: &usize| (entered[header]..left[header]).contains(&entered[*block]);
            let latches: Vec<_> = predecessors[header].iter().copied().filter(is_below).collect();
            let (mut blocks, mut pending) = (Vec::new(), latches.clone());
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut member_of[block], header) != header {
                    blocks.push(block);
                    pending.extend(predecessors[block].iter().copied().filter(is_below));
                }
            }
            blocks.sort_unstable();
            (!latches.is_empty()).then_some(Loop { header, latches, blocks })
        };
        (0..count).filter_map(loop_at).collect()
    }
}

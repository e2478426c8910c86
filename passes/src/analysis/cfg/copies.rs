//! Leaving SSA: the copies that take the place of phis.

use std::hash::Hash;

use hashbrown::HashMap;
use spv2ir_ir::Value;

use super::BlockRef;

/// One step of a parallel copy between locations, such as values or registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move<L> {
    /// Copies one location to another.
    Copy {
        /// The location that is written.
        to: L,
        /// The location that is read.
        from: L,
    },
    /// Copies a location to the temporary, to break a cycle. One temporary serves every cycle.
    Save(L),
    /// Copies the temporary to a location, which ends that cycle.
    Restore(L),
}

/// Orders copies that happen all at once, so that none overwrites what a later one reads.
///
/// Each is a destination and its source, and no destination is given twice. It takes linear time,
/// and gives one step for each copy that changes anything, and one more for each cycle.
///
/// ```
/// # use spv2ir_passes::analysis::{Move, order_copies};
/// let swap = order_copies([("r0", "r1"), ("r1", "r0")]);
/// assert_eq!(swap, [Move::Save("r0"), Move::Copy { to: "r0", from: "r1" }, Move::Restore("r1")]);
/// ```
pub fn order_copies<L: Copy + Eq + Hash>(copies: impl IntoIterator<Item = (L, L)>) -> Vec<Move<L>> {
    let copies: Vec<(L, L)> = copies.into_iter().filter(|(to, from)| to != from).collect();
    let mut pending: HashMap<L, L> = copies.iter().copied().collect();
    let mut readers = HashMap::<L, usize>::new();
    copies.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
    let mut moves = Vec::with_capacity(copies.len());
    // Writing a location that nothing reads any more may free its source in turn.
    for &(mut to, _) in &copies {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = pending.remove(&to)
        {
            moves.push(Move::Copy { to, from });
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    // Only cycles are left.
    for &(start, _) in &copies {
        moves.extend(pending.contains_key(&start).then_some(Move::Save(start)));
        let mut to = start;
        while let Some(from) = pending.remove(&to) {
            moves.push(if from == start { Move::Restore(to) } else { Move::Copy { to, from } });
            to = from;
        }
    }
    moves
}

impl BlockRef<'_, '_> {
    /// Each phi of its successors, with the value that it gives that phi. A backend copies them all
    /// at once, just before the terminator. After allocating registers, pass the registers to
    /// [`order_copies`].
    pub fn parallel_copies(self) -> impl Iterator<Item = (Value, Value)> {
        self.data.outgoing.iter().flat_map(move |&(successor, values)| {
            self.cfg.block(successor).data.phis.iter().copied().zip(values.iter().copied())
        })
    }

    /// [`Self::parallel_copies`] in order, for a backend that has a variable for each value.
    pub fn copies(self) -> Vec<Move<Value>> {
        order_copies(self.parallel_copies())
    }
}

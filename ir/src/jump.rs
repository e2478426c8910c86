//! Which operands flow into which parameters and results: the IR's phis, seen as edges.

use std::ops::Range;

use crate::{Inst, InstRef, Module, Op, Region, Value};

/// A place where control arrives with values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The start of a region, which receives its parameters.
    Start(Region),
    /// The end of a construct, which receives its results.
    End(Inst),
}

/// A way from a jump, or from the head of a construct, to a [`Destination`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// Where it leads.
    pub to: Destination,
    /// The positions of the operands that it carries there.
    pub operands: Range<usize>,
}

impl Module {
    /// The values that a destination defines.
    #[inline]
    pub fn received(&self, at: Destination) -> &[Value] {
        match at {
            Destination::Start(region) => self.region(region).params(),
            Destination::End(construct) => self.inst(construct).results(),
        }
    }

    /// The edges that leave an instruction, in the order of its operands: one into each region
    /// that a construct can start with, one from a jump, and two from a `repeat_if`.
    #[inline]
    pub fn edges(&self, inst: Inst) -> impl Iterator<Item = Edge> {
        let inst = self.inst(inst);
        let mut start = usize::from(matches!(inst.op(), Op::If | Op::Switch | Op::RepeatIf));
        (0..).map_while(move |position| {
            let to = self.destination(inst, position)?;
            let operands = start..start + self.received(to).len();
            start = operands.end;
            Some(Edge { to, operands })
        })
    }

    /// Where the edge at this position among [`Self::edges`] leads.
    #[inline]
    pub fn destination(&self, inst: InstRef<'_>, position: usize) -> Option<Destination> {
        let start = |construct: InstRef<'_>, position: usize| {
            construct.regions().get(position).copied().map(Destination::Start)
        };
        match (inst.op(), position) {
            (Op::Scope | Op::If | Op::Switch, _) | (Op::Loop, 0) => start(inst, position),
            (Op::Exit, 0) => inst.target().map(Destination::End),
            (Op::Continue, 0) => start(self.inst(inst.target()?), 1),
            (Op::Fallthrough, 0) => {
                let (switch, mut case) = (inst.target()?, self.region(inst.parent()));
                while let Some(inner) = case.construct().filter(|inner| inner.id() != switch) {
                    case = self.region(inner.parent());
                }
                case.next_sibling().map(Destination::Start)
            }
            (Op::Repeat | Op::RepeatIf, 0) => start(self.region(inst.parent()).construct()?, 0),
            (Op::RepeatIf, 1) => {
                Some(Destination::End(self.region(inst.parent()).construct()?.id()))
            }
            _ => None,
        }
    }
}

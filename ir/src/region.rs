//! Regions: the straight runs of instructions that functions and constructs own.

use crate::arena::handle;
use crate::list::List;
use crate::value_list::ValueList;
use crate::{Function, Inst, InstRef, Module, Op, Value};

handle! {
    /// A run of instructions that takes parameters and ends in a terminator.
    Region
}

/// What a region belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// It is the body of a function.
    Function(Function),
    /// It is part of a construct.
    Construct(Inst),
}

#[derive(Clone, Debug)]
pub(crate) struct RegionData {
    pub owner: Owner,
    pub position: u32,
    pub params: ValueList<1>,
    pub first: Option<Inst>,
    pub last: Option<Inst>,
    pub cases: List<u64>,
    pub is_default: bool,
}

/// A view of a region.
#[derive(Clone, Copy)]
pub struct RegionRef<'m> {
    module: &'m Module,
    data: &'m RegionData,
}

impl Module {
    /// A view of a region.
    #[inline]
    pub fn region(&self, region: Region) -> RegionRef<'_> {
        RegionRef { module: self, data: &self.regions[region] }
    }

    /// The region that has this [`Region::index`], unless it has been removed.
    pub fn region_at(&self, index: usize) -> Option<Region> {
        self.regions.find(index)
    }
}

impl<'m> RegionRef<'m> {
    /// What it belongs to.
    pub fn owner(self) -> Owner {
        self.data.owner
    }

    /// The construct that it is part of, unless it is a function's body.
    #[inline]
    pub fn construct(self) -> Option<InstRef<'m>> {
        match self.data.owner {
            Owner::Construct(inst) => Some(self.module.inst(inst)),
            Owner::Function(_) => None,
        }
    }

    /// Its place among its construct's regions.
    pub fn position(self) -> usize {
        self.data.position as usize
    }

    /// The next region of the same construct.
    pub fn next_sibling(self) -> Option<Region> {
        self.construct()?.regions().get(self.position() + 1).copied()
    }

    /// Whether it is the continuing region of a loop.
    pub fn is_continuing(self) -> bool {
        self.data.position == 1 && self.construct().is_some_and(|inst| inst.op() == Op::Loop)
    }

    /// The values that it receives.
    #[inline]
    pub fn params(self) -> &'m [Value] {
        self.data.params.get(&self.module.value_lists)
    }

    /// Its first instruction.
    pub fn first(self) -> Option<Inst> {
        self.data.first
    }

    /// Its last instruction: the terminator, once it is complete.
    pub fn last(self) -> Option<Inst> {
        self.data.last
    }

    /// Its own instructions, without those inside its constructs.
    pub fn insts(self) -> impl Iterator<Item = InstRef<'m>> {
        let view = move |inst: Inst| self.module.inst(inst);
        std::iter::successors(self.data.first.map(view), move |inst| inst.next().map(view))
    }

    /// The selector values that lead to this case of a switch, zero-extended.
    pub fn cases(self) -> &'m [u64] {
        &self.module.bits[self.data.cases]
    }

    /// Whether every other selector value leads to this case of a switch.
    pub fn is_default(self) -> bool {
        self.data.is_default
    }
}

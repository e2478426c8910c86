//! Instructions. All have one shape: an op, operands, attributes, results and regions.

use crate::arena::handle;
use crate::list::List;
use crate::value_list::ValueList;
use crate::{Access, Attr, Module, Op, OpInfo, Origin, Properties, Region, Roles, Value};

handle! {
    /// An instruction of a [`Module`].
    Inst
}

named_flags! {
    /// The yes-or-no qualifiers of an instruction.
    Flags: u16 {
        /// It is not fused or regrouped with other ops.
        EXACT = 0,
        /// It may be computed at medium precision.
        RELAXED = 1,
        /// Signed overflow is undefined.
        NO_SIGNED_WRAP = 2,
        /// Unsigned overflow is undefined.
        NO_UNSIGNED_WRAP = 3,
        /// The descriptor that it picks or uses may differ between invocations.
        NON_UNIFORM = 4,
        /// A conversion clamps to the result's finite range, and turns NaN into an integer 0.
        SATURATE = 5,
        /// Any precision that the hardware has will do (OpenCL's `native_` functions).
        NATIVE = 6,
        /// Ten bits of precision will do (OpenCL's `half_` and `fast_` functions).
        COARSE = 7,
    }
}

impl Flags {
    /// Both promises not to overflow.
    pub const NO_WRAP: Self = Self::NO_SIGNED_WRAP.union(Self::NO_UNSIGNED_WRAP);
}

#[derive(Clone, Debug)]
pub(crate) struct InstData {
    pub op: Op,
    pub flags: Flags,
    pub operands: ValueList<3>,
    pub results: ValueList<1>,
    pub attrs: List<Attr>,
    pub regions: List<Region>,
    pub region: Region,
    pub prev: Option<Inst>,
    pub next: Option<Inst>,
    pub origin: Origin,
}

const _: () = assert!(size_of::<InstData>() <= 64 && size_of::<Attr>() == 12);

/// A view of an instruction. It has a method for each [`Attr`].
#[derive(Clone, Copy)]
pub struct InstRef<'m> {
    pub(crate) module: &'m Module,
    id: Inst,
    pub(crate) data: &'m InstData,
}

impl Module {
    /// A view of an instruction.
    #[inline]
    pub fn inst(&self, id: Inst) -> InstRef<'_> {
        InstRef { module: self, id, data: &self.insts[id] }
    }

    /// The instruction that has this [`Inst::index`], unless it has been removed.
    pub fn inst_at(&self, index: usize) -> Option<Inst> {
        self.insts.find(index)
    }

    /// The instructions of all functions, in no particular order.
    pub fn insts(&self) -> impl Iterator<Item = InstRef<'_>> {
        self.insts.iter().map(|(id, data)| InstRef { module: self, id, data })
    }

    /// The number of instructions in all functions.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }
}

impl<'m> InstRef<'m> {
    /// Its handle.
    pub fn id(self) -> Inst {
        self.id
    }

    /// What it does.
    pub fn op(self) -> Op {
        self.data.op
    }

    /// The name, signature and properties of what it does.
    #[inline]
    pub fn info(self) -> &'m OpInfo {
        self.data.op.info()
    }

    /// What a pass may assume about it: its op's properties, or its declaration's for an intrinsic.
    /// A volatile read of a texture is not pure.
    #[inline(always)]
    pub fn properties(self) -> Properties {
        match self.data.op {
            Op::Intrinsic | Op::TexFetch | Op::TexSampleLod => self.own_properties(),
            op => op.info().properties,
        }
    }

    fn own_properties(self) -> Properties {
        match self.data.op {
            Op::Intrinsic => {
                self.intrinsic().map(|id| self.module.intrinsic(id).properties).unwrap_or_default()
            }
            _ if self.access().is_some_and(|access| access.contains(Access::VOLATILE)) => {
                Properties::READS
            }
            op => op.info().properties,
        }
    }

    /// Its qualifiers.
    pub fn flags(self) -> Flags {
        self.data.flags
    }

    /// All of its operands: the fixed ones, then those in [`Self::roles`].
    #[inline]
    pub fn operands(self) -> &'m [Value] {
        self.data.operands.get(&self.module.value_lists)
    }

    /// The optional operand that has this role.
    pub fn operand(self, role: Roles) -> Option<Value> {
        let present = self.roles().filter(|present| present.contains(role))?;
        self.operands().get(self.info().position_of(role, present)).copied()
    }

    /// The values that it defines.
    #[inline]
    pub fn results(self) -> &'m [Value] {
        self.data.results.get(&self.module.value_lists)
    }

    /// Its first result.
    ///
    /// # Panics
    /// When it has none.
    #[inline]
    pub fn result(self) -> Value {
        self.results()[0]
    }

    /// Its attributes.
    #[inline]
    pub fn attrs(self) -> &'m [Attr] {
        &self.module.attrs[self.data.attrs]
    }

    /// The regions of a construct: a scope's body, an if's two arms, a switch's cases, or a loop's
    /// body and continuing region.
    #[inline]
    pub fn regions(self) -> &'m [Region] {
        &self.module.region_lists[self.data.regions]
    }

    /// Whether it is a construct that has its regions.
    #[inline]
    pub fn has_regions(self) -> bool {
        !self.data.regions.is_empty()
    }

    /// The region that it is in.
    pub fn parent(self) -> Region {
        self.data.region
    }

    /// The instruction before it in its region.
    pub fn prev(self) -> Option<Inst> {
        self.data.prev
    }

    /// The instruction after it in its region.
    pub fn next(self) -> Option<Inst> {
        self.data.next
    }

    /// Where it came from.
    pub fn origin(self) -> Origin {
        self.data.origin
    }
}

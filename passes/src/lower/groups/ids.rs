//! The compute built-ins that follow from others.

use spv2ir_ir::{BuiltIn, InstBuf, Op, Scalar, Scan, Sign, Type};

use super::Group;
use crate::rewrite::Term;

const TRIPLE: Type = Type::vector(Scalar::I32, 3);

impl<'f> Group<'f> {
    /// The value of a built-in, unless a target supplies it as it is.
    pub(super) fn system_value(self, old: &InstBuf, has_offset: bool) -> Option<Term<'f>> {
        use BuiltIn::*;
        let (builtin, ty, scalar) = (old.builtin()?, old.ty(), old.ty().element()?);
        let is_kernel = self.f.module().environment().is_kernel();
        let wide = |builtin| self.builtin(builtin, TRIPLE).resize(Sign::Unsigned, scalar);
        let global_id = || wide(WorkgroupId) * wide(WorkgroupSize) + wide(LocalInvocationId);
        let global_size = || wide(NumWorkgroups) * wide(WorkgroupSize);
        let offsets = self.f.module().environment().address_type().with_count(3);
        let offset = || match has_offset && is_kernel {
            true => self.builtin(GlobalOffset, offsets).resize(Sign::Unsigned, scalar),
            false => self.f.constant(Type::vector(scalar, 3), 0),
        };
        let size = i64::from(self.size);
        let value = match builtin {
            _ if !ty.is_int() => return None,
            WorkgroupSize if self.workgroup_size.is_some() => self.workgroup_size(),
            LocalInvocationId | WorkgroupId | WorkgroupSize | NumWorkgroups if ty != TRIPLE => {
                wide(builtin)
            }
            SubgroupLocalInvocationId if ty != Type::I32 => self.lane(),
            EnqueuedWorkgroupSize => wide(WorkgroupSize),
            GlobalInvocationId => global_id() + offset(),
            GlobalSize => global_size(),
            GlobalLinearId => linear(global_id(), global_size()),
            LocalInvocationIndex => self.local_index(),
            GlobalOffset if has_offset && is_kernel && ty == offsets => return None,
            GlobalOffset => offset(),
            DeviceIndex => self.f.constant(ty, 0),
            WorkDim if ty != Type::I32 => self.builtin(WorkDim, Type::I32),
            // A kernel's last subgroup can be smaller than the others.
            SubgroupSize if is_kernel => {
                (self.invocations() - (self.local_index() & -size)).umin(size)
            }
            SubgroupSize | SubgroupMaxSize => self.number(self.size),
            NumSubgroups | NumEnqueuedSubgroups => self.subgroups(),
            SubgroupId => self.subgroup_id(),
            SubgroupEqMask => self.lane_mask(self.only(self.lane()), ty),
            SubgroupGeMask => self.lane_mask(!self.earlier(), ty),
            SubgroupGtMask => self.lane_mask(!self.scanned(Some(Scan::Inclusive)), ty),
            SubgroupLeMask => self.lane_mask(self.scanned(Some(Scan::Inclusive)), ty),
            SubgroupLtMask => self.lane_mask(self.earlier(), ty),
            _ => return None,
        };
        let value = value.resize(Sign::Unsigned, scalar);
        let zeros = std::iter::repeat(self.f.constant(ty.with_count(1), 0));
        Some(self.f.vector(value.components().chain(zeros).take(ty.count() as usize)))
    }

    /// A mask as four words, or as one integer.
    fn lane_mask(self, mask: Term<'f>, ty: Type) -> Term<'f> {
        let ballot = self.ballot_of(mask & self.all_lanes());
        match ty {
            _ if ty.is_vector() => ballot,
            Type::I64 => self.f.vector(ballot.components().take(2)).bitcast(ty),
            _ => ballot.get(0),
        }
    }

    fn workgroup_size(self) -> Term<'f> {
        match self.workgroup_size {
            Some(size) => self.f.vector(size.map(|it| self.number(it))),
            None => self.builtin(BuiltIn::WorkgroupSize, TRIPLE),
        }
    }

    pub(super) fn local_index(self) -> Term<'f> {
        if self.has_local_index {
            return self.builtin(BuiltIn::LocalInvocationIndex, Type::I32);
        }
        self.index_of(self.builtin(BuiltIn::LocalInvocationId, TRIPLE))
    }

    /// The local index that goes with a local id of one to three components.
    pub(super) fn index_of(self, id: Term<'f>) -> Term<'f> {
        linear(id.resize(Sign::Unsigned, Scalar::I32), self.workgroup_size())
    }

    pub(super) fn invocations(self) -> Term<'f> {
        self.workgroup_size().reduce(Op::IMul)
    }

    pub(super) fn subgroups(self) -> Term<'f> {
        if self.has_subgroup_count {
            return self.builtin(BuiltIn::NumSubgroups, Type::I32);
        }
        (self.invocations() + i64::from(self.size - 1)) / i64::from(self.size)
    }

    pub(super) fn subgroup_id(self) -> Term<'f> {
        if self.has_subgroup_id {
            return self.builtin(BuiltIn::SubgroupId, Type::I32);
        }
        self.local_index() / i64::from(self.size)
    }
}

/// The place of `id` in a grid in which x runs fastest.
fn linear<'f>(id: Term<'f>, size: Term<'f>) -> Term<'f> {
    let last = id.ty().count().min(3) - 1;
    (0..last).rev().fold(id.get(last), |index, axis| index * size.get(axis) + id.get(axis))
}

//! What the walk knows of one load or store.

use std::ops::Range;

use spv2ir_ir::{self as ir, Attr, Flags, Inst, InstRef, Module, Op, Scalar, Space, Type, Value};

use super::MemoryOptimizer;
use crate::analysis::aliases::{Address, Aliases, ORDERED};
use crate::rewrite::SideTable;
use crate::rewrite::query::{accessed_type, predicate};
use crate::rewrite::walk::for_each_in_module;

/// The most bytes that an access may have for the walk to follow it.
pub(super) const MAX_BYTES: i64 = 64;
pub(super) const MAX_LANES: i64 = 16;

/// Where the walk is. Of two visible instructions with equal moments, each runs if the other does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Moment {
    pub depth: u32,
    /// It counts what may keep later code from running: early exits, loops and calls.
    pub stretch: u32,
}

/// What decides whether an access happens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    None,
    If(Value),
    /// A bounds check that is still to come, and that depends on its address and size.
    Later,
}

/// What two accesses must agree on to become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    pub guard: Guard,
    pub qualifiers: ir::Access,
    flags: Flags,
}

/// A load or a store of numbers that orders nothing.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub inst: Inst,
    pub address: Address,
    pub ty: Type,
    pub kind: Kind,
}

pub(super) fn is_plain(op: Op) -> bool {
    matches!(op, Op::LoadAt | Op::LoadIf | Op::StoreAt | Op::StoreIf)
}

impl Access {
    pub fn of(
        module: &Module,
        inst: InstRef<'_>,
        aliases: &Aliases,
        options: &MemoryOptimizer,
    ) -> Option<Self> {
        let ty = is_plain(inst.op()).then(|| accessed_type(module, inst))?;
        let qualifiers = inst.access().unwrap_or_default();
        if !ty.is_numeric() || ty.is_bool() || qualifiers.intersects(ORDERED) {
            return None;
        }
        let address = aliases.address(module, inst)?;
        let guard = match predicate(inst) {
            Some(condition) => Guard::If(condition),
            None if options.checked_later.contains(address.space()) => Guard::Later,
            None => Guard::None,
        };
        // Built-ins can change, and a stage's other invocations write its outputs.
        let is_followed = !matches!(address.space(), Space::Input | Space::Output)
            && i64::from(address.bytes()) <= MAX_BYTES
            // A narrow offset could wrap between two neighbours.
            && module.type_of(inst.operands()[1]).element() >= Some(Scalar::I32);
        let kind = Kind { guard, qualifiers, flags: inst.flags() };
        is_followed.then_some(Self { inst: inst.id(), address, ty, kind })
    }

    pub fn lane_bytes(&self) -> i64 {
        self.ty.element().map_or(1, Scalar::bytes).into()
    }

    pub fn bytes(&self) -> i64 {
        self.address.bytes().into()
    }

    /// The type of this many bytes of its components, if a value can have it.
    pub fn resized(&self, bytes: i64) -> Option<Type> {
        let lanes = bytes / self.lane_bytes();
        (lanes <= MAX_LANES && bytes <= MAX_BYTES).then(|| self.ty.with_count(lanes as u32))
    }

    /// How far on another access lies, if its components line up with these.
    #[inline]
    pub fn lines_up_with(&self, other: &Self) -> Option<i64> {
        let distance = self.address.distance_to(&other.address)?;
        let lane = self.lane_bytes();
        (distance.unsigned_abs() < MAX_BYTES as u64 && lane == other.lane_bytes())
            .then_some(distance)
            .filter(|it| it & (lane - 1) == 0)
    }
}

/// A set of the bytes that lie within [`MAX_BYTES`] of an address, on either side.
#[derive(Clone, Copy)]
pub(super) struct Bytes(u128);

impl Bytes {
    pub const ALL: Self = Self(u128::MAX);

    pub fn of(range: Range<i64>) -> Self {
        let below = |at: i64| match at.clamp(-MAX_BYTES, MAX_BYTES) + MAX_BYTES {
            0 => 0,
            count => u128::MAX >> (2 * MAX_BYTES - count),
        };
        Self(below(range.end) & !below(range.start))
    }

    pub fn has(self, range: Range<i64>) -> bool {
        -MAX_BYTES <= range.start && range.end <= MAX_BYTES && Self::of(range).0 & !self.0 == 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Takes out what a store may write, where these bytes lie around `around`.
    pub fn overwrite(&mut self, around: &Address, store: &Address) {
        match around.distance_to(store) {
            Some(at) => self.0 &= !Self::of(at..at.saturating_add(store.bytes().into())).0,
            None if around.may_alias(store) => self.0 = 0,
            // It misses the access itself, and may hit its neighbours.
            None if around.may_share_object(store) => {
                self.0 &= Self::of(0..around.bytes().into()).0;
            }
            None => {}
        }
    }
}

/// A bit for each component of a value that something uses.
#[derive(Default)]
pub(super) struct UsedLanes(SideTable<Value, u16>);

impl UsedLanes {
    pub fn of(module: &Module) -> Self {
        let mut used = SideTable::with_len(module.value_count());
        for_each_in_module(module, |inst| match (inst.op(), inst.operands(), inst.attrs()) {
            (Op::Extract, &[whole], &[Attr::Index(lane)]) => used[whole] |= 1 << lane,
            (Op::Swizzle, &[whole], &[Attr::Lanes(lanes)]) => {
                lanes.iter().for_each(|it| used[whole] |= 1 << it)
            }
            (_, operands, _) => operands.iter().for_each(|&it| used[it] = u16::MAX),
        });
        Self(used)
    }

    /// The components from the first that is used to the last, of `count`; all, if none is known.
    pub fn span(&self, value: Value, count: u32) -> Range<i64> {
        match self.0[value] {
            0 => 0..count.into(),
            lanes => lanes.trailing_zeros().into()..(lanes.ilog2() + 1).min(count).into(),
        }
    }
}

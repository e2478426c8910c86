//! The handles that C holds. Each kind is a struct of its own, so that a C compiler tells them apart.

use spv2ir::ir::slotmap::{Key, KeyData};
use spv2ir::ir::{Function, Inst, Module, Region, Type, Value};

use crate::objects::{Object, scatter, unique_number};
use crate::status::*;

/// A module of IR. The caller owns it, and ends it with `spv2ir_module_destroy`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_module {
    id: u64,
}

/// What a GPU has and lacks, with a pipeline layout. It never changes. The caller owns it, and ends
/// it with `spv2ir_profile_destroy`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_profile {
    id: u64,
}

/// A list of errors and warnings. The caller owns it, and ends it with `spv2ir_diagnostics_destroy`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_diagnostics {
    id: u64,
}

/// An output. The caller owns it, and ends it with `spv2ir_bytes_destroy`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_bytes {
    id: u64,
}

/// A description of a module's interface, which outlives the module. The caller owns it, and ends it
/// with `spv2ir_reflection_destroy`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_reflection {
    id: u64,
}

/// Writes instructions for a descriptor callback. It is stale once the callback returns.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_builder {
    id: u64,
}

macro_rules! objects {
    ($($handle:ident: $target:ty,)*) => {$(
        impl Object for $handle {
            type Target = $target;

            fn id(self) -> u64 {
                self.id
            }

            fn from_id(id: u64) -> Self {
                Self { id }
            }
        }
    )*};
}

objects! {
    spv2ir_module: Option<crate::module::View>,
    spv2ir_profile: spv2ir::passes::Profile,
    spv2ir_diagnostics: crate::diagnostics::Diagnostics,
    spv2ir_bytes: crate::emit::Bytes,
    spv2ir_reflection: crate::reflection::Reflected,
    spv2ir_builder: crate::builder::Loan,
}

/// A function of a module.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_function {
    id: u64,
    check: u64,
}

/// A run of instructions that takes parameters and ends in a terminator.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_region {
    id: u64,
    check: u64,
}

/// An instruction of a module.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_inst {
    id: u64,
    check: u64,
}

/// An SSA value of a module: a result, a parameter, a constant, or the pointer to a variable. Its `id`
/// is at most `spv2ir_module_info::value_count`, so it can index a table.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_value {
    id: u64,
    check: u64,
}

/// A type of a module.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv2ir_type {
    id: u64,
    check: u64,
}

/// The handle of a part of a module. Its `id` is the part's number plus one, and its `check` ties
/// that to its kind and to a [`Stamp`].
pub trait Part: Copy + Default {
    type Target;
    const KIND: u64;

    fn new(id: u64, check: u64) -> Self;
    fn fields(self) -> (u64, u64);
    fn number(target: Self::Target) -> u64;
    fn find(module: &Module, number: u64) -> Option<Self::Target>;

    fn is_null(self) -> bool {
        self.fields().0 == 0
    }
}

macro_rules! parts {
    ($($kind:literal $handle:ident: $target:ty = $number:expr, $find:expr;)*) => {$(
        impl Part for $handle {
            type Target = $target;
            const KIND: u64 = $kind;

            fn new(id: u64, check: u64) -> Self {
                Self { id, check }
            }

            fn fields(self) -> (u64, u64) {
                (self.id, self.check)
            }

            fn number(target: $target) -> u64 {
                $number(target) as u64
            }

            fn find(module: &Module, number: u64) -> Option<$target> {
                $find(module, number.try_into().ok()?)
            }
        }
    )*};
}

parts! {
    1 spv2ir_function: Function = |it: Function| it.data().as_ffi(),
        |_, bits| Some(KeyData::from_ffi(bits).into());
    2 spv2ir_region: Region = Region::index, Module::region_at;
    3 spv2ir_inst: Inst = Inst::index, Module::inst_at;
    4 spv2ir_value: Value = Value::index, Module::value_at;
    5 spv2ir_type: Type = Type::bits, |_, bits| Some(Type::from_bits(bits));
}

/// Stands for one module between two changes, or for one call of a callback. It takes only the
/// handles that it has given.
#[derive(Clone, Copy)]
pub struct Stamp(u64);

impl Stamp {
    pub fn new() -> Self {
        Self(unique_number())
    }

    fn check<P: Part>(self, id: u64) -> u64 {
        self.0 ^ scatter(id) ^ P::KIND
    }

    /// The handle of a part, or a null one.
    pub fn give<P: Part>(self, target: impl Into<Option<P::Target>>) -> P {
        let id = target.into().map(|it| P::number(it) + 1);
        id.map_or_else(P::default, |id| P::new(id, self.check::<P>(id)))
    }

    pub fn give_all<P: Part>(self, targets: impl IntoIterator<Item = P::Target>) -> Vec<P> {
        targets.into_iter().map(|it| self.give(it)).collect()
    }

    pub fn take<P: Part>(self, module: &Module, handle: P) -> Result<P::Target> {
        match handle.fields() {
            (0, _) => Err(SPV2IR_ERROR_NULL),
            (id, check) if check != self.check::<P>(id) => Err(SPV2IR_ERROR_HANDLE),
            (id, _) => P::find(module, id - 1).ok_or(SPV2IR_ERROR_HANDLE),
        }
    }
}

//! The descriptor callback, and the builder that it is lent.

use std::ffi::{c_char, c_int, c_void};

use spv2ir::ir::{
    Attr, AttrKey, Builder, Class, Flags, NewInst, Op, Properties, Scalar, Space, Type, Value,
};
use spv2ir::passes::lower::Descriptor;

use crate::handles::*;
use crate::numbers::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::read::{spv2ir_attr, spv2ir_type_kind, spv2ir_value_info};
use crate::status::*;

/// A use of a descriptor. Its handles are for the callback's builder alone. A later release may add
/// fields at the end.
#[repr(C)]
pub struct spv2ir_descriptor {
    /// Its `i32` place in the binding's array.
    index: spv2ir_value,
    /// The type that is wanted: a handle, or a pointer to the start of a buffer.
    r#type: spv2ir_type,
    /// The kind of that type, which is `SPV2IR_TYPE_POINTER` for a buffer.
    type_kind: spv2ir_type_kind,
    /// The space of a buffer.
    space: spv2ir_space,
    set: u32,
    binding: u32,
    /// The stage of the module's first entry point.
    stage: spv2ir_stage,
    /// Whether the index may differ between invocations.
    is_non_uniform: u32,
}

/// Writes code that gives a descriptor, and returns 0. Any other number makes the call that runs it
/// fail with `SPV2IR_ERROR_CALLBACK`. The type of `*result` says what it is:
///
/// - `i32`: the descriptor's place in its set.
/// - `i64`: the buffer's address.
/// - `i32x3`: the halves of the buffer's address, and its size, which bounds each access.
/// - `descriptor->type`: the handle, or the start of the buffer.
/// - If it stays null, the layout places the descriptor.
///
/// It runs on the caller's thread, and must not throw or `longjmp`. It owns none of its arguments.
pub type spv2ir_descriptor_callback = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        builder: spv2ir_builder,
        descriptor: *const spv2ir_descriptor,
        result: *mut spv2ir_value,
    ) -> c_int,
>;

pub struct Callback {
    function: spv2ir_descriptor_callback,
    user_data: *mut c_void,
    /// A Rust callback cannot stop `prepare`, so after a failure this one leaves each descriptor alone.
    pub failure: Option<String>,
}

impl Callback {
    /// `function` must be safe to call with `user_data`.
    pub unsafe fn new(
        function: spv2ir_descriptor_callback,
        user_data: *mut c_void,
    ) -> Option<Self> {
        function.map(|_| Self { function, user_data, failure: None })
    }

    pub fn ask(&mut self, builder: &mut Builder<'_>, wanted: &Descriptor) -> Option<Value> {
        let function = self.function.filter(|_| self.failure.is_none())?;
        let (stamp, &Descriptor { set, binding, .. }) = (Stamp::new(), wanted);
        let descriptor = spv2ir_descriptor {
            index: stamp.give(wanted.index),
            r#type: stamp.give(wanted.ty),
            type_kind: builder.module.types.kind(wanted.ty).into(),
            space: number_or_zero(wanted.ty.space()),
            set,
            binding,
            stage: number_or_zero(builder.module.entry_points.first().map(|it| it.stage)),
            is_non_uniform: wanted.is_non_uniform.into(),
        };
        let mut result = spv2ir_value::default();
        let loan = Loan { builder: std::ptr::from_mut(builder).cast(), stamp, complaint: None };
        let handle = spv2ir_builder::create(loan);
        // Nothing between here and `revoke` can unwind, so the loan ends before the borrow does.
        let code = unsafe { function(self.user_data, handle, &descriptor, &mut result) };
        let complaint = handle.revoke().and_then(|loan| loan.complaint);
        let fault = match (code, stamp.take(builder.module, result)) {
            (0, Ok(value)) => return Some(value),
            (0, Err(SPV2IR_ERROR_NULL)) => return None,
            (0, Err(_)) => "gave a value that is not its builder's".into(),
            _ => format!("returned {code}"),
        };
        let cause =
            complaint.map(|it| format!(", after its builder refused {it}")).unwrap_or_default();
        self.failure =
            Some(format!("the callback for set {set}, binding {binding} {fault}{cause}"));
        None
    }
}

/// A builder, for as long as its callback runs.
pub struct Loan {
    builder: *mut Builder<'static>,
    stamp: Stamp,
    /// The last instruction that it refused, and why.
    complaint: Option<String>,
}

// A builder may go to another thread, and the pointer is followed only under the exclusive lock.
unsafe impl Send for Loan {}
unsafe impl Sync for Loan {}

/// A loan while one call uses it.
struct Writer<'w, 'm> {
    builder: &'w mut Builder<'m>,
    stamp: Stamp,
    complaint: &'w mut Option<String>,
}

impl spv2ir_builder {
    fn with<R>(self, work: impl FnOnce(&mut Writer<'_, '_>) -> Result<R>) -> Result<R> {
        self.write(|Loan { builder, stamp, complaint }| {
            // `Callback::ask` still waits, or else it would have revoked the loan.
            work(&mut Writer { builder: unsafe { &mut **builder }, stamp: *stamp, complaint })
        })
    }
}

impl Writer<'_, '_> {
    fn take<P: Part>(&self, handle: P) -> Result<P::Target> {
        self.stamp.take(self.builder.module, handle)
    }

    fn values(&self, handles: &[spv2ir_value]) -> Result<Vec<Value>> {
        handles.iter().map(|&it| self.take(it)).collect()
    }

    fn refuse(&mut self, op: Op, reason: impl std::fmt::Display) -> spv2ir_status {
        *self.complaint = Some(format!("`{op}`: {reason}"));
        SPV2IR_ERROR_REFUSED
    }

    /// Writes an instruction that has one result, if it would verify.
    fn write(&mut self, new: NewInst<'_>) -> Result<spv2ir_value> {
        let keys = || new.attrs.iter().map(|it| it.key()).filter(|&key| key != AttrKey::Immediate);
        if keys().enumerate().any(|(place, key)| keys().take(place).any(|it| it == key)) {
            return Err(self.refuse(new.op, "it has an attribute twice"));
        }
        self.builder.module.check_signature(&new).map_err(|error| self.refuse(new.op, error))?;
        Ok(self.stamp.give(self.builder.fold(new)))
    }

    /// A null type is the one that follows from the first operand.
    fn op(
        &mut self,
        op: spv2ir_op,
        ty: spv2ir_type,
        operands: &[spv2ir_value],
        attrs: &[Attr],
        flags: Flags,
    ) -> Result<spv2ir_value> {
        let (op, operands) =
            (Op::from_number(op).ok_or(SPV2IR_ERROR_ARGUMENT)?, self.values(operands)?);
        let is_placed = op.info().class == Class::Control
            || op.is(Properties::TERMINATOR)
            || matches!(op, Op::Local | Op::Escape | Op::Intrinsic);
        if is_placed {
            return Err(
                self.refuse(op, "a builder writes only straight-line code, and intrinsics by name")
            );
        }
        let implied = || op.info().results.first()?.implied_by(self.builder.module, &operands);
        let ty = if ty.is_null() { implied() } else { Some(self.take(ty)?) };
        let ty = ty.ok_or_else(|| self.refuse(op, "the type of its result must be given"))?;
        self.write(NewInst::new(op, &operands, &[ty]).attrs(attrs).flags(flags))
    }
}

/// The type of a scalar, or of a vector of up to 16 components.
///
/// Ownership: the handle is the builder's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_build_type(
    builder: spv2ir_builder,
    scalar: spv2ir_scalar,
    components: u32,
    r#type: *mut spv2ir_type,
) -> spv2ir_status {
    let build = |writer: &mut Writer<'_, '_>| {
        let scalar = Scalar::from_number(scalar)
            .filter(|_| (1..=Type::MAX_COMPONENTS).contains(&components));
        Ok(writer.stamp.give(Type::vector(scalar.ok_or(SPV2IR_ERROR_ARGUMENT)?, components)))
    };
    unsafe { answer(r#type, || builder.with(build)) }
}

/// The type of a pointer into a space, with no pointee.
///
/// Ownership: the handle is the builder's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_build_pointer_type(
    builder: spv2ir_builder,
    space: spv2ir_space,
    r#type: *mut spv2ir_type,
) -> spv2ir_status {
    let build = |writer: &mut Writer<'_, '_>| {
        let space = Space::from_number(space).ok_or(SPV2IR_ERROR_ARGUMENT)?;
        Ok(writer.stamp.give(Type::untyped_pointer(space)))
    };
    unsafe { answer(r#type, || builder.with(build)) }
}

/// The scalar constant that has the low bits of `bits`.
///
/// Ownership: the handle is the builder's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_build_constant(
    builder: spv2ir_builder,
    scalar: spv2ir_scalar,
    bits: u64,
    result: *mut spv2ir_value,
) -> spv2ir_status {
    let build = |writer: &mut Writer<'_, '_>| {
        let ty = Type::scalar(Scalar::from_number(scalar).ok_or(SPV2IR_ERROR_ARGUMENT)?);
        Ok(writer.stamp.give(writer.builder.module.splat(ty, bits)))
    };
    unsafe { answer(result, || builder.with(build)) }
}

/// Writes an op with no attributes, whose result's type follows from its first operand. It writes
/// nothing if the result is already known, and refuses operands that do not suit the op.
///
/// Ownership: the handle is the builder's. The array is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_build_op(
    builder: spv2ir_builder,
    op: spv2ir_op,
    operands: *const spv2ir_value,
    operand_count: usize,
    result: *mut spv2ir_value,
) -> spv2ir_status {
    let build = |writer: &mut Writer<'_, '_>| {
        let operands = unsafe { slice(operands, operand_count) }?;
        writer.op(op, spv2ir_type::default(), operands, &[], Flags::empty())
    };
    unsafe { answer(result, || builder.with(build)) }
}

/// An instruction that has one result. Start it with `SPV2IR_INIT`.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_new_inst {
    struct_size: usize,
    operands: *const spv2ir_value,
    operand_count: usize,
    /// Any but `lanes`, `format`, tiles, and those that name a part of the module.
    attrs: *const spv2ir_attr,
    attr_count: usize,
    /// The type of the result. It may be null if it follows from the first operand.
    r#type: spv2ir_type,
    /// Any op but a construct, a jump, a call, `local`, `escape` and `intrinsic`.
    op: spv2ir_op,
    flags: spv2ir_inst_flags,
}

/// As `spv2ir_build_op`, with a type, attributes and flags.
///
/// Ownership: the handle is the builder's. Nothing in `*inst` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_build_inst(
    builder: spv2ir_builder,
    inst: *const spv2ir_new_inst,
    result: *mut spv2ir_value,
) -> spv2ir_status {
    let build = |writer: &mut Writer<'_, '_>| {
        let new = unsafe { read_required(inst) }?;
        let (operands, attrs) =
            unsafe { (slice(new.operands, new.operand_count)?, slice(new.attrs, new.attr_count)?) };
        let attrs = attrs.iter().map(|it| it.to_attr()).collect::<Option<Vec<_>>>();
        let (attrs, flags) =
            attrs.zip(Flags::from_number(new.flags)).ok_or(SPV2IR_ERROR_ARGUMENT)?;
        writer.op(new.op, new.r#type, operands, &attrs, flags)
    };
    unsafe { answer(result, || builder.with(build)) }
}

/// A use of a driver's own op, which has one result. Start it with `SPV2IR_INIT`.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_new_intrinsic {
    struct_size: usize,
    /// What `spv2ir_inst_info::intrinsic` will give.
    name: *const c_char,
    operands: *const spv2ir_value,
    operand_count: usize,
    /// The type of the result.
    r#type: spv2ir_type,
    /// What passes may assume, such as `SPV2IR_PROPERTIES_PURE`.
    properties: spv2ir_properties,
    /// A number of the driver's, which becomes the attribute `index`.
    index: u32,
}

/// Writes a use of an intrinsic, and declares the intrinsic if the module lacks it.
///
/// Ownership: the handle is the builder's. Nothing in `*intrinsic` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_build_intrinsic(
    builder: spv2ir_builder,
    intrinsic: *const spv2ir_new_intrinsic,
    result: *mut spv2ir_value,
) -> spv2ir_status {
    let build = |writer: &mut Writer<'_, '_>| {
        let new = unsafe { read_required(intrinsic) }?;
        let (name, operands) =
            unsafe { (string(new.name)?, slice(new.operands, new.operand_count)?) };
        let (operands, ty) = (writer.values(operands)?, writer.take(new.r#type)?);
        let properties = Properties::from_number(new.properties)
            .filter(|it| !it.intersects(Properties::CONSTRUCT | Properties::TERMINATOR))
            .ok_or(SPV2IR_ERROR_ARGUMENT)?;
        let module = &mut *writer.builder.module;
        let params: Vec<_> = operands.iter().map(|&it| module.type_of(it)).collect();
        let declared = module.declare_intrinsic(name, &params, &[ty], properties);
        let value =
            writer.builder.intrinsic(declared).attr(Attr::Index(new.index)).value(&operands);
        Ok(writer.stamp.give(value))
    };
    unsafe { answer(result, || builder.with(build)) }
}

/// As `spv2ir_value_get`, for a value of the builder's. It tells whether an index is constant, for
/// example. `inst` and `region` stay null.
///
/// Ownership: the handle of the type is the builder's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_builder_value_get(
    builder: spv2ir_builder,
    value: spv2ir_value,
    info: *mut spv2ir_value_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |writer: &mut Writer<'_, '_>| {
        Ok(spv2ir_value_info::without_origin(
            writer.builder.module,
            writer.stamp,
            writer.take(value)?,
        ))
    };
    unsafe { answer_sized(info, info_size, || builder.with(describe)) }
}

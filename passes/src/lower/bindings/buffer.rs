//! The accesses to a buffer that has an address or a dynamic offset.

use spv2ir_ir::{
    Access, Array, Attr, Builder, Flags, InstBuf, Member, Name, NewInst, Op, Qualifiers, Scalar,
    Space, StructFlags, Type, TypeKind, Value, Values,
};

use super::{AddressFormat, Layout, resized};
use crate::Error;
use crate::lower::addresses::predicated;
use crate::rewrite::query::{accessed_type, is_access_at};

/// The halves of an address, and a size.
const BOUNDED: Type = Type::vector(Scalar::I32, 3);
/// The bytes of a dynamic offset and its range.
const DYNAMIC_BYTES: u32 = 8;

pub(super) fn is_address(ty: Type) -> bool {
    ty == Type::I64 || ty == BOUNDED
}

/// What is known of a buffer beyond its descriptor.
#[derive(Clone, Copy, Default)]
pub(super) struct Buffer {
    /// Its start: an integer until [`Self::point_to`], and then a global pointer.
    address: Option<Value>,
    /// Its size, unless the descriptor is asked for that.
    size: Option<Value>,
    /// A dynamic offset that no address has taken in.
    shift: Option<Value>,
    pub is_bounded: bool,
}

impl Buffer {
    pub fn is_user(op: Op) -> bool {
        is_access_at(op) || matches!(op, Op::PointerAt | Op::BufferSize | Op::BufferAddress)
    }

    pub fn in_format(
        b: &mut Builder<'_>,
        start: Value,
        format: AddressFormat,
        flags: Flags,
    ) -> Self {
        let address = (format != AddressFormat::IndexOffset)
            .then(|| b.fold(NewInst::new(Op::BufferAddress, &[start], &[Type::I64]).flags(flags)));
        Self { address, is_bounded: format == AddressFormat::BoundedAddress, ..Self::default() }
    }

    /// At an address that a callback wrote.
    pub fn at(b: &mut Builder<'_>, given: Value) -> Self {
        if b.module.type_of(given) != BOUNDED {
            return Self { address: Some(given), ..Self::default() };
        }
        let [low, high, size] = [0, 1, 2].map(|index| b.extract(given, index));
        let halves = b.vector(&[low, high]);
        Self {
            address: Some(b.bitcast(halves, Type::I64)),
            size: Some(size),
            shift: None,
            is_bounded: true,
        }
    }

    /// Makes the address a pointer, whose attributes tell an analysis which binding it stands for.
    pub fn point_to(&mut self, b: &mut Builder<'_>, binding: &[Attr]) {
        let ty = Type::untyped_pointer(Space::Global);
        self.address = self.address.map(|it| b.value(Op::IntToPtr, &[it], binding, ty));
    }

    pub fn moves_accesses(&self) -> bool {
        self.address.is_some() || self.shift.is_some()
    }

    /// Rewrites an instruction whose first operand is the buffer's start.
    pub fn lower(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Values> {
        let (mut new, start) = (inst.clone(), inst.operands()[0]);
        match inst.op() {
            Op::BufferSize => return Some(resized(b, self.size?, inst.ty()).into()),
            Op::BufferAddress => return None,
            op if !Self::is_user(op) => {
                let zero = b.int(Type::I32, 0);
                let (base, offset) = self.place(b, start, zero);
                let space = b.module.type_of(base).space()?;
                new.operands_mut()[0] =
                    b.pointer_at(base, offset, b.module.type_of(start).in_space(space));
                return Some(b.results(new.as_new()));
            }
            _ => {}
        }
        let is_unchecked = !matches!(inst.op(), Op::LoadIf | Op::StoreIf | Op::PointerAt);
        let fits = (self.is_bounded && is_unchecked).then(|| self.test(b, inst));
        let (base, offset) = self.place(b, start, inst.operands()[1]);
        new.operands_mut()[..2].copy_from_slice(&[base, offset]);
        if self.address.is_some() {
            new.set_flags(inst.flags() - Flags::NON_UNIFORM);
            if inst.op() == Op::PointerAt {
                let address = b.ptr_to_int(base, Type::I64);
                let address = b.iadd(address, offset);
                let binding: Vec<Attr> = b.module.producer(base)?.attrs().into();
                let ty = inst.ty().in_space(Space::Global);
                return Some(b.value(Op::IntToPtr, &[address], &binding, ty).into());
            } else if b.module.type_of(start).points_into(Space::Uniform) {
                new.set_attr(Attr::Access(inst.access().unwrap_or_default() | Access::READ_ONLY));
            }
        }
        Some(match fits {
            Some(fits) => predicated(b, new, fits),
            None => b.results(new.as_new()),
        })
    }

    fn place(&self, b: &mut Builder<'_>, start: Value, offset: Value) -> (Value, Value) {
        match (self.address, self.shift) {
            (Some(address), _) => (address, b.uconvert(offset, Scalar::I64)),
            (None, Some(shift)) => {
                let shift = resized(b, shift, b.module.type_of(offset));
                (start, b.iadd(shift, offset))
            }
            (None, None) => (start, offset),
        }
    }

    /// Whether all of an access lies inside.
    fn test(&self, b: &mut Builder<'_>, access: &InstBuf) -> Value {
        let (start, offset) = (access.operands()[0], access.operands()[1]);
        let bytes = b.module.types.extent(accessed_type(b.module, b.module.inst(access.id())));
        let scalar = b.module.type_of(offset).element().unwrap_or(Scalar::I32).max(Scalar::I32);
        let (ty, flags) = (Type::scalar(scalar), access.flags() & Flags::NON_UNIFORM);
        let size = match self.size {
            Some(size) => resized(b, size, ty),
            None => b.fold(NewInst::new(Op::BufferSize, &[start], &[ty]).flags(flags)),
        };
        let spare = bytes.saturating_sub(1);
        if let Some(fixed) = b.module.as_scalar(offset) {
            return b.ult(fixed.saturating_add(spare).min(scalar.mask()) as i64, size);
        }
        let (offset, end) = (resized(b, offset, ty), b.usub_sat(size, spare as i64));
        b.ult(offset, end)
    }
}

/// The part of the push constants that holds the dynamic offsets.
pub(super) struct DynamicOffsets {
    start: u32,
    count: u32,
    pointer: Option<Value>,
}

impl DynamicOffsets {
    pub fn new(layout: &Layout) -> Self {
        let ends =
            layout.bindings.iter().filter_map(|it| Some(it.dynamic?.saturating_add(it.count?)));
        Self { start: layout.dynamic_offsets_at, count: ends.max().unwrap_or(0), pointer: None }
    }

    /// Moves a buffer by the dynamic offset `first + index`, and gives it the range that goes with that.
    pub fn apply(
        &mut self,
        b: &mut Builder<'_>,
        buffer: &mut Buffer,
        first: u32,
        index: Value,
    ) -> Result<(), Error> {
        let (pointer, skipped) = (self.pointer(b)?, b.imul(index, i64::from(DYNAMIC_BYTES)));
        let start = i64::from(self.start) + i64::from(first) * i64::from(DYNAMIC_BYTES);
        let [shift, range] = [0, 4].map(|word| {
            let offset = b.iadd(skipped, start + word);
            b.load_at(pointer, offset, 4, Type::I32)
        });
        buffer.size = Some(range);
        match buffer.address {
            Some(address) => {
                let shift = b.uconvert(shift, Scalar::I64);
                buffer.address = Some(b.iadd(address, shift));
            }
            None => buffer.shift = Some(shift),
        }
        Ok(())
    }

    fn pointer(&mut self, b: &mut Builder<'_>) -> Result<Value, Error> {
        if let Some(pointer) = self.pointer {
            return Ok(pointer);
        }
        if !self.start.is_multiple_of(4) {
            return Err(super::refusal("the layout's `dynamic_offsets_at` is no multiple of 4"));
        }
        let words = Array::new(Type::I32, Some(self.count.saturating_mul(2)), Some(4));
        let words = b.module.types.intern(TypeKind::Array(words))?;
        let mut qualifiers = Qualifiers::default();
        qualifiers.offset = Some(self.start);
        let members = &mut [Member::new(Name::default(), words, qualifiers)];
        let block = b.module.types.add_struct(Name::default(), StructFlags::BLOCK, members)?;
        let variable = b.module.add_variable(Space::PushConstant, Some(block))?;
        b.module.variable_mut(variable).name = b.module.add_name("dynamic_offsets");
        Ok(*self.pointer.insert(b.module.variable(variable).pointer()))
    }
}

//! Pointers, loads and stores.
//!
//! A pointer is flat while it lies in memory.

use spv2ir_ir::{Access, InstRef, Op, Space, Type, Value};

use super::{Writer, refuse};
use crate::llvm::abi::{DESCRIPTOR_BYTES, bounded};
use crate::llvm::syntax::{Ty, Val, emit};
use crate::llvm::{Result, Target, unsupported};

/// How many of an offset's terms are looked at.
const MAX_TERMS: u32 = 4;

/// Accesses that another invocation must see, or be seen by, bypass the nearest cache.
fn volatility(access: Option<Access>) -> &'static str {
    let shared =
        Access::VOLATILE | Access::COHERENT | Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE;
    if access.is_some_and(|access| access.intersects(shared)) { " volatile" } else { "" }
}

impl Writer<'_> {
    pub(super) fn memory(&mut self, inst: InstRef<'_>) -> Result<Val> {
        use Op::*;
        let operands = inst.operands();
        let nontemporal = inst.access().is_some_and(|it| it.contains(Access::NONTEMPORAL));
        let hint = if nontemporal { ", !nontemporal !{i32 1}" } else { "" };
        let (volatile, align) = (volatility(inst.access()), inst.align().unwrap_or(1));
        Ok(match inst.op() {
            LoadAt => {
                if !volatile.is_empty() {
                    self.may_wait();
                }
                let (ty, pointer) =
                    (self.result_ty(inst)?, self.address(operands[0], operands[1])?);
                self.load(ty, pointer, volatile, &format!(", align {align}{hint}"))
            }
            StoreAt => {
                let (pointer, value) =
                    (self.address(operands[0], operands[1])?, self.value(operands[2])?);
                let value = self.flatten(value);
                emit!(
                    self.code,
                    Ty::Void,
                    "store{volatile} {value}, {pointer}, align {align}{hint}"
                )
            }
            AtomicLoadAt | AtomicStoreAt | AtomicAt | AtomicCompareExchangeAt => {
                self.atomic(inst)?
            }
            PointerAt => self.address(operands[0], operands[1])?,
            Descriptor => self.descriptor(inst)?,
            _ => self.pointer_op(inst)?,
        })
    }

    fn pointer_op(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (Some(&result), Some(&first)) = (inst.results().first(), inst.operands().first())
        else {
            return refuse(inst);
        };
        let (ty, a) = (self.result_ty(inst)?, self.value(first)?);
        Ok(match inst.op() {
            Op::BufferAddress | Op::BufferSize => {
                let offset = if inst.op() == Op::BufferSize { 8 } else { 0 };
                let word = self.code.load_invariant(Ty::I64, a, offset);
                self.code.resize("zext", word, ty)
            }
            _ if self.is_in_buffer(first) || self.is_in_buffer(result) => return refuse(inst),
            Op::Cast => self.code.cast("addrspacecast", a, ty),
            Op::TryCast => {
                let space = self.module.type_of(result).space().unwrap_or(Space::Global);
                let fits = self.machine.points_into(self.code, a, space);
                let pointer = self.code.select(fits, a, a.ty.word("null"));
                self.code.cast("addrspacecast", pointer, ty)
            }
            Op::IntToPtr => self.integer_to_pointer(a, ty),
            Op::PtrToInt => self.pointer_to_integer(a, ty),
            _ => return refuse(inst),
        })
    }

    pub(super) fn integer_to_pointer(&mut self, address: Val, ty: Ty) -> Val {
        let wide = if self.is_global(ty) { ty } else { Ty::FLAT };
        let pointer = self.code.cast("inttoptr", address, wide);
        self.code.cast("addrspacecast", pointer, ty)
    }

    pub(super) fn pointer_to_integer(&mut self, pointer: Val, ty: Ty) -> Val {
        let flat = self.flatten(pointer);
        self.code.cast("ptrtoint", flat, ty)
    }

    fn is_in_buffer(&self, pointer: Value) -> bool {
        self.module.type_of(pointer).points_into_buffer()
    }

    /// Whether a pointer type has the same bits as a flat pointer.
    fn is_global(&self, ty: Ty) -> bool {
        ty == self.pointer(Space::Global) || ty == self.pointer(Space::Constant)
    }

    /// A value as memory holds it.
    fn flatten(&mut self, value: Val) -> Val {
        match value.ty {
            Ty::Pointer(_) if !self.is_global(value.ty) => {
                self.code.cast("addrspacecast", value, Ty::FLAT)
            }
            _ => value,
        }
    }

    pub(super) fn load(&mut self, ty: Ty, pointer: Val, volatile: &str, tail: &str) -> Val {
        let stored =
            if matches!(ty, Ty::Pointer(_)) && !self.is_global(ty) { Ty::FLAT } else { ty };
        let value = emit!(self.code, stored, "load{volatile} {stored}, {pointer}{tail}");
        self.code.cast("addrspacecast", value, ty)
    }

    /// The pointer to a buffer's entry in the table, or the handle that an entry holds.
    fn descriptor(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (bindings, place) = (&self.kernel.bindings, inst.set().zip(inst.binding()));
        let found = bindings.binary_search_by_key(&place, |it| Some((it.set, it.binding)));
        let (Ok(position), Some(table)) = (found, self.context.descriptors) else {
            return refuse(inst);
        };
        let (ty, mut entry) = (self.result_ty(inst)?, Ty::I64.constant(position as u64));
        if bindings[position].is_array {
            let first =
                self.code.load_invariant(Ty::I64, table, DESCRIPTOR_BYTES * position as u32);
            let index = self.value(inst.operands()[0])?;
            let index = self.code.cast("zext", index, Ty::I64);
            entry = self.code.binary("add", first, index);
        }
        let entry =
            emit!(self.code, table.ty, "getelementptr [{DESCRIPTOR_BYTES} x i8], {table}, {entry}");
        Ok(if ty == Ty::I64 { self.code.load_invariant(ty, entry, 0) } else { entry })
    }

    pub(super) fn address(&mut self, base: Value, offset: Value) -> Result<Val> {
        if self.is_in_buffer(base) {
            return unsupported(
                "a pointer into a buffer that it cannot trace, as in a module that is already prepared",
            );
        }
        let pointer = self.value(base)?;
        let is_narrow = self.target == Target::Amdgpu && matches!(pointer.ty, Ty::Pointer(3 | 5));
        // Taking the sum apart changes nothing only if it wraps as the address does.
        let wraps_alike =
            self.module.type_of(offset) == if is_narrow { Type::I32 } else { Type::I64 };
        self.add_terms(pointer, offset, if wraps_alike { MAX_TERMS } else { 0 })
    }

    /// Writes a product as an index into an array, which LLVM needs to keep an array in registers.
    fn add_terms(&mut self, pointer: Val, offset: Value, budget: u32) -> Result<Val> {
        let producer = self.module.producer(offset).filter(|_| budget > 0);
        let stride = |op, factor| match (op, self.module.as_scalar(factor)?) {
            (Op::IMul, bytes @ ..0x8000_0000) => Some(bytes),
            (Op::Shl, bits @ ..31) => Some(1 << bits),
            _ => None,
        };
        Ok(match producer.map(|inst| (inst.op(), inst.operands())) {
            Some((Op::IAdd, &[a, b])) => {
                let pointer = self.add_terms(pointer, a, budget - 1)?;
                self.add_terms(pointer, b, budget.min(2) - 1)?
            }
            Some((op, &[index, factor])) if stride(op, factor).is_some() => {
                let (stride, index) = (stride(op, factor).unwrap_or(1), self.value(index)?);
                emit!(self.code, pointer.ty, "getelementptr [{stride} x i8], {pointer}, {index}")
            }
            _ => {
                let offset = self.value(offset)?;
                self.code.offset(pointer, offset)
            }
        })
    }

    /// Function memory for an object. An array of numbers keeps their type, for LLVM's sake.
    pub(super) fn allocate(&mut self, ty: Type, align: u32) -> Result<Val> {
        let types = &self.module.types;
        let size = u64::from(bounded(types.size(ty), "a variable")?);
        let scalar = types
            .innermost(ty)
            .element()
            .filter(|it| it.bits() >= 16 && size % u64::from(it.bytes()) == 0);
        let unit = scalar.map_or(Ty::I8, Ty::of);
        let (count, align) = (size * 8 / u64::from(unit.bits()), align.max(types.align(ty)));
        let space = self.machine.space(Space::Function);
        Ok(emit!(
            self.code,
            Ty::Pointer(space),
            "alloca [{count} x {unit}], align {align}, addrspace({space})"
        ))
    }

    pub(super) fn copy_object(&mut self, to: Val, from: Val, ty: Type, align: u32) {
        let size = Ty::I64.constant(self.module.types.size(ty));
        let spaces = [to, from].map(|it| if let Ty::Pointer(space) = it.ty { space } else { 0 });
        let callee = format!("llvm.memcpy.p{}.p{}.i64", spaces[0], spaces[1]);
        self.code.declare(&callee, || {
            format!("declare void @{callee}({}, {}, i64, i1)", to.ty, from.ty)
        });
        let [to, from] = [to, from].map(|Val { ty, name }| format!("{ty} align {align} {name}"));
        emit!(self.code, "call void @{callee}({to}, {from}, {size}, i1 false)");
    }
}

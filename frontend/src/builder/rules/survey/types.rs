//! Questions about types and constants.

use super::prelude::*;
use crate::builder::rules::logical_pointers::variable_pointer_capability;

impl<'w> Survey<'w> {
    /// The declaration of an object's type.
    #[inline(always)]
    pub fn type_of(&self, object: Id) -> &Inst<'w> {
        self.def(self.def(object).ty)
    }

    /// The type of a vector's, matrix's or cooperative matrix's components, or else the type itself.
    #[inline(always)]
    pub fn scalar_of(&self, ty: Id) -> &Inst<'w> {
        let ty = self.def(ty);
        let ty = if ty.op == Spv::TypeMatrix { self.def(ty.arg(0)) } else { ty };
        match ty.op {
            Spv::TypeVector
            | Spv::TypeVectorIdEXT
            | Spv::TypeCooperativeMatrixKHR
            | Spv::TypeCooperativeMatrixNV => self.def(ty.arg(0)),
            _ => ty,
        }
    }

    /// Whether a type is of signed integers.
    #[inline]
    pub fn is_signed(&self, ty: Id) -> bool {
        let scalar = self.scalar_of(ty);
        scalar.op == Spv::TypeInt && scalar.arg(1) != 0
    }

    pub fn addressing_model(&self) -> Option<spirv::AddressingModel> {
        spirv::AddressingModel::from_u32(self.each(&[Spv::MemoryModel]).next()?.arg(0))
    }

    pub fn memory_model(&self) -> Option<spirv::MemoryModel> {
        spirv::MemoryModel::from_u32(self.each(&[Spv::MemoryModel]).next()?.arg(1))
    }

    /// Whether the pointers into a storage class are no addresses.
    pub fn is_logical(&self, class: StorageClass) -> bool {
        use spirv::AddressingModel::{Physical32, Physical64};
        class != StorageClass::PhysicalStorageBuffer
            && !matches!(self.addressing_model(), Some(Physical32 | Physical64))
    }

    /// Whether a capability allows variable pointers into a storage class.
    pub fn can_vary(&self, class: StorageClass) -> bool {
        variable_pointer_capability(class).is_some_and(|needed| self.has(needed))
    }

    /// The types that a composite type is made of: its members, or its one element type.
    pub fn parts_of(&self, ty: Id) -> &'w [Id] {
        let ty = self.def(ty);
        match ty.op {
            Spv::TypeStruct => ty.args,
            Spv::TypeArray
            | Spv::TypeRuntimeArray
            | Spv::TypeMatrix
            | Spv::TypeVector
            | Spv::TypeVectorIdEXT
            | Spv::TypeCooperativeMatrixKHR
            | Spv::TypeCooperativeMatrixNV => ty.args.get(..1).unwrap_or_default(),
            _ => &[],
        }
    }

    /// The type itself, unless it is an array.
    #[inline]
    pub fn without_arrays(&self, ty: Id) -> &Inst<'w> {
        let mut ty = self.def(ty);
        while ty.is_array() && self.spend(1) {
            ty = self.def(ty.arg(0));
        }
        ty
    }

    /// The types that pass a test or have a part that does, at any depth but not behind a pointer.
    /// It reads every declaration, so a rule asks once and keeps the answer.
    pub fn types_holding(&self, test: impl Fn(&Inst<'w>) -> bool) -> hashbrown::HashSet<Id> {
        let mut found = hashbrown::HashSet::new();
        let globals = self.insts.iter().take_while(|inst| !inst.is_in_function());
        for ty in globals.filter(|inst| inst.id != 0 && inst.ty == 0) {
            let is_found = |part| found.contains(part);
            if test(ty) || !found.is_empty() && self.parts_of(ty.id).iter().any(is_found) {
                found.insert(ty.id);
            }
        }
        found
    }

    /// Whether a type is decorated Block or BufferBlock.
    pub fn is_block(&self, ty: Id) -> bool {
        let blocks = [Decoration::Block, Decoration::BufferBlock];
        self.def(ty).op == Spv::TypeStruct
            && blocks.iter().any(|&it| self.decoration(ty, it).is_some())
    }

    /// The global and local variables, typed or not.
    #[inline(always)]
    pub fn variables(&self) -> impl Iterator<Item = &Inst<'w>> {
        self.each(&[Spv::Variable, Spv::UntypedVariableKHR])
    }

    /// The type of what a variable holds, or 0.
    #[inline]
    pub fn data_type(&self, variable: &Inst<'w>) -> Id {
        match variable.op {
            Spv::UntypedVariableKHR => variable.arg(1),
            _ => self.def(variable.ty).pointee().unwrap_or(0),
        }
    }

    /// The variable that a pointer is into, if only access chains and copies lie between.
    pub fn variable_behind(&self, pointer: Id) -> Option<&Inst<'w>> {
        use Spv::*;
        let mut step = self.def(pointer);
        // A longer chain would make the rules that ask take quadratic time.
        for _ in 0..crate::limits::WORK_PER_WORD {
            step = self.def(match step.op {
                Variable | UntypedVariableKHR => return Some(step),
                AccessChain
                | InBoundsAccessChain
                | PtrAccessChain
                | InBoundsPtrAccessChain
                | CopyObject => step.arg(0),
                UntypedAccessChainKHR
                | UntypedInBoundsAccessChainKHR
                | UntypedPtrAccessChainKHR
                | UntypedInBoundsPtrAccessChainKHR => step.arg(1),
                _ => break,
            });
        }
        None
    }

    /// The bits of an integer constant that cannot be specialized.
    #[inline]
    pub fn constant(&self, id: Id) -> Option<u64> {
        let constant = self.def(id);
        match constant.op {
            _ if self.def(constant.ty).op != Spv::TypeInt => None,
            Spv::Constant => Some(u64::from(constant.arg(0)) | u64::from(constant.arg(1)) << 32),
            Spv::ConstantNull => Some(0),
            _ => None,
        }
    }
}

impl Inst<'_> {
    #[inline]
    pub fn is_array(&self) -> bool {
        matches!(self.op, Spv::TypeArray | Spv::TypeRuntimeArray)
    }

    /// Whether it defines a constant, which may be one that can be specialized.
    pub fn is_constant(&self) -> bool {
        crate::grammar::opcode(self.opcode).is_some_and(|info| {
            info.name.starts_with("Constant") || info.name.starts_with("SpecConstant")
        })
    }

    #[inline]
    pub fn is_variable(&self) -> bool {
        matches!(self.op, Spv::Variable | Spv::UntypedVariableKHR)
    }

    #[inline]
    pub fn is_pointer_type(&self) -> bool {
        matches!(self.op, Spv::TypePointer | Spv::TypeUntypedPointerKHR)
    }

    /// The storage class of a pointer type or a variable.
    #[inline(always)]
    pub fn class(&self) -> Option<StorageClass> {
        (self.is_pointer_type() || self.is_variable())
            .then(|| StorageClass::from_u32(self.arg(0)))?
    }

    /// What a typed pointer type points to.
    #[inline]
    pub fn pointee(&self) -> Option<Id> {
        (self.op == Spv::TypePointer).then(|| self.arg(1))
    }

    /// Whether it is the integer type of this many bits.
    #[inline]
    pub fn is_int(&self, bits: u32) -> bool {
        self.op == Spv::TypeInt && self.arg(0) == bits
    }

    /// Whether it is a float type of this many bits.
    #[inline]
    pub fn is_float(&self, bits: u32) -> bool {
        self.op == Spv::TypeFloat && self.arg(0) == bits
    }
}

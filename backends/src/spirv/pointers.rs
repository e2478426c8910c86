//! Pointers.
//!
//! A run of `member` and `index` becomes one access chain at each use, so that a matrix's layout
//! and a descriptor's non-uniformity are in plain sight of the access, and no pointer needs a phi.

use hashbrown::HashSet;
use spirv::{Capability, Decoration, Op as Spv};
use spv2ir_ir::{
    Access, Constant, Flags, InstRef, Module, Op, Roles, Scalar, Space, Type, TypeKind, Types,
    Value, Variable,
};
use spv2ir_passes::rewrite::query;

use super::section::Words;
use super::types::Form;
use super::{Id, Writer};

/// A device address for a device that has no 64-bit integers.
pub(super) const ADDRESS_WORDS: Type = Type::vector(Scalar::I32, 2);

/// A place in memory, as an access chain that has not been written.
#[derive(Clone)]
pub(super) struct Place {
    pub space: Space,
    /// What it holds, unless that is unknown.
    pub ty: Option<Type>,
    pub is_non_uniform: bool,
    /// Its pointer has no pointee in SPIR-V, even where the IR gives it one.
    pub is_untyped: bool,
    /// The qualifiers of the members on the way to it.
    pub declared: Access,
    /// The module variable that it is part of.
    pub variable: Option<Variable>,
    /// The struct that its addresses point to, where the IR has them untyped.
    pub referent: Option<Type>,
    pub base: Id,
    pub base_ty: Option<Type>,
    pub indices: Words,
    /// Its base is undefined, which an access chain may take and an access may not.
    is_undefined: bool,
}

impl Place {
    pub fn child(&self, index: Id, ty: Type) -> Self {
        let mut child = Self { ty: Some(ty), ..self.clone() };
        child.indices.push(index);
        child
    }
}

/// Whether two types are one in SPIR-V, where a matrix's layout belongs to the struct around it.
fn are_one_type(types: &Types, a: Type, b: Type) -> bool {
    match (types.kind(a), types.kind(b)) {
        (TypeKind::Array(a), TypeKind::Array(b)) => {
            (a.length, a.open_length, a.stride) == (b.length, b.open_length, b.stride)
                && are_one_type(types, a.element, b.element)
        }
        (TypeKind::Matrix(a), TypeKind::Matrix(b)) => {
            (a.column, a.columns) == (b.column, b.columns)
        }
        (TypeKind::Strided(..), _) | (_, TypeKind::Strided(..)) => {
            types.value_type(a) == types.value_type(b)
        }
        _ => a == b,
    }
}

/// The logical spaces that have a pointer with no pointee, or one whose pointee is changed.
pub(super) fn untyped_spaces(module: &Module) -> HashSet<Space> {
    let pointee = |value| query::pointee(module, value);
    let mut spaces = HashSet::new();
    for inst in module.insts() {
        let ends = || pointee(inst.operands()[0]).zip(pointee(inst.result()));
        let changes = inst.op() == Op::Cast
            && ends().is_some_and(|(from, to)| !are_one_type(&module.types, from, to));
        for &value in inst.operands().iter().chain(inst.results()) {
            let space = module.type_of(value).space().filter(|&space| space != Space::Global);
            spaces.extend(space.filter(|_| changes || pointee(value).is_none()));
        }
    }
    spaces
}

/// Whether a type is [`ADDRESS_WORDS`], or the floats that `-O` may bitcast in their place.
pub(super) fn is_two_words(ty: Type) -> bool {
    ty == ADDRESS_WORDS || ty == ADDRESS_WORDS.with_element(Scalar::F32)
}

/// The two words of a device address, if a 64-bit integer is only their bitcast.
pub(super) fn address_words(module: &Module, integer: Value) -> Option<Value> {
    let cast = module.producer(integer).filter(|inst| inst.op() == Op::Bitcast)?;
    let words = cast.operands()[0];
    (module.type_of(integer) == Type::I64 && is_two_words(module.type_of(words))).then_some(words)
}

impl<'m> Writer<'m> {
    /// Needs what a value of type `ty` needs when it is chosen or stored.
    pub(super) fn need_variable_pointers(&mut self, ty: Type) {
        match self.module.types.innermost(ty).space() {
            // The lesser capability keeps each pointer within one buffer.
            Some(Space::Storage)
                if self.has_one_buffer
                    || self.needs.keeps_to(
                        Capability::VariablePointersStorageBuffer,
                        Capability::VariablePointers,
                    ) =>
            {
                self.needs.capability(Capability::VariablePointersStorageBuffer);
            }
            Some(Space::Storage | Space::Workgroup) => {
                self.needs.capability(Capability::VariablePointers)
            }
            None | Some(Space::Global) => {}
            Some(space) => {
                self.refuse(format_args!(
                    "a choice, store or computation of a pointer to {space} memory"
                ));
            }
        }
    }

    /// Whether a pointer is written as `OpUndef`. A null one is, in a space that has none: there
    /// it cannot be compared, and no access through it is defined.
    pub(super) fn is_undefined_pointer(&self, pointer: Value) -> bool {
        match (self.module.as_constant(pointer), self.module.type_of(pointer).space()) {
            (_, None) => false,
            (Some(Constant::Undef), _) => true,
            (_, Some(Space::Global | Space::Storage | Space::Workgroup)) => false,
            (constant, _) => constant == Some(Constant::Zero),
        }
    }

    /// Where a pointer's run of `member` and `index` starts, and that run from its end.
    fn path(&self, pointer: Value) -> (Value, Vec<InstRef<'m>>) {
        let (mut root, mut steps) = (self.values.resolve(pointer), Vec::new());
        let is_step = |inst: &InstRef<'_>| matches!(inst.op(), Op::Member | Op::Index);
        while let Some(step) = self.module.producer(root).filter(is_step) {
            steps.push(step);
            root = self.values.resolve(step.operands()[0]);
        }
        (root, steps)
    }

    pub(super) fn place(&mut self, pointer: Value) -> Place {
        let (module, (root, steps)) = (self.module, self.path(pointer));
        let root_type = module.type_of(root);
        let (space, base) = (root_type.space().unwrap_or(Space::Function), self.fetch(root));
        let is_constant = module.is_constant(root);
        let mut place = Place {
            space,
            ty: module.types.pointee(root_type),
            is_non_uniform: self.decorated.contains(&(base, Decoration::NonUniform)),
            variable: query::root_variable(module, root),
            declared: Access::empty(),
            referent: None,
            base,
            base_ty: module.types.pointee(root_type),
            is_untyped: self.values.is_untyped(root)
                || is_constant && self.untyped_spaces.contains(&space),
            indices: Words::new(),
            is_undefined: is_constant && self.is_undefined_pointer(root),
        };
        if let Some(variable) = place.variable {
            self.need_builtin_access(module.variable(variable).qualifiers.builtin, variable);
        }
        steps.into_iter().rev().for_each(|step| self.descend(&mut place, step));
        place
    }

    /// The place that an operand points to, which is non-uniform if the instruction says so.
    pub(super) fn operand_place(&mut self, inst: InstRef<'_>, position: usize) -> Place {
        let pointer = inst.operands()[position];
        let mut place = self.place(pointer);
        place.is_non_uniform |=
            self.module.flags_through(inst, pointer).contains(Flags::NON_UNIFORM);
        place
    }

    fn descend(&mut self, place: &mut Place, step: InstRef<'_>) {
        let types = &self.module.types;
        let is_non_uniform = step.flags().contains(Flags::NON_UNIFORM);
        let index = match (step.index(), place.ty) {
            (Some(member), Some(ty)) => {
                let qualifiers = &types.members(ty)[member as usize].qualifiers;
                place.declared |= qualifiers.access;
                place.referent = self.referent(ty, member, self.form(place.space));
                if let Some(variable) = place.variable {
                    self.need_builtin_access(qualifiers.builtin, variable);
                }
                self.uint(member)
            }
            _ => {
                let index = step.operands()[1];
                if let Some(variable) = place.variable
                    && place.indices.is_empty()
                    && !self.module.is_constant(index)
                {
                    self.need_descriptor_indexing(variable, is_non_uniform);
                }
                self.get_loose(index)
            }
        };
        place.indices.push(index);
        place.is_non_uniform |= is_non_uniform;
        place.ty = types.pointee(self.result_type_of(step));
    }

    /// The type that a place holds its `ty` as.
    pub(super) fn content_type(&mut self, place: &Place, ty: Type) -> Id {
        self.referring_type(ty, self.form(place.space), place.referent)
    }

    /// The type by which an untyped pointer into `space` is indexed.
    pub(super) fn base_type(&mut self, space: Space, ty: Type) -> Id {
        self.need_storage(space, ty);
        self.ty(ty, if space == Space::Resource { Form::LaidOut } else { self.form(space) })
    }

    /// The id of a pointer to a place. It is untyped if its base is.
    pub(super) fn address(&mut self, place: &Place) -> Id {
        if !place.indices.is_empty() || place.is_undefined {
            return self.chain(place, None);
        }
        if place.is_non_uniform && place.variable.is_none() {
            self.decorate(place.base, Decoration::NonUniform, &[]);
        }
        place.base
    }

    pub(super) fn address_of(&mut self, pointer: Value) -> Id {
        let place = self.place(pointer);
        self.address(&place)
    }

    /// Writes a place's access chain, even one with no index, whose type may have a stride.
    fn chain(&mut self, place: &Place, stride: Option<u32>) -> Id {
        let mut operands = place.indices.clone();
        operands.insert(0, place.base);
        let stride = stride.filter(|_| self.form(place.space) == Form::LaidOut);
        let ty = match (place.ty.filter(|_| !place.is_untyped), place.referent) {
            (Some(ty), Some(_)) => {
                let operands = [self.storage_class(place.space), self.content_type(place, ty)];
                self.declare_type(Spv::TypePointer, &operands)
            }
            (pointee, _) => self.pointer_type(place.space, pointee, stride),
        };
        let op = if place.is_untyped {
            operands.insert(0, self.base_type(place.space, place.base_ty.unwrap_or(Type::I32)));
            Spv::UntypedAccessChainKHR
        } else {
            Spv::AccessChain
        };
        let id = self.typed(op, ty, &operands);
        if place.is_non_uniform {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// A place whose pointer has the type that pointers into its space travel with.
    fn travelling(&mut self, pointer: Value) -> (Place, bool) {
        let place = self.place(pointer);
        let is_untyped = self.untyped_spaces.contains(&place.space);
        let changes = is_untyped != place.is_untyped;
        (Place { is_untyped, ..place }, changes)
    }

    /// The id of a pointer that is passed, chosen or stored.
    pub(super) fn pointer_value(&mut self, pointer: Value) -> Id {
        match self.travelling(pointer) {
            (place, true) => self.chain(&place, None),
            (place, false) => self.address(&place),
        }
    }

    pub(super) fn pointer_argument(&mut self, pointer: Value) -> Id {
        use Space::*;
        let (ty, id) = (self.module.type_of(pointer), self.pointer_value(pointer));
        match (ty.space().unwrap_or(Function), self.memory_objects.contains_key(&id)) {
            (Global | Storage | Resource | TileImage, _) => {}
            (Function | Private | Workgroup | AtomicCounter, true) => {}
            (Workgroup, false) => self.need_variable_pointers(ty),
            (space @ (Function | Private | AtomicCounter), false) => {
                self.refuse(format_args!("an argument that points into a {space} variable"));
            }
            (space, _) => {
                self.refuse(format_args!("an argument that points to {space} memory"));
            }
        }
        id
    }

    /// The id of a pointer whose type has this stride.
    fn strided(&mut self, pointer: Value, stride: Option<u32>) -> (Id, Place) {
        self.need_variable_pointers(self.module.type_of(pointer));
        let (place, _) = self.travelling(pointer);
        (self.chain(&place, stride), place)
    }

    pub(super) fn deref(&mut self, inst: InstRef<'_>) {
        let (result, ty) = (inst.result(), self.result_type_of(inst));
        match inst.op() {
            Op::Member | Op::Index => {}
            Op::Local => {
                let variable = self.temporary(self.module.types.pointee(ty).unwrap_or(Type::I32));
                self.define_variable(result, variable);
            }
            Op::Element => self.element(inst),
            // A load has given it its type already.
            Op::Cast if self.values.id(result).is_some() => {}
            Op::Cast => self.cast(inst, inst.operands()[0]),
            Op::BufferPointer => {
                let place = self.operand_place(inst, 0);
                let descriptor = self.address(&place);
                self.with_operands(inst, Spv::BufferPointerEXT, &[descriptor]);
                self.memory_objects.extend(ty.space().map(|space| (self.body.latest, space)));
                self.inherit_non_uniform(inst, &place);
            }
            Op::TexelPointer => self.texel_pointer(inst),
            Op::IntToPtr => self.int_to_pointer(inst),
            _ => self.unsupported(inst),
        }
    }

    fn cast(&mut self, inst: InstRef<'_>, source: Value) {
        let pointer = self.pointer_value(source);
        if self.bare(self.result_type_of(inst)) == self.bare(self.module.type_of(source)) {
            self.define(inst.result(), pointer);
        } else {
            self.with_operands(inst, Spv::Bitcast, &[pointer]);
        }
    }

    /// Marks what the latest instruction gave, if it came from a descriptor that may differ.
    pub(super) fn inherit_non_uniform(&mut self, inst: InstRef<'_>, place: &Place) {
        if place.is_non_uniform || inst.flags().contains(Flags::NON_UNIFORM) {
            self.decorate(self.body.latest, Decoration::NonUniform, &[]);
        }
    }

    fn int_to_pointer(&mut self, inst: InstRef<'_>) {
        let integer = self.values.resolve(inst.operands()[0]);
        if let Some(words) = address_words(self.module, integer) {
            let mut id = self.get(words);
            if self.module.type_of(words) != ADDRESS_WORDS {
                id = self.value(Spv::Bitcast, ADDRESS_WORDS, &[id]);
            }
            return self.with_operands(inst, Spv::Bitcast, &[id]);
        }
        // The 64-bit integer may be all that folding has left of two words.
        let source = self.module.producer(integer).filter(|it| it.op() == Op::PtrToInt);
        if let Some(source) = source.filter(|_| self.module.type_of(integer) == Type::I64)
            && self.module.type_of(source.operands()[0]).points_into(Space::Global)
        {
            return self.cast(inst, source.operands()[0]);
        }
        if let Some(bits) = self.module.as_scalar(integer) {
            let words = self.components(ADDRESS_WORDS, &[bits, bits >> 32]);
            return self.with_operands(inst, Spv::Bitcast, &[words]);
        }
        let mut address = self.get(integer);
        if self.module.type_of(integer) != Type::I64 {
            address = self.value(Spv::UConvert, Type::I64, &[address]);
        }
        self.with_operands(inst, Spv::ConvertUToPtr, &[address]);
    }

    /// Defines an instruction's result as a 64-bit integer, cut to the result's width.
    fn define_narrowed(&mut self, inst: InstRef<'_>, id: Id) {
        if self.result_type_of(inst) == Type::I64 {
            return self.define(inst.result(), id);
        }
        self.with_operands(inst, Spv::UConvert, &[id]);
    }

    fn element(&mut self, inst: InstRef<'_>) {
        let (base, place) = self.strided(inst.operands()[0], inst.stride());
        let index = self.get_loose(inst.operands()[1]);
        if place.is_untyped {
            let ty = self.base_type(place.space, place.ty.unwrap_or(Type::I32));
            self.with_operands(inst, Spv::UntypedPtrAccessChainKHR, &[ty, base, index]);
        } else {
            self.with_operands(inst, Spv::PtrAccessChain, &[base, index]);
        }
        self.inherit_non_uniform(inst, &place);
    }

    fn texel_pointer(&mut self, inst: InstRef<'_>) {
        let place = self.operand_place(inst, 0);
        let (image, coordinate) = (self.address(&place), self.get_loose(inst.operands()[1]));
        let sample = match inst.operand(Roles::SAMPLE) {
            Some(sample) => self.get_loose(sample),
            None => self.uint(0),
        };
        match place.ty.filter(|_| place.is_untyped).map(|ty| self.bare(ty)) {
            Some(image_type) => {
                let ty = self.pointer_type(Space::Texel, None, None);
                let operands = [image_type, image, coordinate, sample];
                let id = self.typed(Spv::UntypedImageTexelPointerEXT, ty, &operands);
                self.define(inst.result(), id);
            }
            None => self.with_operands(inst, Spv::ImageTexelPointer, &[image, coordinate, sample]),
        }
        self.inherit_non_uniform(inst, &place);
    }

    pub(super) fn address_bits(&mut self, pointer: Value) -> Id {
        if !self.module.type_of(pointer).points_into(Space::Global) {
            return self.refuse("the address of memory that is not global");
        }
        let pointer = self.pointer_value(pointer);
        self.value(Spv::ConvertPtrToU, Type::I64, &[pointer])
    }

    /// A 64-bit address waits for its uses, unless an index on the way to it has 64 bits too. That
    /// index may be such an address itself, and a chain of them would be written recursively.
    pub(super) fn pointer_to_int(&mut self, inst: InstRef<'_>) {
        let is_wide = |value: &Value| self.module.type_of(*value) == Type::I64;
        let (_, steps) = self.path(inst.operands()[0]);
        if !is_wide(&inst.result()) || steps.iter().flat_map(|step| step.operands()).any(is_wide) {
            let address = self.address_bits(inst.operands()[0]);
            self.define_narrowed(inst, address);
        }
    }

    /// Writes `ptr_eq` and `ptr_diff`. SPIR-V has them for logical pointers only.
    pub(super) fn compare_pointers(&mut self, inst: InstRef<'_>) {
        let pointers = [inst.operands()[0], inst.operands()[1]];
        let ty = self.module.type_of(pointers[0]);
        if ty.points_into(Space::Global) {
            let addresses = pointers.map(|pointer| self.address_bits(pointer));
            let Some(stride) = inst.stride() else {
                return self.with_operands(inst, Spv::IEqual, &addresses);
            };
            let bytes = self.value(Spv::ISub, Type::I64, &addresses);
            let stride = self.scalar(Type::I64, stride.into());
            let distance = self.value(Spv::SDiv, Type::I64, &[bytes, stride]);
            return self.define_narrowed(inst, distance);
        }
        self.needs.version(4, "a comparison of pointers");
        self.need_variable_pointers(ty);
        if inst.op() == Op::PtrEq {
            let ids = self.get_all(&pointers);
            return self.with_operands(inst, Spv::PtrEqual, &ids);
        }
        let ids = pointers.map(|pointer| self.strided(pointer, inst.stride()).0);
        self.with_operands(inst, Spv::PtrDiff, &ids);
    }

    pub(super) fn array_length(&mut self, inst: InstRef<'_>) {
        let length = self.result_type_of(inst);
        if length != Type::I32 && length != Type::I64 {
            self.refuse(format_args!("an `array_length` that is {length}"));
        }
        let place = self.operand_place(inst, 0);
        let (block, member) = (self.address(&place), inst.index().unwrap_or(0));
        match place.ty.filter(|_| place.is_untyped).map(|ty| self.base_type(place.space, ty)) {
            Some(ty) => self.with_operands(inst, Spv::UntypedArrayLengthKHR, &[ty, block, member]),
            None => self.with_operands(inst, Spv::ArrayLength, &[block, member]),
        }
    }
}

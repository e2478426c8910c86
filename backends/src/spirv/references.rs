//! Device addresses in buffers, which GLSL calls buffer references.
//!
//! The IR keeps a forward-declared pointer untyped in memory, and its pointee in an annotation. A
//! laid-out struct gets the pointee back, so that tools can reflect the output and loads need no cast.

use hashbrown::HashMap;
use spirv::{Op as Spv, StorageClass};
use spv2ir_ir::{InstRef, Module, Op, Space, Type, TypeKind, Value};
use spv2ir_passes::rewrite::{query, use_counts};

use super::types::Form;
use super::{Id, Writer};

#[derive(Default)]
pub(super) struct References {
    /// Members get their pointees back.
    are_typed: bool,
    /// The cast that is the only use of an untyped pointer.
    only_casts: HashMap<Value, Value>,
    /// The type of a device address of each struct.
    pointers: HashMap<Type, Id>,
    /// The structs whose pointer types have been announced, and not yet defined.
    pending: Vec<Type>,
}

impl References {
    pub fn of(module: &Module) -> Self {
        if !module.has_annotations() || module.insts().any(|inst| exposes_member(module, inst)) {
            return Self::default();
        }
        let counts = use_counts(module);
        let casts = module.insts_of(Op::Cast);
        let only_casts = casts.map(|cast| (cast.operands()[0], cast.result()));
        let only_casts = only_casts.filter(|&(source, _)| counts[source] == 1).collect();
        Self { are_typed: true, only_casts, ..Self::default() }
    }
}

/// Whether an instruction depends on such a member's type being the one that the IR gives it.
fn exposes_member(module: &Module, inst: InstRef<'_>) -> bool {
    let points_to_reference = |&value: &Value| {
        let is_local = module.type_of(value).points_into(Space::Function);
        let content = query::pointee(module, value).map(|ty| module.types.innermost(ty));
        !is_local && content == Some(Type::untyped_pointer(Space::Global))
    };
    match inst.op() {
        Op::Abort => true,
        Op::Load | Op::Index | Op::Copy | Op::Escape => false,
        Op::Store => points_to_reference(&inst.operands()[1]),
        _ => inst.operands().iter().any(points_to_reference),
    }
}

impl Writer<'_> {
    /// The struct that a member's addresses point to, where its type says so.
    pub(super) fn referent(&self, holder: Type, member: u32, form: Form) -> Option<Type> {
        if !self.references.are_typed || form != Form::LaidOut {
            return None;
        }
        let (types, pointee) = (&self.module.types, self.module.declared_pointee(holder, member)?);
        let space = types.innermost(types.members(holder)[member as usize].ty).space();
        let is_struct = matches!(types.kind(pointee), TypeKind::Struct(_));
        (is_struct && space == Some(Space::Global)).then_some(pointee)
    }

    /// As [`Self::ty`], where the innermost type may be an address of `referent`.
    pub(super) fn referring_type(&mut self, ty: Type, form: Form, referent: Option<Type>) -> Id {
        match (referent, self.module.types.kind(ty)) {
            (None, _) => self.ty(ty, form),
            (Some(_), TypeKind::Array(array)) => self.array(ty, array, form, referent),
            (Some(referent), _) => self.announce(referent),
        }
    }

    fn announce(&mut self, referent: Type) -> Id {
        if let Some(&id) = self.references.pointers.get(&referent) {
            return id;
        }
        let (id, class) = (self.fresh(), self.storage_class(Space::Global));
        self.out.globals.push(Spv::TypeForwardPointer, &[id, class]);
        self.references.pointers.insert(referent, id);
        self.references.pending.push(referent);
        id
    }

    /// Defines the pointer types that have been announced. Their pointees may announce more.
    pub(super) fn define_announced(&mut self) {
        while let Some(referent) = self.references.pending.pop() {
            self.need_storage(Space::Global, referent);
            let (pointee, id) =
                (self.ty(referent, Form::LaidOut), self.references.pointers[&referent]);
            self.define_reference(id, pointee);
        }
    }

    fn define_reference(&mut self, id: Id, pointee: Id) {
        let class = StorageClass::PhysicalStorageBuffer as u32;
        self.out.globals.push(Spv::TypePointer, &[id, class, pointee]);
    }

    /// The type of a device address of a struct.
    pub(super) fn reference_type(&mut self, referent: Type) -> Id {
        let pointee = self.ty(referent, Form::LaidOut);
        if let Some(&id) = self.references.pointers.get(&referent) {
            return id;
        }
        let id = self.fresh();
        if self.has_only_stored_types() {
            // spirv-val counts a bitcast as arithmetic on the pointee, unless the pointer was announced.
            self.out
                .globals
                .push(Spv::TypeForwardPointer, &[id, StorageClass::PhysicalStorageBuffer as u32]);
        }
        self.define_reference(id, pointee);
        self.references.pointers.insert(referent, id);
        id
    }

    /// Defines a load's result, given the address of a `referent` that was read.
    pub(super) fn define_loaded_reference(&mut self, loaded: Value, id: Id, referent: Type) {
        let cast = self.references.only_casts.get(&loaded).copied();
        match cast.filter(|&cast| query::pointee(self.module, cast) == Some(referent)) {
            Some(cast) => self.define(cast, id),
            None => {
                let untyped = self.value(Spv::Bitcast, self.module.type_of(loaded), &[id]);
                self.define(loaded, untyped);
            }
        }
    }
}

//! Specialization constants that are still open, and the expressions and sizes that they give.

use hashbrown::{HashMap, HashSet};
use spirv::{BuiltIn, Decoration, ExecutionMode as Mode, Op as Spv};
use spv2ir_grammar::is_spec_operation;
use spv2ir_ir::{EntryPoint, Op, Open, OpenLength, OpenWalk, Sign, Stage, Type, Value};

use super::alu::{logical_opcode, opcode};
use super::section::Words;
use super::types::Form;
use super::values::is_signed;
use super::{Id, Writer};

#[derive(Default)]
pub(super) struct OpenConstants {
    /// The id of each scalar, and whether its type is signed.
    scalars: HashMap<Value, (Id, bool)>,
    /// The ids that a specialization may change.
    ids: HashSet<Id>,
    walk: OpenWalk,
    /// Whether the built-in WorkgroupSize gives the size of every entry point.
    has_built_in_size: bool,
}

impl Writer<'_> {
    /// Declares each open specialization constant, used or not, with its own name and sign.
    pub(super) fn spec_constants(&mut self) {
        for spec in &self.module.spec_constants {
            let Some(value) = spec.open else { continue };
            let (ty, id) = (self.computed_type(spec.ty), self.fresh());
            let bits = spec.ty.element().filter(|_| is_signed(spec.ty));
            let bits = bits.map_or(spec.default, |it| it.sign_extend(spec.default) as u64);
            let words = [bits as u32, (bits >> 32) as u32];
            let (op, literal) = match spec.ty.element().map(|scalar| scalar.bits()) {
                Some(1) if bits == 0 => (Spv::SpecConstantFalse, &words[..0]),
                Some(1) => (Spv::SpecConstantTrue, &words[..0]),
                Some(64) => (Spv::SpecConstant, &words[..]),
                _ => (Spv::SpecConstant, &words[..1]),
            };
            self.out.globals.push_parts(op, &[&[ty, id], literal]);
            self.decorate(id, Decoration::SpecId, &[spec.id]);
            self.name(id, None, spec.name);
            self.open.scalars.entry(value).or_insert((id, is_signed(spec.ty)));
            self.open.ids.insert(id);
        }
        self.built_in_workgroup_size();
    }

    /// Whether a value is a scalar or vector constant, open or not.
    pub(super) fn is_number(&self, value: Value) -> bool {
        self.module.as_bits(self.module.at_defaults(self.values.resolve(value))).is_some()
    }

    /// An open scalar or vector as a `ty`, which may have a sign.
    pub(super) fn open_constant(&mut self, root: Value, ty: Type) -> Id {
        let module = self.module;
        if let Some(Open::Computed { op: Op::Vector, operands, .. }) = module.as_open(root) {
            return self.constant_vector(operands, ty);
        }
        for value in self.open.walk.value(module, root) {
            if let Some(Open::Computed { op, operands, .. }) = module.as_open(value) {
                let id = self.expression(op, operands, module.type_of(value));
                self.open.scalars.insert(value, (id, false));
            }
        }
        let (id, was_signed) = self.open.scalars.get(&root).copied().unwrap_or_default();
        if was_signed == is_signed(ty) {
            return id;
        }
        // A shader's constants have no bitcast.
        let zero = self.scalar(ty, 0);
        self.spec_operation(Spv::IAdd, ty, &[id, zero])
    }

    /// A vector of scalar constants, open or not.
    pub(super) fn constant_vector(&mut self, components: &[Value], ty: Type) -> Id {
        let component = |&it: &Value| self.constant(it, ty.with_count(1), Form::Bare);
        let ids: Words = components.iter().map(component).collect();
        let ty = self.bare(ty);
        self.composite(Spv::ConstantComposite, ty, &ids)
    }

    /// Declares a composite with `op`, or with its twin where a specialization may change a part.
    pub(super) fn composite(&mut self, op: Spv, ty: Id, parts: &[Id]) -> Id {
        if !parts.iter().any(|part| self.open.ids.contains(part)) {
            return self.declare_constant(op, ty, parts);
        }
        let op = match op {
            Spv::ConstantComposite => Spv::SpecConstantComposite,
            _ => Spv::SpecConstantCompositeReplicateEXT,
        };
        let id = self.declare_constant(op, ty, parts);
        self.open.ids.insert(id);
        id
    }

    fn expression(&mut self, op: Op, operands: &[Value], ty: Type) -> Id {
        let first = self.module.type_of(operands[0]);
        let direct = match op {
            Op::Select => Some(Spv::Select),
            _ => logical_opcode(op).filter(|_| first.is_bool()).or(opcode(op)),
        };
        let Some(direct) = direct.filter(|&it| is_spec_operation(it, false)) else {
            return self.refuse(format_args!("the open expression `{op}`"));
        };
        let is_copy = matches!(op, Op::UConvert | Op::SConvert | Op::FConvert) && first == ty;
        let needs_unsigned = matches!(op, Op::UDiv | Op::URem | Op::Select) || is_copy;
        let ids: Words = (operands.iter())
            .map(|&it| match self.open.scalars.get(&it) {
                Some(&(id, _)) if !needs_unsigned => id,
                _ => self.constant(it, self.module.type_of(it), Form::Bare),
            })
            .collect();
        match op {
            _ if is_copy => return ids[0],
            Op::UConvert => {
                self.needs.version(4, "a specialization constant that is widened with zeros")
            }
            _ => {}
        }
        self.spec_operation(direct, ty, &ids)
    }

    fn spec_operation(&mut self, op: Spv, ty: Type, operands: &[Id]) -> Id {
        let ty = self.computed_type(ty);
        let words: Words = std::iter::once(op as u32).chain(operands.iter().copied()).collect();
        let id = self.declare_constant(Spv::SpecConstantOp, ty, &words);
        self.open.ids.insert(id);
        id
    }

    /// The constant for a scope, or for a number of rows, columns or invocations.
    pub(super) fn size(&mut self, fixed: u32, open: Option<Value>) -> Id {
        self.length(fixed, open.map(|value| OpenLength::new(value, false)))
    }

    pub(super) fn length(&mut self, fixed: u32, open: Option<OpenLength>) -> Id {
        let Some(OpenLength { value, is_signed, .. }) = open else { return self.uint(fixed) };
        let ty = self.module.type_of(value);
        self.constant(value, if is_signed { ty.with_sign(Sign::Signed) } else { ty }, Form::Bare)
    }

    /// The built-in needs no version or feature, as LocalSizeId does, but it serves all entry points.
    fn built_in_workgroup_size(&mut self) {
        use Stage::{Compute, Mesh, Task};
        let entries = self.module.entry_points.iter();
        let mut sizes = (entries.filter(|it| matches!(it.stage, Compute | Task | Mesh)))
            .map(|entry| entry.open_workgroup_size);
        if let Some(size) =
            sizes.next().flatten().filter(|&it| sizes.all(|other| other == Some(it)))
        {
            // It has an id of its own, since other stages may not use the built-in.
            let parts = size.map(|it| self.constant(it, Type::I32, Form::Bare));
            let (ty, id) = (self.bare(Type::I32.with_count(3)), self.fresh());
            self.out.globals.push_parts(Spv::SpecConstantComposite, &[&[ty, id], &parts]);
            self.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
            self.open.has_built_in_size = true;
        }
    }

    pub(super) fn workgroup_size_mode(&mut self, entry: &EntryPoint) -> Option<(Mode, Vec<u32>)> {
        match entry.open_workgroup_size.filter(|_| !self.open.has_built_in_size) {
            Some(size) => Some((Mode::LocalSizeId, size.map(|it| self.size(0, Some(it))).to_vec())),
            None => Some((Mode::LocalSize, self.module.default_workgroup_size(entry)?.to_vec())),
        }
    }
}

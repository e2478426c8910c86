//! Functions, calls and returns, which get back the signatures that the source declared.

use hashbrown::HashMap;
use spirv::{Capability, Decoration, FunctionControl, Op as Spv, StorageClass};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{
    Function, FunctionDef, InstRef, Param, QualifierFlags, Qualifiers, SourceLine, Space, Type,
    TypeKind, Value, Variable,
};

use super::flow::Flow;
use super::section::{Section, Words};
use super::{Id, Writer};

/// The function that is being written.
#[derive(Default)]
pub(super) struct Body {
    /// The variables, which lead the first block.
    locals: Section,
    pub code: Section,
    /// Instructions that belong at earlier places in `code`.
    pub insertions: Vec<(usize, Section)>,
    /// The block that is open. There is none in code that cannot be reached.
    pub block: Option<Id>,
    pub flow: Flow,
    /// The variable that holds an id from a place in `code` on.
    pub spills: HashMap<(Id, usize), Id>,
    /// The pointer that each handle was loaded through.
    pub descriptors: HashMap<Id, Id>,
    pub variables: Vec<Variable>,
    /// The source line that is in effect.
    pub line: Option<SourceLine>,
    /// The id that the latest instruction defined.
    pub latest: Id,
    result: Option<Type>,
    /// Where the code puts a result that is too large to split.
    result_variable: Option<Id>,
}

type Leaves<'a> = std::slice::Iter<'a, Value>;

impl Writer<'_> {
    /// Writes an instruction that has no result.
    pub(super) fn effect(&mut self, op: Spv, operands: &[u32]) {
        self.body.code.push(op, operands);
    }

    /// Writes an instruction whose result has a type of the IR.
    pub(super) fn value(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Id {
        let types = &self.module.types;
        if let (Spv::Bitcast, Some(pointee)) = (op, types.pointee(ty))
            && !(self.has_only_stored_types() && matches!(types.kind(pointee), TypeKind::Struct(_)))
        {
            self.need_cast_to(pointee);
        }
        let ty = self.bare(ty);
        self.typed(op, ty, operands)
    }

    pub(super) fn typed(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.body.code.push_parts(op, &[&[ty, id], operands]);
        self.body.latest = id;
        id
    }

    /// Writes an instruction of an extended set.
    pub(super) fn extended(&mut self, set: &'static str, op: u32, ty: Id, operands: &[Id]) -> Id {
        let mut all = Words::from_slice(&[self.import(set), op]);
        all.extend_from_slice(operands);
        self.typed(Spv::ExtInst, ty, &all)
    }

    /// A new variable of the function.
    pub(super) fn temporary(&mut self, ty: Type) -> Id {
        self.need_variable_pointers(ty);
        let (pointer, id) = (self.pointer_type(Space::Function, Some(ty), None), self.fresh());
        self.body.locals.push(Spv::Variable, &[pointer, id, StorageClass::Function as u32]);
        self.qualify_declaration(id, Some(Space::Function), Some(ty), Qualifiers::default());
        id
    }

    pub(super) fn functions(&mut self) {
        let mut functions: Vec<_> = self.module.functions().collect();
        // Imports come before definitions.
        functions.sort_by_key(|(_, def)| def.body().is_some());
        for &(function, _) in &functions {
            let id = self.fresh();
            self.function_ids.insert(function, id);
        }
        for (function, def) in functions {
            self.function(function, def);
        }
    }

    fn function(&mut self, function: Function, def: &FunctionDef) {
        let params = self.header(self.function_ids[&function], def);
        if let Some(region) = def.body() {
            let entry = self.fresh();
            self.body = Body { block: Some(entry), result: def.result, ..Body::default() };
            self.receive(def, &params, self.module.region(region).params());
            self.region(region);

            let mut body = std::mem::take(&mut self.body);
            self.out.functions.push(Spv::Label, &[entry]);
            self.out.functions.append(&body.locals, Vec::new());
            self.out.functions.append(&body.code, body.insertions);
            body.variables.sort_unstable();
            body.variables.dedup();
            self.uses.insert(function, body.variables);
        }
        self.out.functions.push(Spv::FunctionEnd, &[]);
    }

    /// Writes a function that only calls one with no parameters and no result.
    pub(super) fn caller_of(&mut self, callee: Id) -> Id {
        let void = self.void();
        let signature = self.declare_type(Spv::TypeFunction, &[void]);
        let [caller, label, call] = [(); 3].map(|()| self.fresh());
        let code = &mut self.out.functions;
        code.push(Spv::Function, &[void, caller, FunctionControl::NONE.bits(), signature]);
        code.push(Spv::Label, &[label]);
        code.push(Spv::FunctionCall, &[void, call, callee]);
        code.push(Spv::Return, &[]);
        code.push(Spv::FunctionEnd, &[]);
        caller
    }

    fn result_type(&mut self, result: Option<Type>) -> Id {
        let Some(ty) = result else { return self.void() };
        self.need_variable_pointers(ty);
        self.computed_type(ty)
    }

    /// Writes a function's declaration, and gives its parameters.
    fn header(&mut self, id: Id, def: &FunctionDef) -> Vec<Id> {
        let mut types = vec![self.result_type(def.result)];
        types.extend(def.params.iter().map(|param| self.computed_type(param.ty)));
        let signature = self.declare_type(Spv::TypeFunction, &types);
        let control = pairs::mask_of(def.flags, pairs::FunctionControls::WRITTEN).bits();
        self.needs.bits(OperandKind::FunctionControl, control);
        self.out.functions.push(Spv::Function, &[types[0], id, control, signature]);
        self.name(id, None, def.name);
        self.linkage(id, def.linkage);
        if def.result_flags.contains(QualifierFlags::RELAXED) {
            self.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
        def.params.iter().zip(&types[1..]).map(|(param, &ty)| self.parameter(param, ty)).collect()
    }

    fn parameter(&mut self, param: &Param, ty: Id) -> Id {
        if param.qualifiers.flags.contains(QualifierFlags::BY_VALUE) {
            self.refuse("a `by_value` parameter");
        }
        if param.ty.points_into(Space::Storage) {
            self.needs.capability(Capability::VariablePointersStorageBuffer);
        }
        let id = self.fresh();
        self.out.functions.push(Spv::FunctionParameter, &[ty, id]);
        self.name(id, None, param.name);
        let pointee = self.module.types.pointee(param.ty);
        self.qualify_declaration(id, param.ty.space(), pointee, param.qualifiers);
        id
    }

    fn is_split(&self, ty: Type) -> bool {
        self.module.types.split_count(ty).is_some()
    }

    /// Defines the split parameters from the declared ones.
    fn receive(&mut self, def: &FunctionDef, ids: &[Id], split: &[Value]) {
        let mut split = split.iter();
        for (param, &id) in def.params.iter().zip(ids) {
            if self.is_split(param.ty) {
                self.take_apart(id, param.ty, &mut split);
            } else if let Some(&pointer) = split.next() {
                let variable = self.temporary(param.ty);
                self.effect(Spv::Store, &[variable, id]);
                self.define_variable(pointer, variable);
            }
        }
        if let Some((ty, &pointer)) = def.result.zip(split.next()) {
            let variable = self.temporary(ty);
            self.body.result_variable = Some(variable);
            self.define_variable(pointer, variable);
        }
    }

    /// Defines the next of `leaves` as the leaves of `whole`.
    fn take_apart(&mut self, whole: Id, ty: Type, leaves: &mut Leaves<'_>) {
        let types = &self.module.types;
        let Some(count) = types.child_count(ty) else {
            return leaves.next().map_or((), |&leaf| self.define_as(leaf, whole, ty));
        };
        for (index, (child, _)) in (0..count).filter_map(|at| Some((at, types.child(ty, at)?))) {
            let part = self.value(Spv::CompositeExtract, child, &[whole, index]);
            self.take_apart(part, child, leaves);
        }
    }

    /// Makes a `ty` of the next of `leaves`.
    fn put_together(&mut self, ty: Type, leaves: &mut Leaves<'_>) -> Id {
        let types = &self.module.types;
        let Some(count) = types.child_count(ty) else {
            return leaves.next().map_or(0, |&leaf| self.get_as(leaf, ty));
        };
        let children = (0..count).filter_map(|index| types.child(ty, index));
        let parts: Words = children.map(|(child, _)| self.put_together(child, leaves)).collect();
        self.value(Spv::CompositeConstruct, ty, &parts)
    }

    pub(super) fn call(&mut self, inst: InstRef<'_>) {
        let Some(callee) = inst.callee() else { return };
        let def = self.module.function(callee);
        let mut split = inst.operands().iter();
        let mut operands = vec![self.function_ids[&callee]];
        for param in &def.params {
            if param.ty.is_pointer() {
                operands.extend(split.next().map(|&pointer| self.pointer_argument(pointer)));
            } else if self.is_split(param.ty) {
                operands.push(self.put_together(param.ty, &mut split));
            } else if let Some(&pointer) = split.next() {
                let pointer = self.address_of(pointer);
                operands.push(self.value(Spv::Load, param.ty, &[pointer]));
            }
        }
        let result_type = self.result_type(def.result);
        let result = self.typed(Spv::FunctionCall, result_type, &operands);
        if let Some(&destination) = split.next() {
            let destination = self.address_of(destination);
            self.effect(Spv::Store, &[destination, result]);
        } else if let Some(ty) = def.result {
            self.take_apart(result, ty, &mut inst.results().iter());
        }
    }

    /// Ends a block that is never left, in a way that claims nothing about the code before it.
    pub(super) fn leave_with_any_result(&mut self) {
        let Some(ty) = self.body.result else { return self.end_block(Spv::Return, &[]) };
        let ty = self.bare(ty);
        let result = self.undef(ty);
        self.end_block(Spv::ReturnValue, &[result]);
    }

    pub(super) fn leave_function(&mut self, values: &[Value]) {
        let result = match (self.body.result, self.body.result_variable) {
            (None, _) => return self.end_block(Spv::Return, &[]),
            (Some(ty), Some(variable)) => self.value(Spv::Load, ty, &[variable]),
            (Some(ty), None) => self.put_together(ty, &mut values.iter()),
        };
        self.end_block(Spv::ReturnValue, &[result]);
    }
}

//! Functions, their parameters, calls and returns.

use std::ops::Range;

use hashbrown::HashMap;
use rspirv::grammar::OperandKind;
use spirv::FunctionControl;
use spv2ir_ir::{Cursor, Function, Linkage, Param};

use super::MODULE_LEVEL;
use crate::builder::code::memory::MemoryAccess;
use crate::builder::dispatch::Outcome;
use crate::builder::prelude::*;
use crate::builder::rules::Stages;
use crate::builder::state::open_regions::OpenRegions;
use crate::builder::state::type_info::TypeList;
use crate::decode::Instruction;

handlers! {
    Functions {
        FunctionCall => call(),
        Return => return_void(),
        ReturnValue => return_value(),
        AbortKHR => abort(),
    }
    Structure { Function | FunctionParameter | FunctionEnd => ignore(), }
}

/// The function that an instruction calls.
#[inline]
pub fn callee_of(mut instruction: Instruction<'_>) -> Id {
    let position = if instruction.is(Spv::FunctionCall) {
        2
    } else if instruction.is(Spv::CooperativeMatrixPerElementOpNV) {
        3
    } else {
        4
    };
    instruction.operands.rest().get(position).copied().unwrap_or(0)
}

pub struct DeclaredFunction {
    pub id: Id,
    pub ir: Function,
    /// The offsets of its OpFunction and its OpFunctionEnd.
    pub at: u32,
    pub end: u32,
    pub blocks: Range<u32>,
    pub is_entry_point: bool,
    /// The stages that run it.
    pub stages: Stages,
    result: TypeId,
    params: TypeList,
}

impl DeclaredFunction {
    pub fn has_body(&self) -> bool {
        !self.blocks.is_empty()
    }
}

/// The state of the function being translated.
pub struct Body {
    pub block: u32,
    /// The current place is inside a continuing region.
    pub is_continuing: bool,
    /// Where the next local goes.
    pub locals: Option<Cursor>,
    /// The latest name under which each value was brought out of its region.
    pub escaped: HashMap<Value, Value>,
    pub open: OpenRegions,
    pub result: TypeId,
    /// Where a large result goes.
    result_pointer: Option<Value>,
}

impl Default for Body {
    fn default() -> Self {
        let (escaped, open, result) = Default::default();
        Self {
            block: MODULE_LEVEL,
            is_continuing: false,
            locals: None,
            escaped,
            open,
            result,
            result_pointer: None,
        }
    }
}

impl<'w> Builder<'w> {
    #[inline]
    pub fn function_place(&self, id: Id) -> Result<usize> {
        match self.ids.get(id).meaning {
            Meaning::Function(place) => Ok(place as usize),
            _ => Err(self.not_a(id, "a function")),
        }
    }

    /// The OpFunctionParameter at `*at`, after any lines, which `at` then moves past.
    #[inline(always)]
    fn next_parameter(&mut self, at: &mut u32) -> Result<Option<(TypeId, Id)>> {
        while (*at as usize) < self.words.len() {
            let mut instruction = self.read(*at)?;
            if !instruction.is(Spv::Line)
                && !instruction.is(Spv::NoLine)
                && !instruction.is(Spv::FunctionParameter)
            {
                break;
            }
            *at = instruction.next;
            if instruction.is(Spv::FunctionParameter) {
                let parameter =
                    (self.type_id(instruction.operands.id()?)?, instruction.operands.id()?);
                return instruction.operands.end().map(|()| Some(parameter));
            }
        }
        Ok(None)
    }

    /// Reads an OpFunction and its parameters, and returns the offset after them.
    pub fn declare_function(&mut self, at: u32) -> Result<u32> {
        let instruction = self.read(at)?;
        let (mut operands, mut next) = (instruction.operands, instruction.next);
        let (declared_result, id, control) =
            (self.type_id(operands.id()?)?, operands.id()?, operands.literal()?);
        let Kind::Function(result, param_types) = self.kind(self.type_id(operands.id()?)?) else {
            invalid!("Function Type must be an OpTypeFunction");
        };
        operands.end()?;
        self.check_type(declared_result, result, "the result")?;
        self.check_mask(OperandKind::FunctionControl, control, FunctionControl::all().bits())?;
        self.bind(id, Meaning::Function(self.functions.len() as u32))?;
        let (result_flags, linkage) = match self.ids.get(id).notes {
            0 => Default::default(),
            _ => {
                self.declaration_of(id).map(|(qualifiers, linkage)| (qualifiers.flags, linkage))?
            }
        };

        let params = self.declare_parameters(param_types, &mut next)?;
        self.origin.word = at;
        ensure!(
            params.len() == param_types.len as usize,
            "its type calls for {} OpFunctionParameter, not {}",
            param_types.len,
            params.len()
        );

        let (ir, name) =
            (self.module.add_function(params, self.info(result).memory)?, self.name_of(id));
        let function = self.module.function_mut(ir);
        (function.name, function.linkage, function.result_flags) = (name, linkage, result_flags);
        function.flags = pairs::flags_of(control, pairs::FunctionControls::ALL);
        let (end, blocks) = (self.words.len() as u32, 0..0);
        self.functions.push(DeclaredFunction {
            id,
            ir,
            at,
            end,
            blocks,
            is_entry_point: false,
            stages: Stages::default(),
            result,
            params: param_types,
        });
        Ok(next)
    }

    /// Reads the parameters from `*next` on, which then moves past them.
    #[inline(always)]
    fn declare_parameters(&mut self, types: TypeList, next: &mut u32) -> Result<Vec<Param>> {
        let mut params = Vec::with_capacity(types.len as usize);
        while let Some((ty, id)) = self.next_parameter(next)? {
            ensure!(
                params.len() < types.len as usize,
                "the function's type has only {} parameters",
                types.len
            );
            self.check_type(
                ty,
                self.type_lists[types.start as usize + params.len()],
                "the parameter",
            )?;
            // Claimed now, so that no id has its decorations read many times.
            self.bind(id, Meaning::Parameter(ty))?;
            params.push(Param::new(
                self.name_of(id),
                self.memory_type(ty)?,
                self.declaration_of(id)?.0,
            ));
        }
        Ok(params)
    }

    pub fn translate_function(&mut self, place: usize) -> Result {
        let DeclaredFunction { ir, at, result, params, ref blocks, .. } = self.functions[place];
        let blocks = blocks.clone();
        self.origin = spv2ir_ir::Origin::default();
        let next = self.read(at)?.next;
        let is_import = matches!(self.module.function(ir).linkage, Linkage::Import(_));
        ensure!(
            is_import == blocks.is_empty(),
            "a function has a body exactly when it is not an import"
        );
        if is_import {
            return Ok(());
        }
        self.start_function_rules(place);
        self.region = self.module.add_body(ir);
        self.body.open.enter(self.region, 0);
        // Clearing takes as long as the table is large.
        if !self.body.escaped.is_empty() {
            self.body.escaped.clear();
            self.body.escaped.shrink_to(1024);
        }
        self.body.block = blocks.start;
        (self.body.locals, self.body.result) = (Some(Cursor::Start(self.region)), result);
        self.body.result_pointer = None;
        if params.len != 0 || !self.module.region(self.region).params().is_empty() {
            self.define_parameters(next)?;
        }
        if self.options.fix_storage_class {
            self.repair_storage_classes(place)?;
            if !self.repaired.is_empty() {
                self.shortcuts = Default::default();
            }
        }
        self.translate_blocks(place)
    }

    fn define_parameters(&mut self, mut next: u32) -> Result {
        let incoming = Values::from_slice(self.module.region(self.region).params());
        let mut incoming = incoming.as_slice();
        while let Some((ty, id)) = self.next_parameter(&mut next)? {
            self.ids.get_mut(id)?.meaning = Meaning::Undefined;
            self.outcome = Outcome { ty, ..Outcome::default() };
            self.start_result(id)?;
            let repr = self.take_passed(self.memory_type(ty)?, &mut incoming)?;
            self.define_repr(repr)?;
        }
        self.body.result_pointer = incoming.first().copied();
        Ok(())
    }

    /// An object from the front of a list of split values.
    fn take_passed(&mut self, ty: Type, values: &mut &[Value]) -> Result<Repr> {
        let count = self.module.types.split_count(ty);
        let (taken, rest) = values.split_at(count.unwrap_or(1) as usize);
        *values = rest;
        if count.is_some() { self.assemble(ty, taken) } else { Ok(Repr::Memory(taken[0])) }
    }

    /// Adds the leaves of an object, with pointers of exactly the types that `ty` splits into.
    pub fn push_conformed(&mut self, repr: Repr, ty: Type, out: &mut Values) -> Result {
        if let Repr::One(value) = repr {
            return self.coerce(value, ty.signless()).map(|value| out.push(value));
        }
        let (start, mut types) = (out.len(), crate::builder::state::aggregates::LeafTypes::new());
        self.push_leaves(repr, ty, out)?;
        self.push_leaf_types(ty, &mut types);
        ensure!(
            out.len() - start == types.len(),
            "an aggregate does not have the shape of its type"
        );
        for (leaf, ty) in out[start..].iter_mut().zip(types) {
            *leaf = self.coerce(*leaf, ty)?;
        }
        Ok(())
    }

    /// A function that may be called with this many arguments, its result and its parameters.
    #[inline]
    pub fn callee(&self, id: Id, arguments: usize) -> Result<(Function, TypeId, TypeList)> {
        let DeclaredFunction { ir, result, params, is_entry_point, .. } =
            self.functions[self.function_place(id)?];
        ensure!(
            !is_entry_point,
            "%{id} is the function of an OpEntryPoint, so it cannot be called"
        );
        ensure!(
            arguments == params.len as usize,
            "%{id} takes {} arguments, but {arguments} are given",
            params.len
        );
        Ok((ir, result, params))
    }

    /// Adds the values that pass an object to a parameter of the type `ty`.
    #[inline]
    pub fn push_argument(&mut self, repr: Repr, ty: Type, out: &mut Values) -> Result {
        if !self.is_large(ty) {
            return self.push_conformed(repr, ty, out);
        }
        let passed_as = self.module.types.pointer(Space::Function, ty)?;
        out.push(match repr {
            Repr::Memory(pointer) if self.type_of(pointer) == passed_as => pointer,
            repr => self.spill(repr, ty)?,
        });
        Ok(())
    }

    fn call(&mut self, operands: &mut Operands<'w>) -> Result {
        let (ir, result, params) = self.callee(operands.id()?, operands.len())?;
        self.check_type(self.outcome.ty, result, "the result")?;
        let mut arguments = Values::new();
        for (position, &argument) in operands.rest().iter().enumerate() {
            let object = self.object_of_type(
                argument,
                self.type_lists[params.start as usize + position],
                "an argument",
            )?;
            let ty = self.module.function(ir).params[position].ty;
            self.push_argument(object.repr, ty, &mut arguments)?;
        }
        let returned = self.module.function(ir).result;
        let result_pointer =
            returned.filter(|&ty| self.is_large(ty)).map(|ty| self.temporary(ty)).transpose()?;
        arguments.extend(result_pointer);
        let types = crate::builder::state::aggregates::LeafTypes::from_slice(
            self.module.function(ir).split().results(),
        );
        let inst = self.emit(Op::Call, &arguments, &[Attr::Callee(ir)], &types)?;
        let Some(ty) = returned else { return self.define_as(Meaning::Nothing) };
        let results: Values =
            self.module.inst(inst).results().iter().copied().chain(result_pointer).collect();
        let repr = self.take_passed(ty, &mut results.as_slice())?;
        self.define_repr(repr)
    }

    /// The message goes in memory, as its type's layout is part of what the client receives.
    fn abort(&mut self, operands: &mut Operands<'w>) -> Result {
        let ty = self.memory_type(self.type_id(operands.id()?)?)?;
        let message = self.object(operands.id()?)?;
        let (given, types) = (self.memory_type(message.ty)?, &self.module.types);
        ensure!(
            types.same_shape(ty, given) && types.split_count(ty) == types.split_count(given),
            "the message must have the shape of Message Type"
        );
        let pointer = self.spill(message.repr, ty)?;
        self.effect(Op::Abort, &[pointer], &[])
    }

    fn return_void(&mut self, _: &mut Operands<'w>) -> Result {
        ensure!(self.kind(self.body.result) == Kind::Void, "the function must return a value");
        self.append_effect(Op::Return, &[], &[]);
        Ok(())
    }

    fn return_value(&mut self, operands: &mut Operands<'w>) -> Result {
        let object = self.object_of_type(operands.id()?, self.body.result, "the value")?;
        let mut values = Values::new();
        match self.body.result_pointer {
            Some(pointer) => self.store_object(pointer, object.repr, MemoryAccess::default())?,
            None => {
                self.push_conformed(object.repr, self.memory_type(self.body.result)?, &mut values)?
            }
        }
        self.effect(Op::Return, &values, &[])
    }
}

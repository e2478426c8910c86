//! Declares functions and their parameters, and starts their bodies.

use std::ops::Range;

use rspirv::grammar::OperandKind;
use spirv::FunctionControl;
use spv2ir_ir::{Cursor, Function, Linkage, Param, Qualifiers};

use crate::builder::prelude::*;
use crate::builder::rules::order::LeadingVariables;
use crate::builder::rules::stages::Stages;

handlers! {
    Structure { Function | FunctionParameter | FunctionEnd => ignore(), }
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
    pub result: TypeId,
    pub params: TypeList,
}

impl DeclaredFunction {
    pub fn has_body(&self) -> bool {
        !self.blocks.is_empty()
    }
}

impl<'w> Builder<'w> {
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
        let mut qualifiers = Qualifiers::default();
        let linkage = self.read_declaration(id, &mut qualifiers)?;

        let params = self.declare_parameters(param_types, &mut next)?;
        self.origin.word = at;
        ensure!(
            params.len() == param_types.len as usize,
            "its type calls for {} OpFunctionParameter, not {}",
            param_types.len,
            params.len()
        );

        if linkage != spv2ir_ir::Linkage::Internal {
            let types = params.iter().map(|param| param.ty).chain(self.info(result).memory);
            types.for_each(|ty| self.fix_sizes(ty));
        }
        let (ir, name) =
            (self.module.add_function(params, self.info(result).memory)?, self.name_of(id));
        let function = self.module.function_mut(ir);
        (function.name, function.linkage, function.result_flags) =
            (name, linkage, qualifiers.flags);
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
                self.qualifiers_of(id)?,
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
        self.running_stages = self.functions[place].stages;
        self.leading_variables = LeadingVariables::at(self.graph.start_of(blocks.start));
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
        if !self.deferred.is_empty() {
            self.write_deferred(&self.words[at as usize..self.functions[place].end as usize])?;
        }
        if self.options.fix_storage_class {
            self.repair_storage_classes(place)?;
        }
        self.translate_blocks(place)
    }

    fn define_parameters(&mut self, mut next: u32) -> Result {
        let incoming = Values::from_slice(self.module.region(self.region).params());
        let mut incoming = incoming.as_slice();
        while let Some((ty, id)) = self.next_parameter(&mut next)? {
            self.ids.get_mut(id)?.meaning = Meaning::Undefined;
            self.start_result(id, ty, self.info(ty).value)?;
            let repr = self.take_passed(self.memory_type(ty)?, &mut incoming)?;
            self.define_repr(repr)?;
        }
        self.body.result_pointer = incoming.first().copied();
        Ok(())
    }
}

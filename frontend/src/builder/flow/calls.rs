//! Calls and returns, and how objects pass through them.

use spv2ir_ir::Function;

use super::functions::DeclaredFunction;
use crate::builder::prelude::*;
use crate::decode::Instruction;

handlers! {
    Functions {
        FunctionCall => call(),
        Return => return_void(),
        ReturnValue => return_value(),
        AbortKHR => abort(),
    }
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

impl<'w> Builder<'w> {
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
        let types = LeafTypes::from_slice(self.module.function(ir).split().results());
        let mut results = self.produce_all(Op::Call, &arguments, &[Attr::Callee(ir)], &types)?;
        let Some(ty) = returned else { return self.define_as(Meaning::Nothing) };
        results.extend(result_pointer);
        let repr = self.take_passed(ty, &mut results.as_slice())?;
        self.define_repr(repr)
    }

    /// An object from the front of a list of split values.
    pub fn take_passed(&mut self, ty: Type, values: &mut &[Value]) -> Result<Repr> {
        let count = self.module.types.split_count(ty);
        let (taken, rest) = values.split_at(count.unwrap_or(1) as usize);
        *values = rest;
        if count.is_some() { self.assemble(ty, taken) } else { Ok(Repr::Memory(taken[0])) }
    }

    fn return_void(&mut self, _: &mut Operands<'w>) -> Result {
        ensure!(self.kind(self.body.result) == Kind::Void, "the function must return a value");
        self.write_inlined(Op::Return, &[], &[], Flags::empty(), &[]).map(drop)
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
}

//! Constants, variables, and what the dispatch gives to the entry point.

use smallvec::smallvec;
use spv2ir_ir::{BuiltIn, Constant, Def, Linkage, Space, Type, Value, Variable, VariableDef};
use spv2ir_passes::rewrite::query::is_descriptor_array;

use super::Decoder;
use crate::dispatch::{Dispatch, Place};
use crate::inspect::children;
use crate::interp::error::{Error, Result};
use crate::interp::exec::{self, Words};
use crate::interp::memory::{Home, Memory, Object, Pointer, Role, write_bits};
use crate::interp::program::Step;

/// Adds what a dispatch gives, and points to its push constants.
pub(super) fn bind(memory: &mut Memory, dispatch: &Dispatch) -> Result<Pointer> {
    let pointers = memory.bind(&dispatch.buffers)?;
    let bytes = dispatch.push_constants(|buffer| memory.address(pointers[buffer]));
    let name = "the push constants (`push`)".into();
    let object = Object { name, space: Space::PushConstant, role: Role::Data };
    let push = memory.add(object, Home::Device, bytes.len() as u64)?;
    memory.initial_bytes(push).copy_from_slice(&bytes);
    Ok(push)
}

impl Decoder<'_> {
    /// The steps that an invocation starts with, which pass the arguments.
    pub(super) fn start(&mut self, dispatch: &Dispatch) -> Result {
        let (module, function) = (self.module, self.program.launch.entry.function);
        let mut given: Vec<_> = (dispatch.places())
            .filter_map(|(at, place)| Some((place.argument()?, at + 1, &dispatch.buffers[at])))
            .collect();
        given.sort_by_key(|&(argument, ..)| argument);
        let mut arguments: Vec<(Type, Words)> = Vec::new();
        for (param, (_, object, buffer)) in module.function(function).params.iter().zip(given) {
            let is_split = !param.ty.is_pointer() && module.types.split_count(param.ty).is_some();
            if is_split && matches!(buffer.place, Place::ValueArgument(_)) {
                module.types.for_each_leaf(param.ty, 0, &mut |leaf, offset| {
                    let ty = module.types.value_type(leaf).unwrap_or(leaf);
                    arguments.push((ty, self.read_argument(leaf, &buffer.bytes, offset)));
                });
            } else {
                let pointer = Pointer::to(object);
                let word = if is_split { exec::handle_of(pointer) } else { pointer.0 };
                arguments.push((Type::I64, smallvec![word]));
            }
        }
        self.program.entry = self.here();
        let callee = &self.functions[&function];
        let start = callee.start;
        for (to, (ty, words)) in callee.params.clone().into_iter().zip(arguments) {
            let from = self.constant(ty, &words)?;
            self.emit(Step::Copy { to, from });
        }
        self.emit(Step::Call(start));
        self.emit(Step::Return);
        Ok(())
    }

    fn read_argument(&self, leaf: Type, bytes: &[u8], offset: u64) -> Words {
        let shape = self.program.shape(leaf);
        let component = |index: u32| {
            let start = offset as usize + index as usize * shape.stride as usize;

            self.memory.read_from(bytes.get(start..).unwrap_or_default(), shape)
        };
        (0..shape.count).map(component).collect()
    }

    /// The words of a value that is visible everywhere and is no aggregate. Undef is zero.
    pub(super) fn components(&mut self, mut value: Value) -> Result<Words> {
        let (ty, mut offset) = (self.module.type_of(value), 0i64);
        let pointer = loop {
            match self.module.def(value) {
                Def::Variable(variable) => break self.variable(variable)?,
                Def::Constant(Constant::Bits(bits)) => return Ok(bits.into()),
                Def::Constant(Constant::Repeat(child)) => value = child,
                Def::Constant(Constant::Address(base, bytes)) => {
                    (value, offset) = (base, offset + i64::from(bytes));
                }
                Def::Constant(Constant::Absolute(address)) => break self.memory.pointer(address),
                Def::Constant(Constant::Sampler(sampler)) => {
                    let (sampler, sampling) = (Some(sampler), Default::default());
                    let role = Role::Resource { image: None, sampler, sampling };
                    let object = Object { name: "a sampler".into(), space: Space::Constant, role };
                    let pointer = self.memory.add(object, Home::Device, 0)?;
                    return Ok(smallvec![exec::handle_of(pointer)]);
                }
                _ => break Pointer::default(),
            }
        };
        let pointer = pointer.advance(offset);
        Ok(smallvec![match ty.element() {
            Some(integer) if ty.is_scalar() => self.memory.address(pointer) & integer.mask(),
            _ => pointer.0,
        }])
    }

    pub(super) fn variable(&mut self, variable: Variable) -> Result<Pointer> {
        if let Some(&pointer) = self.variables.get(&variable) {
            return Ok(pointer);
        }
        let def = self.module.variable(variable);
        let name = self.printer().variable(variable).to_string();
        let pointer =
            self.place_variable(def, Object { name, space: def.space(), role: Role::Data })?;
        self.variables.insert(variable, pointer);
        if def.initializer.is_some() {
            self.uninitialized.push((variable, pointer));
        }
        Ok(pointer)
    }

    fn place_variable(&mut self, def: &VariableDef, mut object: Object) -> Result<Pointer> {
        let size = def.ty().map_or(0, |ty| self.module.types.size(ty));
        let refuse = |why: &str| Err(Error::unsupported(format_args!("{}, {why}", object.name)));
        match (def.space(), def.qualifiers.builtin, def.qualifiers.binding) {
            (_, Some(BuiltIn::SamplerHeap | BuiltIn::ResourceHeap), _) => {
                refuse("a descriptor heap")
            }
            (Space::Input | Space::Output, ..) if self.is_graphics() => {
                self.port_variable(def, object)
            }
            (Space::TaskPayload, ..) if self.program.interface.payload.is_none() => {
                let payload = self.memory.add(object, Home::Workgroup, size)?;
                Ok(*self.program.interface.payload.insert(payload))
            }
            (Space::Input, ..) | (_, Some(_), _) => self.input(def, object),
            _ if matches!(def.linkage, Linkage::Import(_)) => {
                refuse("an import that is not linked")
            }
            (Space::PushConstant, ..) => Ok(self.push),
            (Space::Uniform | Space::Storage | Space::Resource, _, Some(binding)) => {
                let set = def.qualifiers.set.unwrap_or(0);
                let is_array =
                    is_descriptor_array(&self.module.types, self.module.type_of(def.pointer()));
                if def.space() != Space::Resource && !is_array {
                    return self.memory.descriptor(set, binding, 0);
                }
                object.role = Role::Binding { set, binding };
                self.memory.add(object, Home::Device, 0)
            }
            (Space::Uniform | Space::Storage | Space::Resource, ..) => {
                refuse("which has no binding")
            }
            (Space::Workgroup, ..) if self.is_workgroup_block(def) => {
                let blocks = self.workgroup_blocks(&object)?;
                self.memory.add_alias(object, blocks, size)
            }
            (Space::Workgroup, ..) => self.memory.add(object, Home::Workgroup, size),
            (Space::Private | Space::Function | Space::Output, ..) => {
                self.memory.add(object, Home::Invocation, size)
            }
            (Space::Global | Space::Constant, ..) => self.memory.add(object, Home::Device, size),
            (space, ..) => refuse(&format!("a variable in the {space} space")),
        }
    }

    fn is_workgroup_block(&self, def: &VariableDef) -> bool {
        def.space() == Space::Workgroup && def.ty().is_some_and(|ty| self.module.types.is_block(ty))
    }

    /// The memory of the largest block, which the others alias.
    fn workgroup_blocks(&mut self, object: &Object) -> Result<Pointer> {
        if let Some(blocks) = self.blocks {
            return Ok(blocks);
        }
        let blocks = self.module.variables().filter(|(_, def)| self.is_workgroup_block(def));
        let size = blocks.filter_map(|(_, def)| Some(self.module.types.size(def.ty()?))).max();
        let blocks = self.memory.add(object.clone(), Home::Workgroup, size.unwrap_or(0))?;
        Ok(*self.blocks.insert(blocks))
    }

    fn input(&mut self, def: &VariableDef, object: Object) -> Result<Pointer> {
        let (types, ty) = (&self.module.types, def.ty().unwrap_or(Type::BOOL));
        let members = types
            .members(ty)
            .iter()
            .map(|member| (member.qualifiers.builtin, member.ty, member.offset()));
        let mut parts: Vec<_> = members.collect();
        if parts.is_empty() {
            parts.push((def.qualifiers.builtin, ty, 0));
        }
        let name = object.name.clone();
        let pointer = self.memory.add(object, Home::Invocation, types.size(ty))?;
        for (builtin, ty, offset) in parts {
            let Some(builtin) = builtin.filter(|_| ty.is_int()) else {
                return Err(Error::unsupported(format_args!(
                    "{name}, an input that no dispatch supplies"
                )));
            };
            exec::check_builtin(builtin)?;
            self.program.builtins.push((
                builtin,
                pointer.advance(offset.into()),
                self.program.shape(ty),
            ));
        }
        Ok(pointer)
    }

    /// An initializer may point to more variables, which join the list.
    pub(super) fn initialize_variables(&mut self) -> Result {
        let mut budget = self.options.max_steps;
        while let Some((variable, pointer)) = self.uninitialized.pop() {
            let def = self.module.variable(variable);
            if let (Some(ty), Some(initializer)) = (def.ty(), def.initializer) {
                match self.program.interface.variables.get(&pointer.object()).map(|it| it.space) {
                    Some(Space::Output) => self.initialize_output(pointer, ty, initializer)?,
                    Some(_) => {}
                    None => self.initialize(pointer, ty, initializer, &mut budget)?,
                }
            }
        }
        Ok(())
    }

    fn initialize(&mut self, at: Pointer, ty: Type, value: Value, budget: &mut u64) -> Result {
        // Empty or overlapping elements take no memory, so the memory limit does not bound them.
        *budget = budget.checked_sub(1).ok_or_else(|| exec::step_limit(self.options.max_steps))?;
        let (types, constant) = (&self.module.types, self.module.as_constant(value));
        if matches!(constant, Some(Constant::Zero | Constant::Undef)) {
            return Ok(());
        }
        if !types.is_aggregate(ty) {
            return self.initialize_leaf(at, ty, value);
        }
        for (child, ty, offset) in children(self.module, value, ty) {
            self.initialize(at.advance(offset as i64), ty, child, budget)?;
        }
        Ok(())
    }

    fn initialize_leaf(&mut self, at: Pointer, ty: Type, value: Value) -> Result {
        let (shape, words) = (self.program.shape(ty), self.components(value)?);
        self.memory.locate(at, shape.span(), 0)?;
        for (index, &word) in words.iter().cycle().take(shape.count as usize).enumerate() {
            let bits = self.memory.stored_bits(word, shape);
            let start = at.offset() as usize + index * shape.stride as usize;
            write_bits(&mut self.memory.initial_bytes(at)[start..], shape.bytes, bits);
        }
        Ok(())
    }
}

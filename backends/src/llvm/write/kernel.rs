//! The start of a kernel: its arguments, its variables and its built-ins.

use spv2ir_ir::{
    BuiltIn, Class, Function, InstRef, Linkage, Param, Space, Type, Variable, VariableDef,
};
use spv2ir_passes::rewrite::query::align_after;

use super::{Context, Writer, refuse};
use crate::inspect::reached;
use crate::llvm::abi::RANGE_DIMENSIONS;
use crate::llvm::syntax::{Ty, Val, emit};
use crate::llvm::{Argument, ArgumentKind, Result, unsupported};

impl Writer<'_> {
    pub(super) fn kernel(&mut self, entry: Function) -> Result {
        let (module, usage) = (self.module, self.usage);
        let variables = usage.variables().iter().map(|&(it, _)| (it, module.variable(it)));
        let shared_align = (variables.clone().filter(|(_, def)| def.space() == Space::Workgroup))
            .map(|(_, def)| self.align_of(def))
            .max();
        let privates: Vec<_> = variables.filter(|(_, def)| def.space() == Space::Private).collect();
        let has = |kind, ty| self.kernel.arguments.iter().any(|it| it.kind == kind).then_some(ty);
        let blank = |ty: Ty| ty.word("poison");
        self.context = Context {
            descriptors: has(ArgumentKind::Descriptors, self.pointer(Space::Constant)).map(blank),
            push_constants: has(ArgumentKind::PushConstants, self.pointer(Space::PushConstant))
                .map(blank),
            range: has(ArgumentKind::Range, self.pointer(Space::PushConstant)).map(blank),
            shared: shared_align.map(|_| blank(self.pointer(Space::Workgroup))),
            privates: privates.iter().map(|&(variable, _)| (variable, blank(Ty::FLAT))).collect(),
        };
        for &function in usage.functions().iter().filter(|&&function| function != entry) {
            self.callee(function)?;
        }

        self.code.registers = 0;
        let (head, arguments) = self.machine.kernel(self.code, self.kernel, self.uses_lanes());
        self.context.shared =
            shared_align.map(|align| self.machine.shared(self.code, self.kernel, align));
        for (position, &(_, def)) in privates.iter().enumerate() {
            let memory = self.allocate(def.ty().unwrap_or(Type::I32), self.align_of(def))?;
            self.context.privates[position].1 = self.code.cast("addrspacecast", memory, Ty::FLAT);
        }
        let (mut params, mut declared) = (Vec::new(), module.function(entry).params.iter());
        for (argument, value) in self.kernel.arguments.iter().zip(arguments) {
            match (argument.kind, declared.next()) {
                (_, Some(param)) => self.receive(param, argument, value, &mut params)?,
                (ArgumentKind::Descriptors, None) => self.context.descriptors = Some(value),
                (ArgumentKind::Range, None) => self.context.range = Some(value),
                (_, None) => self.context.push_constants = Some(value),
            }
        }
        let comment = self.kernel.to_string().replace('\n', "\n; ");
        self.body(entry, &format!("; {comment}\n{head}"), params)
    }

    /// Whether the code depends on the size of a subgroup.
    fn uses_lanes(&self) -> bool {
        reached(self.module, self.usage).any(|inst| {
            matches!(inst.info().class, Class::Group | Class::Matrix)
                || inst.builtin() == Some(BuiltIn::SubgroupLocalInvocationId)
        })
    }

    pub(super) fn align_of(&self, def: &VariableDef) -> u32 {
        let natural = def.ty().map_or(1, |ty| self.module.types.align(ty));
        natural.max(def.qualifiers.align.unwrap_or(1))
    }

    /// Turns an argument into the split parameters that it stands for.
    fn receive(
        &mut self,
        param: &Param,
        argument: &Argument,
        value: Val,
        params: &mut Vec<Val>,
    ) -> Result {
        let types = &self.module.types;
        match argument.kind {
            ArgumentKind::Address => {
                let ty = self.ty(param.ty)?;
                params.push(self.code.cast("addrspacecast", value, ty));
            }
            ArgumentKind::Handle => params.push(value),
            ArgumentKind::SharedOffset => {
                let shared = self.machine.dynamic_shared(self.code, self.kernel);
                params.push(self.code.offset(shared, value));
            }
            _ if param.ty.is_pointer() || types.split_count(param.ty).is_none() => {
                let ty = types.pointee(param.ty).unwrap_or(param.ty);
                let copy = self.allocate(ty, argument.align)?;
                self.copy_object(copy, value, ty, argument.align);
                params.push(copy);
            }
            _ => {
                let mut leaves = Vec::new();
                types.for_each_leaf(param.ty, 0, &mut |leaf, offset| leaves.push((leaf, offset)));
                for (leaf, offset) in leaves {
                    let pointer = self.code.offset(value, Ty::I64.constant(offset));
                    let align = align_after(argument.align, offset);
                    params.push(self.read_leaf(leaf, pointer, align)?);
                }
            }
        }
        Ok(())
    }

    fn read_leaf(&mut self, leaf: Type, pointer: Val, align: u32) -> Result<Val> {
        let ty = self.ty(leaf)?;
        let stored =
            if leaf.is_bool() { Ty::Number(Type::I32.with_count(leaf.count())) } else { ty };
        let value = self.load(stored, pointer, "", &format!(", align {align}"));
        Ok(if leaf.is_bool() {
            emit!(self.code, ty, "icmp ne {value}, zeroinitializer")
        } else {
            value
        })
    }

    /// The pointer to a variable.
    pub(super) fn variable(&mut self, variable: Variable) -> Result<Val> {
        let def = self.module.variable(variable);
        if let Linkage::Import(symbol) = def.linkage {
            let symbol = self.module.text(symbol);
            return unsupported(format_args!("the variable {symbol:?}, which nothing defines"));
        }
        let private = self.context.privates.binary_search_by_key(&variable, |&(it, _)| it);
        let offset = self.usage.memory().offset(def.pointer());
        let found = match (def.space(), private) {
            (Space::Private, Ok(position)) => Some(self.context.privates[position].1),
            _ if def.qualifiers.builtin.is_some() => None,
            (Space::Constant | Space::Global, _) => Some(self.constant_data(def)?),
            (Space::PushConstant, _) => self.context.push_constants,
            (Space::Workgroup, _) => (self.context.shared.zip(offset))
                .map(|(shared, offset)| self.code.offset(shared, Ty::I32.constant(offset))),
            _ => None,
        };
        let (space, name) = (def.space(), self.module.text(def.name));
        found.map_or_else(|| unsupported(format_args!("the {space} variable {name:?}")), Ok)
    }

    fn read_range(&mut self, ty: Ty, offset: u32) -> Option<Val> {
        self.context.range.map(|range| self.code.load_invariant(ty, range, offset))
    }

    pub(super) fn system_value(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let Some(builtin) = inst.builtin() else { return refuse(inst) };
        let ty = self.module.type_of(inst.result());
        let mut components = Vec::new();
        for axis in 0..ty.count() {
            let size = self.info.workgroup_size.and_then(|size| size.get(axis as usize).copied());
            let component = match (builtin, size) {
                _ if !ty.is_int() => None,
                _ if axis > 2 => Some(Ty::I32.constant(0)),
                (BuiltIn::GlobalOffset, _) => self.read_range(Ty::I64, 8 * axis),
                (BuiltIn::WorkDim, _) => self.read_range(Ty::I32, RANGE_DIMENSIONS),
                (BuiltIn::WorkgroupSize, Some(size)) => Some(Ty::I32.constant(size.into())),
                (BuiltIn::LocalInvocationId, Some(1)) => Some(Ty::I32.constant(0)),
                _ => self.machine.id(self.code, builtin, axis),
            };
            let Some(component) = component else {
                return unsupported(format_args!("the built-in `{builtin}`"));
            };
            components.push(self.code.resize("zext", component, Ty::Number(ty.with_count(1))));
        }
        Ok(self.vector(Ty::Number(ty), &components))
    }
}

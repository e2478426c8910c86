//! Entry points, and which of the module's variables belong to each.

use hashbrown::HashSet;
use spv2ir_ir::{self as ir, Modes, Space, Stage, Variable, VariableDef};
use spv2ir_passes::analysis::Usage;

#[cfg(feature = "serde")]
use super::json;
use super::members::MemberUses;
use super::{
    Argument, Descriptor, DescriptorKind, Error, InterfaceVariable, RECORD_COST, Reflector, Type,
};

stored! {
    /// What a pipeline needs to know about an entry point.
    pub struct EntryPoint {
        /// The name by which an application picks it.
        pub name: String,
        /// Its stage.
        #[cfg_attr(feature = "serde", serde(with = "json::word"))]
        pub stage: Stage,
        /// Whether it is a kernel that must run once before any other kernel of the module.
        #[cfg_attr(feature = "serde", serde(default))]
        pub initializer: bool,
        /// Whether it is a kernel that must run once after every other kernel of the module.
        #[cfg_attr(feature = "serde", serde(default))]
        pub finalizer: bool,
        /// The size of a workgroup. A kernel may leave it to the launch.
        pub workgroup_size: Option<[u32; 3]>,
        /// For each axis, the ids of the open specialization constants that it depends on. It is
        /// empty when no axis is open.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub workgroup_size_constants: Vec<Vec<u32>>,
        /// The bytes of workgroup memory that it uses, without a kernel's local arguments.
        pub workgroup_memory: u64,
        /// The ids of the open specialization constants that those bytes depend on.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub workgroup_memory_constants: Vec<u32>,
        /// Its inputs: those with locations in their order, then the built-ins.
        pub inputs: Vec<InterfaceVariable>,
        /// Its outputs, in the same order.
        pub outputs: Vec<InterfaceVariable>,
        /// Its descriptors, sorted by set and binding.
        pub descriptors: Vec<Descriptor>,
        /// Its push constants. It uses one block at most.
        pub push_constants: Vec<Block>,
        /// The rest of what it shares with the application or with other stages: payloads, hit
        /// attributes, the shader record, tile images and OpenGL's loose uniforms.
        pub other_variables: Vec<Block>,
        /// The arguments of a kernel.
        pub arguments: Vec<Argument>,
        /// The formats of its `printf` and debug `printf` calls, each once.
        pub printf_formats: Vec<String>,
    }

    /// A variable that is neither a descriptor nor a stage's input or output.
    pub struct Block {
        /// Its source name, which may be empty.
        pub name: String,
        /// Its address space.
        #[cfg_attr(feature = "serde", serde(with = "json::word"))]
        pub space: Space,
        /// Its location.
        pub location: Option<u32>,
        /// The lowest offset of its members, where a push constant range starts.
        pub offset: u32,
        /// The bytes from offset 0 to its end.
        pub size: u64,
        /// The ids of the open specialization constants that its size depends on.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub size_constants: Vec<u32>,
        /// Whether the entry point's code names it.
        pub used: bool,
        /// The members that the code uses, each as the positions that lead to it through nested
        /// structs. Arrays on the way add nothing to a path.
        #[cfg_attr(feature = "serde", serde(default))]
        pub used_members: Vec<Vec<u32>>,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }
}

impl Reflector<'_> {
    pub(super) fn entry_points(&mut self) -> Result<Vec<EntryPoint>, Error> {
        let (module, mut usages) = (self.module, Vec::new());
        for usage in Usage::of_each(module) {
            self.spend(usage.steps() + RECORD_COST * usage.variables().len())?;
            usages.push(usage);
        }
        let entries = || module.entry_points.iter().zip(&usages);
        // Before SPIR-V 1.4 an entry point does not list its resources, so one that no entry point
        // lists or uses could be meant for any of them.
        let claimed: HashSet<Variable> = entries().flat_map(|(it, usage)| own(it, usage)).collect();
        let described = module.variables().filter(|(_, def)| is_descriptor_or_block(def));
        let all = described.map(|(variable, _)| variable);
        let unclaimed: Vec<Variable> = all.filter(|it| !claimed.contains(it)).collect();
        entries().map(|(entry, usage)| self.entry_point(entry, usage, &unclaimed)).collect()
    }

    fn entry_point(
        &mut self,
        entry: &ir::EntryPoint,
        usage: &Usage,
        unclaimed: &[Variable],
    ) -> Result<EntryPoint, Error> {
        let mut variables: Vec<Variable> = own(entry, usage).collect();
        variables.extend(unclaimed);
        variables.sort_unstable();
        variables.dedup();
        let (mut descriptors, mut push_constants, mut other_variables) = (vec![], vec![], vec![]);
        let member_uses = MemberUses::of(self.module, usage);
        for variable in variables {
            let (def, uses) = (self.module.variable(variable), usage.uses(variable));
            if !is_descriptor_or_block(def) {
                continue;
            }
            let members = uses.map(|_| self.used_members(&member_uses, variable)).transpose()?;
            match (DescriptorKind::of(&self.module.types, def), def.space()) {
                (Some(kind), _) => descriptors.push(self.descriptor(
                    variable,
                    kind,
                    uses,
                    members.unwrap_or_default(),
                )?),
                (_, Space::PushConstant) => push_constants.push(self.block(def, members)?),
                _ => other_variables.push(self.block(def, members)?),
            }
        }
        descriptors.sort_by_key(|descriptor| (descriptor.set, descriptor.binding));
        Ok(EntryPoint {
            name: self.name(entry.name)?,
            stage: entry.stage,
            initializer: entry.info.modes.contains(Modes::INITIALIZER),
            finalizer: entry.info.modes.contains(Modes::FINALIZER),
            workgroup_size: self.module.default_workgroup_size(entry),
            workgroup_size_constants: self
                .constants_of_each(entry.open_workgroup_size.into_iter().flatten().map(Some))?,
            workgroup_memory_constants: self.workgroup_memory_constants(usage)?,
            workgroup_memory: usage.memory().shared_size(),
            inputs: self.interface(entry, usage, Space::Input)?,
            outputs: self.interface(entry, usage, Space::Output)?,
            descriptors,
            push_constants,
            other_variables,
            arguments: self.arguments(entry.function)?,
            printf_formats: self.printf_formats(usage)?,
        })
    }

    /// `used` has the members that are used, if the code names the variable.
    fn block(
        &mut self,
        variable: &VariableDef,
        used: Option<Vec<Vec<u32>>>,
    ) -> Result<Block, Error> {
        let types = &self.module.types;
        let members = variable.ty().map_or(&[][..], |ty| types.members(ty));
        self.spend(members.len())?;
        Ok(Block {
            name: self.name(variable.name)?,
            space: variable.space(),
            location: variable.qualifiers.location,
            offset: members.iter().map(ir::Member::offset).min().unwrap_or(0),
            size: variable.ty().map_or(0, |ty| types.size(ty)),
            size_constants: self.size_constants(variable.ty())?,
            used: used.is_some(),
            used_members: used.unwrap_or_default(),
            ty: self.type_without_strides(variable.ty())?,
        })
    }
}

fn is_descriptor_or_block(variable: &VariableDef) -> bool {
    use Space::*;
    !matches!(variable.space(), Input | Output | Private | Workgroup | Global | Constant)
}

/// The variables that an entry point lists or uses.
fn own(entry: &ir::EntryPoint, usage: &Usage) -> impl Iterator<Item = Variable> {
    entry.interface.iter().copied().chain(usage.variables().iter().map(|&(variable, _)| variable))
}

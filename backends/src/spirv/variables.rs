//! Module variables, and the capabilities that their declaration and their use need.

use hashbrown::HashSet;
use spirv::{Capability, Op as Spv};
use spv2ir_ir::{
    Annotated, BuiltIn, Constant, Module, Op, Space, Stage, Type, TypeKind, Variable, VariableDef,
};

use super::Writer;
use super::needs::Needs;
use crate::reflect::DescriptorKind;

pub(super) fn has_workgroup_blocks(module: &Module) -> bool {
    module.variables().any(|(_, def)| {
        def.space() == Space::Workgroup
            && def.ty().is_some_and(|ty| module.types.is_block(module.types.innermost(ty)))
    })
}

pub(super) fn has_one_buffer(module: &Module) -> bool {
    let mut buffers = module.variables().filter(|(_, def)| def.space() == Space::Storage);
    let first = buffers.next().and_then(|(_, def)| def.ty());
    first.is_some_and(|ty| ty == module.types.innermost(ty)) && buffers.next().is_none()
}

/// The blocks of storage buffers, if the output does without the `StorageBuffer` class. It can when
/// no block is also another kind, and when pointers into them are only indexed and accessed.
pub(super) fn buffer_blocks(module: &Module, needs: &Needs) -> Option<HashSet<Type>> {
    let extensions = ["SPV_KHR_storage_buffer_storage_class", "SPV_KHR_variable_pointers"];
    if !needs.is_before(3) || extensions.iter().any(|name| needs.is_extension_granted(name)) {
        return None;
    }
    let blocks_in = |space| {
        let variables = module.variables().filter(move |(_, def)| def.space() == space);
        variables.filter_map(|(_, def)| def.ty()).map(|ty| module.types.innermost(ty))
    };
    let blocks: HashSet<_> = blocks_in(Space::Storage).collect();
    let mut others = [Space::Uniform, Space::PushConstant].into_iter().flat_map(blocks_in);
    let is_buffer = |ty: Type| ty.points_into(Space::Storage);
    let mut params = module.functions().flat_map(|(_, def)| &def.params);
    let mut makers =
        module.insts().filter(|it| !matches!(it.op(), Op::Member | Op::Index | Op::Escape));
    let needs_class = others.any(|ty| blocks.contains(&ty))
        || params.any(|param| is_buffer(param.ty))
        || makers.any(|inst| inst.results().iter().any(|&it| is_buffer(module.type_of(it))));
    (!needs_class).then_some(blocks)
}

impl Writer<'_> {
    pub(super) fn variables(&mut self) {
        if self.workgroup_blocks {
            self.needs.capability(Capability::WorkgroupMemoryExplicitLayoutKHR);
        }
        // A counter must be declared before the buffer that names it.
        let mut variables: Vec<_> = self.module.variables().collect();
        variables.sort_by_key(|&(variable, _)| self.module.counter_of(variable).is_some());
        variables.iter().for_each(|(_, def)| self.variable(def));
        for (variable, def) in variables {
            let id = self.values.id(def.pointer()).unwrap_or(0);
            self.annotate(id, Annotated::Variable(variable));
        }
        for entry in &self.module.entry_points {
            for &variable in &entry.interface {
                self.need_layers(entry.stage, self.module.variable(variable));
            }
        }
    }

    fn variable(&mut self, def: &VariableDef) {
        let (module, space) = (self.module, def.space());
        let (ty, class) = (self.pointer_type(space, def.ty(), None), self.storage_class(space));
        let given = def.initializer.filter(|&v| module.as_constant(v) != Some(Constant::Undef));
        match space {
            Space::Function | Space::Global => {
                self.refuse(format_args!("a module variable in {space} memory"));
            }
            Space::Input if given.is_some() => {
                self.refuse("an input with an initializer");
            }
            _ => {}
        }
        let held = def.ty().filter(|&ty| {
            matches!(module.types.innermost(ty).space(), Some(Space::Storage | Space::Workgroup))
        });
        held.into_iter().for_each(|ty| self.need_variable_pointers(ty));
        let form = self.form(space);
        let initializer = given.zip(def.ty()).map(|(value, ty)| {
            // Vulkan takes only a null constant here, even for a scalar.
            let is_zero = module.as_bits(value).is_some_and(|bits| bits.iter().all(|&it| it == 0));
            if space == Space::Workgroup && is_zero {
                let ty = self.computed_type(ty);
                return self.declare_constant(Spv::ConstantNull, ty, &[]);
            }
            self.constant(value, ty, form)
        });
        let id = self.fresh();
        let op = if def.ty().is_some() { Spv::Variable } else { Spv::UntypedVariableKHR };
        self.out.globals.push_parts(op, &[&[ty, id, class], initializer.as_slice()]);
        self.define_variable(def.pointer(), id);

        self.name(id, None, def.name);
        self.qualify_declaration(id, Some(space), def.ty(), def.qualifiers);
        self.linkage(id, def.linkage);
        let kind = def.ty().map(|ty| module.types.kind(ty));
        if matches!(kind, Some(TypeKind::Array(array)) if array.length.is_none()) {
            self.needs.unless_omitted(Capability::RuntimeDescriptorArray);
        }
    }

    /// Choosing a layer or a viewport before the geometry stage is a capability of its own.
    fn need_layers(&mut self, stage: Stage, def: &VariableDef) {
        let types = &self.module.types;
        let members = def.ty().map_or(&[][..], |ty| types.members(types.innermost(ty)));
        let mut all = members.iter().map(|member| &member.qualifiers).chain([&def.qualifiers]);
        if matches!(stage, Stage::Vertex | Stage::TessEval)
            && all.any(|q| matches!(q.builtin, Some(BuiltIn::Layer | BuiltIn::ViewportIndex)))
        {
            self.needs.unless_omitted(Capability::ShaderViewportIndexLayerEXT);
        }
    }

    /// Needs what an access to a built-in in `variable` needs, beyond its declaration.
    pub(super) fn need_builtin_access(&mut self, builtin: Option<BuiltIn>, variable: Variable) {
        match builtin {
            Some(BuiltIn::ClipDistance) => self.needs.unless_omitted(Capability::ClipDistance),
            Some(BuiltIn::CullDistance) => self.needs.unless_omitted(Capability::CullDistance),
            Some(BuiltIn::PointSize) => {
                let entries = self.module.entry_points.iter();
                for entry in entries.filter(|entry| entry.interface.contains(&variable)) {
                    self.needs.unless_omitted(match entry.stage {
                        Stage::Geometry => Capability::GeometryPointSize,
                        Stage::TessControl | Stage::TessEval => Capability::TessellationPointSize,
                        _ => Capability::Shader,
                    });
                }
            }
            _ => {}
        }
    }

    /// Needs what picking one of `variable`'s descriptors at run time needs.
    pub(super) fn need_descriptor_indexing(&mut self, variable: Variable, non_uniform: bool) {
        use {Capability::*, DescriptorKind as Kind};
        let def = self.module.variable(variable);
        let kind = def.ty().and(Kind::of_content(&self.module.types, def));
        let [dynamic, divergent] = match kind {
            Some(Kind::UniformBuffer) => {
                [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing]
            }
            Some(Kind::StorageBuffer) => {
                [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing]
            }
            Some(Kind::InputAttachment) => {
                [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
            }
            Some(Kind::UniformTexelBuffer) => {
                [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
            }
            Some(Kind::StorageTexelBuffer) => {
                [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
            }
            Some(Kind::StorageImage) => {
                [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing]
            }
            Some(Kind::AccelerationStructure | Kind::AtomicCounter | Kind::Heap) | None => return,
            Some(_) => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
        };
        self.needs.unless_omitted(if non_uniform { divergent } else { dynamic });
    }
}

//! Descriptor bindings, and what each allows.

use spv2ir_ir::{self as ir, Dim, ImageFlags, QualifierFlags, Space, TypeKind, VariableDef};
use spv2ir_passes::analysis::Uses;

#[cfg(feature = "serde")]
use super::json;
use super::{Error, Reflector, Type};

stored! {
    /// A variable that the application binds.
    pub struct Descriptor {
        /// Its source name, which may be empty. A block's type has a name too.
        pub name: String,
        /// Its set. OpenGL has none, and nor does a heap.
        pub set: Option<u32>,
        /// Its binding in the set.
        pub binding: Option<u32>,
        /// What is bound there.
        pub kind: DescriptorKind,
        /// The number of descriptors, unless it is known only at run time.
        pub count: Option<u32>,
        /// The index of an input attachment.
        pub attachment: Option<u32>,
        /// The offset of an atomic counter in its buffer.
        pub offset: Option<u32>,
        /// The size in bytes of a buffer's block, in which a runtime array counts as empty.
        pub size: Option<u64>,
        /// The ids of the open specialization constants that this size depends on.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub size_constants: Vec<u32>,
        /// What its declaration allows.
        pub access: Access,
        /// Whether the entry point's code names it.
        pub used: bool,
        /// What that code does with it.
        #[cfg_attr(feature = "serde", serde(with = "json::flags"))]
        pub uses: Uses,
        /// The members that the code uses, each as the positions that lead to it through nested
        /// structs. Arrays on the way add nothing to a path.
        #[cfg_attr(feature = "serde", serde(default))]
        pub used_members: Vec<Vec<u32>>,
        /// Its type in HLSL, such as `rwstructuredbuffer:<float>`.
        #[cfg_attr(feature = "serde", serde(default))]
        pub user_type: Option<String>,
        /// The buffer that holds its counter, in HLSL.
        #[cfg_attr(feature = "serde", serde(default))]
        pub counter: Option<Counter>,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }

    /// Where the counter of an HLSL buffer is bound. It is a descriptor too.
    pub struct Counter {
        /// Its source name, which may be empty.
        pub name: String,
        /// Its set.
        pub set: Option<u32>,
        /// Its binding in the set.
        pub binding: Option<u32>,
    }

    /// A kind of descriptor. All but atomic counters and heaps are named after Vulkan's descriptor types.
    #[derive(Copy, Eq, Hash)]
    pub enum DescriptorKind {
        /// A sampler.
        Sampler,
        /// An image together with a sampler.
        CombinedImageSampler,
        /// An image for sampling.
        SampledImage,
        /// An image for loads, stores and atomics.
        StorageImage,
        /// A buffer of texels for fetching.
        UniformTexelBuffer,
        /// A buffer of texels for loads, stores and atomics.
        StorageTexelBuffer,
        /// A uniform buffer.
        UniformBuffer,
        /// A storage buffer.
        StorageBuffer,
        /// An attachment that a fragment shader reads.
        InputAttachment,
        /// An acceleration structure.
        AccelerationStructure,
        /// One of OpenGL's atomic counters.
        AtomicCounter,
        /// A heap of descriptors.
        Heap,
        /// An image that holds the weights of a filter.
        SampleWeightImage,
        /// An image for block matching.
        BlockMatchImage,
    }

    /// What code may do with some memory.
    #[derive(Copy, Eq, Hash)]
    pub enum Access {
        /// Only ask for its size.
        None,
        /// Read it.
        Read,
        /// Write it.
        Write,
        /// Both.
        ReadWrite,
    }
}

impl Access {
    pub(super) fn new(read: bool, write: bool) -> Self {
        match (read, write) {
            (false, false) => Self::None,
            (true, false) => Self::Read,
            (false, true) => Self::Write,
            (true, true) => Self::ReadWrite,
        }
    }

    pub(super) fn allowed_by(declared: ir::Access) -> Self {
        let lacks = |qualifier| !declared.contains(qualifier);
        Self::new(lacks(ir::Access::WRITE_ONLY), lacks(ir::Access::READ_ONLY))
    }
}

impl DescriptorKind {
    /// The kind of a variable, if it is a descriptor.
    pub(super) fn of(types: &ir::Types, variable: &VariableDef) -> Option<Self> {
        let is_heap = variable.space() == Space::Resource && variable.qualifiers.builtin.is_some();
        if is_heap { Some(Self::Heap) } else { Self::of_content(types, variable) }
    }

    /// The kind that a variable's space and type make it.
    pub(crate) fn of_content(types: &ir::Types, variable: &VariableDef) -> Option<Self> {
        let base = variable.ty().map(|ty| types.kind(types.innermost(ty)));
        let has = |flag| variable.qualifiers.flags.contains(flag);
        Some(match (variable.space(), base) {
            (Space::Uniform, _) => Self::UniformBuffer,
            (Space::Storage, _) => Self::StorageBuffer,
            (Space::AtomicCounter, _) => Self::AtomicCounter,

            (Space::Resource, None) => Self::Heap,
            (Space::Resource, Some(TypeKind::Sampler)) => Self::Sampler,
            (Space::Resource, Some(TypeKind::AccelerationStructure)) => Self::AccelerationStructure,
            (Space::Resource, Some(TypeKind::SampledImage(image))) => match image.dim {
                Dim::Buffer => Self::UniformTexelBuffer,
                _ => Self::CombinedImageSampler,
            },
            (Space::Resource, Some(TypeKind::Image(image))) => {
                match (image.dim, image.flags.contains(ImageFlags::STORAGE)) {
                    (Dim::Subpass, _) => Self::InputAttachment,
                    (Dim::Buffer, true) => Self::StorageTexelBuffer,
                    (Dim::Buffer, false) => Self::UniformTexelBuffer,
                    (_, true) => Self::StorageImage,
                    _ if has(QualifierFlags::WEIGHT_TEXTURE) => Self::SampleWeightImage,
                    _ if has(QualifierFlags::BLOCK_MATCH_TEXTURE) => Self::BlockMatchImage,
                    (_, false) => Self::SampledImage,
                }
            }
            _ => return None,
        })
    }

    fn is_writable(self) -> bool {
        use DescriptorKind::*;
        matches!(self, StorageImage | StorageTexelBuffer | StorageBuffer | AtomicCounter | Heap)
    }
}

impl Reflector<'_> {
    pub(super) fn descriptor(
        &mut self,
        id: ir::Variable,
        kind: DescriptorKind,
        uses: Option<Uses>,
        used_members: Vec<Vec<u32>>,
    ) -> Result<Descriptor, Error> {
        let (module, variable) = (self.module, self.module.variable(id));
        let user_type = module.annotation(ir::Annotated::Variable(id)).map(|it| it.user_type);
        let (types, qualifiers) = (&self.module.types, variable.qualifiers);
        let base = variable.ty().map(|ty| types.innermost(ty));
        let members = base.map_or(&[][..], |base| types.members(base));
        self.spend(members.len())?;
        // GLSL puts a buffer's qualifiers on each of its members.
        let shared = members.iter().map(|it| it.qualifiers.access).reduce(|a, b| a & b);
        let declared = qualifiers.access | shared.unwrap_or_default();
        let ty = self.type_without_strides(variable.ty())?;
        let count =
            ty.array.iter().try_fold(1, |count: u32, it| Some(count.saturating_mul(it.length?)));
        let is_buffer = matches!(variable.space(), Space::Uniform | Space::Storage);
        Ok(Descriptor {
            name: self.name(variable.name)?,
            set: qualifiers.set,
            binding: qualifiers.binding,
            kind,
            count: count.filter(|_| kind != DescriptorKind::Heap),
            attachment: qualifiers.attachment,
            offset: qualifiers.offset,
            size: base.filter(|_| is_buffer).map(|block| types.size(block)),
            size_constants: self.size_constants(base)?,
            access: if kind.is_writable() { Access::allowed_by(declared) } else { Access::Read },
            used: uses.is_some(),
            uses: uses.unwrap_or_default(),
            used_members,
            user_type: user_type.filter(|it| !it.is_empty()).map(|it| self.name(it)).transpose()?,
            counter: module
                .counter_of(id)
                .map(|it| self.counter(module.variable(it)))
                .transpose()?,
            ty,
        })
    }

    fn counter(&mut self, variable: &VariableDef) -> Result<Counter, Error> {
        let ir::Qualifiers { set, binding, .. } = variable.qualifiers;
        Ok(Counter { name: self.name(variable.name)?, set, binding })
    }
}

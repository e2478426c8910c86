//! What to make and bind for one entry point, worked out from its interface.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, DescriptorType};
use spv2ir_ir::{
    Dim, EntryPoint, Image, ImageFlags, Module, Space, Stage, Type, TypeKind, VariableDef,
};
use spv2ir_passes::analysis::Uses;

use crate::blocks::{Block, Cell};
use crate::image::{Shape, TARGET_SIZE, Texel};
use crate::stages::{Graphics, Subject};

/// The elements of a runtime array in a buffer.
const RUNTIME_LENGTH: u64 = 1024;
/// The descriptors of a runtime array.
const RUNTIME_DESCRIPTORS: u32 = 8;
const MAX_DESCRIPTORS: u32 = 256;
const MAX_BLOCK_SIZE: u64 = 16 << 20;

/// The workgroups of a dispatch. More rows would make each one-dimensional shader race with itself.
pub const GROUPS: [u32; 3] = [2, 1, 1];
/// Not 0, so that an instance index counts.
pub const FIRST_INSTANCE: u32 = 1;

/// What runs the two programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    #[default]
    Device,
    /// The device runs one, and the interpreter the other.
    Mixed,
    Interpreter,
}

impl Sides {
    /// The width and the height of render targets. In the smaller, a triangle fits a subgroup.
    pub fn target_size(self) -> u32 {
        if self == Self::Interpreter { 6 } else { TARGET_SIZE }
    }
}

/// A sampler's state. Samplers differ by their place, so that taking the wrong one shows.
#[derive(Clone, Copy)]
pub struct Sampler {
    /// It filters within and between levels.
    pub is_linear: bool,
    /// It mirrors the image as it repeats it.
    pub mirrors: bool,
    pub bias: f32,
    /// It tests that a reference is less than the depth.
    pub compares: bool,
}

/// What one descriptor refers to. A number is that of a block.
#[derive(Clone, Copy, Debug)]
pub enum Resource {
    Buffer(usize),
    TexelBuffer(usize, Texel),
    Image(usize),
    Sampler,
}

impl Resource {
    pub fn block(self) -> Option<usize> {
        match self {
            Self::Buffer(block) | Self::TexelBuffer(block, _) | Self::Image(block) => Some(block),
            Self::Sampler => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub kind: DescriptorType,
    pub elements: Vec<Resource>,
    /// Its sampler compares with a depth reference.
    pub compares: bool,
}

#[derive(Default)]
pub struct Plan {
    pub sides: Sides,
    pub entry_name: String,
    pub blocks: Vec<Block>,
    /// The images, by the block that holds their texels.
    pub images: BTreeMap<usize, Shape>,
    /// By set and binding.
    pub bindings: BTreeMap<(u32, u32), Binding>,
    pub push_constants: Option<usize>,
    /// The block of each input attachment, by its index.
    pub input_attachments: BTreeMap<u32, usize>,
    /// What a mesh shader is given, or the layout of what a task shader gives.
    pub payload: Option<usize>,
    /// None for a compute, task or mesh shader.
    pub graphics: Option<Graphics>,
    /// The block that pointers to a type point to.
    pointees: HashMap<Option<Type>, usize>,
}

impl Plan {
    /// The plan for an entry point of `module`, which is the translation of `original`.
    ///
    /// # Errors
    /// The reason why it cannot be run.
    pub fn new(
        module: &Module,
        entry: &EntryPoint,
        original: &[u32],
        sides: Sides,
    ) -> Result<Self> {
        use Stage::*;
        let is_drawn = matches!(entry.stage, Vertex | TessControl | TessEval | Geometry | Fragment);
        let is_grid = entry.stage == Compute
            || matches!(entry.stage, Task | Mesh) && sides == Sides::Interpreter;
        ensure!(is_drawn || is_grid, "the stage is not one that the test runs");
        let entry_name = module.text(entry.name).into();
        let (mut plan, subject) =
            (Self { sides, entry_name, ..Self::default() }, Subject::new(module, entry));
        plan.resources(&subject)?;
        if is_drawn {
            plan.graphics = Some(Graphics::new(&mut plan, &subject, original)?);
        }
        Ok(plan)
    }

    /// The plan for the interpreter to draw with two shaders.
    pub fn for_pair(vertex: &Subject<'_>, fragment: &Subject<'_>) -> Result<Self> {
        let mut plan = Self { sides: Sides::Interpreter, ..Self::default() };
        plan.resources(vertex)?;
        plan.resources(fragment)?;
        plan.graphics = Some(Graphics::for_pair(&mut plan, vertex, fragment)?);
        Ok(plan)
    }

    fn resources(&mut self, Subject { module, usage, .. }: &Subject<'_>) -> Result<()> {
        self.pointees.clear();
        for &(variable, uses) in usage.variables() {
            let def = module.variable(variable);
            match def.space() {
                Space::PushConstant => {
                    let new = self.memory(module, "the push constants".into(), def.ty(), false)?;
                    let old = *self.push_constants.get_or_insert(new);
                    self.share(old, new);
                }
                Space::TaskPayload => {
                    self.payload =
                        Some(self.memory(module, "the payload".into(), def.ty(), false)?);
                }
                Space::Uniform | Space::Storage | Space::Resource => {
                    self.descriptors(module, def, uses.contains(Uses::COMPARE))?;
                }
                Space::AtomicCounter => bail!("it is for OpenGL"),
                _ => {}
            }
        }
        Ok(())
    }

    /// Makes the block `old` serve for `new` too.
    fn share(&mut self, old: usize, new: usize) {
        if let Ok([old, new]) = self.blocks.get_disjoint_mut([old, new]) {
            old.cover(new);
        }
    }

    pub fn sampler(&self, number: u32, element: u32, binding: &Binding) -> Sampler {
        let has_int_texture = self.images.values().any(|shape| {
            shape.usage == vk::ImageUsageFlags::SAMPLED && matches!(shape.texel.2, Cell::Int(_))
        });
        let place = number.wrapping_add(element);
        Sampler {
            is_linear: !has_int_texture,
            mirrors: place % 2 == 1,
            bias: (place % 4) as f32 / 8.0,
            compares: binding.compares,
        }
    }

    pub fn add_block(&mut self, block: Block) -> usize {
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    pub fn add_image(&mut self, shape: Shape, label: String, is_output: bool) -> usize {
        let block = self.add_block(shape.block(label, is_output));
        self.images.insert(block, shape);
        block
    }

    /// The first binding of set 0 after all that are taken.
    pub fn free_binding(&self) -> u32 {
        self.bindings.range(..(1, 0)).next_back().map_or(0, |(&(_, binding), _)| binding + 1)
    }

    pub fn bind_storage(&mut self, binding: u32, block: Block) {
        let elements = vec![Resource::Buffer(self.add_block(block))];
        let kind = DescriptorType::STORAGE_BUFFER;
        self.bindings.insert((0, binding), Binding { kind, elements, compares: false });
    }

    fn descriptors(&mut self, module: &Module, def: &VariableDef, compares: bool) -> Result<()> {
        let mut ty = def.ty().context("it uses a descriptor heap")?;
        let mut count = 1u32;
        while let TypeKind::Array(array) = module.types.kind(ty) {
            count = count.saturating_mul(array.length.unwrap_or(RUNTIME_DESCRIPTORS));
            ty = array.element;
        }
        ensure!(count <= MAX_DESCRIPTORS, "an array of descriptors is too long");
        let slot = (
            def.qualifiers.set.unwrap_or(0),
            def.qualifiers.binding.context("a resource has no binding")?,
        );
        let kind = descriptor_type(def.space(), module.types.kind(ty))?;
        let mut elements = Vec::new();
        for element in 0..count {
            let label = format!("set {} binding {} element {element}", slot.0, slot.1);
            elements.push(match module.types.kind(ty) {
                TypeKind::Sampler => Resource::Sampler,
                TypeKind::Image(image) | TypeKind::SampledImage(image) => {
                    self.image(image, label, compares)?
                }
                _ => Resource::Buffer(self.memory(
                    module,
                    label,
                    Some(ty),
                    def.space() == Space::Storage,
                )?),
            });
            if let (Some(first), Some(&Resource::Image(block))) =
                (def.qualifiers.attachment, elements.last())
            {
                self.input_attachments.entry(first + element).or_insert(block);
            }
        }
        self.bind(slot, Binding { kind, elements, compares })
    }

    /// Variables may share a binding, as an image and its sampler or as views of one buffer.
    fn bind(&mut self, slot: (u32, u32), new: Binding) -> Result<()> {
        use DescriptorType as Kind;
        let Some(old) = self.bindings.get_mut(&slot) else {
            self.bindings.insert(slot, new);
            return Ok(());
        };
        if old.kind != new.kind {
            let samples = [Kind::SAMPLER, Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER];
            ensure!(
                samples.contains(&old.kind) && samples.contains(&new.kind),
                "unlike resources share a binding"
            );
            if old.kind == Kind::SAMPLER {
                old.elements = new.elements.clone();
            }
            old.kind = Kind::COMBINED_IMAGE_SAMPLER;
        }
        old.compares |= new.compares;
        for views in old.elements.clone().into_iter().zip(new.elements) {
            if let (Resource::Buffer(old), Resource::Buffer(new)) = views {
                self.share(old, new);
            }
        }
        Ok(())
    }

    fn image(&mut self, image: Image, label: String, is_compared: bool) -> Result<Resource> {
        let (texel, is_storage) =
            (Texel::of(image, is_compared), image.flags.contains(ImageFlags::STORAGE));
        ensure!(
            !matches!(image.dim, Dim::Rect | Dim::Tile),
            "an image has a shape that the test lacks"
        );
        if image.dim == Dim::Buffer {
            let cells = std::iter::repeat_n(texel.2, texel.1 * RUNTIME_LENGTH as usize);
            return Ok(Resource::TexelBuffer(
                self.add_block(Block::packed(label, cells, is_storage)),
                texel,
            ));
        }
        let is_multisampled = image.flags.contains(ImageFlags::MULTISAMPLED);
        ensure!(
            !is_multisampled || image.dim != Dim::Subpass,
            "an input attachment is multisampled"
        );
        let is_output = is_storage && !is_multisampled && image.dim != Dim::Subpass;
        Ok(Resource::Image(self.add_image(Shape::of(image, texel, self.sides), label, is_output)))
    }

    /// A block that holds a `ty`, or floats where there is no type.
    fn memory(
        &mut self,
        module: &Module,
        label: String,
        ty: Option<Type>,
        is_output: bool,
    ) -> Result<usize> {
        let mut block = Block { label, is_output, ..Block::default() };
        match ty {
            Some(ty) => self.lay_out(module, ty, 0, &mut block)?,
            None => {
                block =
                    Block::packed(block.label, [Cell::Float(4); RUNTIME_LENGTH as usize], is_output)
            }
        }
        block.size = block.size.max(4).next_multiple_of(4);
        Ok(self.add_block(block))
    }

    fn lay_out(&mut self, module: &Module, ty: Type, offset: u64, block: &mut Block) -> Result<()> {
        let types = &module.types;
        ensure!(offset.saturating_add(types.size(ty)) <= MAX_BLOCK_SIZE, "a buffer is too large");
        let cell = match types.kind(ty) {
            TypeKind::Numeric(_) if ty.is_scalar() => {
                Cell::holding(ty.element().context("a scalar has no type")?)
            }
            TypeKind::Pointer(_, pointee) => Cell::Address(self.pointee(module, pointee)?),
            kind => {
                let count = match kind {
                    TypeKind::Numeric(vector) | TypeKind::Strided(vector, _) => vector.count(),
                    _ => types.child_count(ty).unwrap_or(RUNTIME_LENGTH as u32),
                };
                let mut children = (0..count).filter_map(|index| types.child(ty, index));
                return children
                    .try_for_each(|(child, at)| self.lay_out(module, child, offset + at, block));
            }
        };
        block.cells.push((offset as usize, cell));
        block.size = block.size.max(offset as usize + cell.size());
        Ok(())
    }

    fn pointee(&mut self, module: &Module, ty: Option<Type>) -> Result<usize> {
        if let Some(&block) = self.pointees.get(&ty) {
            return Ok(block);
        }
        let block = self.memory(module, "the memory behind a device address".into(), ty, true)?;
        // Nothing checks the bounds of a pointer, and a shader may take it for the start of an array.
        self.blocks[block].size += 1 << 16;
        self.pointees.insert(ty, block);
        Ok(block)
    }
}

fn descriptor_type(space: Space, kind: TypeKind) -> Result<DescriptorType> {
    Ok(match (space, kind) {
        (Space::Uniform, _) => DescriptorType::UNIFORM_BUFFER,
        (Space::Storage, _) => DescriptorType::STORAGE_BUFFER,
        (_, TypeKind::Sampler) => DescriptorType::SAMPLER,
        (_, TypeKind::Image(image) | TypeKind::SampledImage(image)) => {
            match (image.dim, image.flags.contains(ImageFlags::STORAGE)) {
                (Dim::Subpass, _) => DescriptorType::INPUT_ATTACHMENT,
                (Dim::Buffer, true) => DescriptorType::STORAGE_TEXEL_BUFFER,
                (Dim::Buffer, false) => DescriptorType::UNIFORM_TEXEL_BUFFER,
                (_, true) => DescriptorType::STORAGE_IMAGE,
                _ if matches!(kind, TypeKind::Image(_)) => DescriptorType::SAMPLED_IMAGE,
                _ => DescriptorType::COMBINED_IMAGE_SAMPLER,
            }
        }
        (_, TypeKind::AccelerationStructure) => bail!("it needs an acceleration structure"),
        _ => bail!("it is for OpenGL"),
    })
}

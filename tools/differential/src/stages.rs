//! The graphics pipeline around the shader under test.
//!
//! | stage under test | inputs come from | outputs are read from |
//! |---|---|---|
//! | vertex | attributes | transform feedback |
//! | tessellation control | a partner vertex shader | a partner evaluation shader |
//! | tessellation evaluation | a partner control shader | transform feedback |
//! | geometry | a partner vertex shader | transform feedback |
//! | fragment | a partner vertex shader | render targets |

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, PrimitiveTopology as Topology};
use spv2ir_ir::{BuiltIn, EntryPoint, Modes, Module, Primitive, Space, Stage, Type, VariableDef};
use spv2ir_passes::analysis::Usage;

use crate::blocks::{Block, Cell};
use crate::capture::Capture;
use crate::image::{DEPTH, Shape, Texel};
use crate::partner::{self, Partner, Varying};
use crate::plan::{Plan, Sides};

/// The primitives that a draw has.
pub const PRIMITIVES: u32 = 4;
/// The vertices that a vertex shader is run for.
const VERTICES: u32 = 24;
/// The most vertices that transform feedback keeps.
const CAPTURED_VERTICES: usize = 256;
/// The length that compilers give an array of a patch's vertices when they do not know it.
const UNKNOWN_PATCH_SIZE: u32 = 32;

/// Two triangles that cover the target, facing each way, with a different w at each corner.
const CORNERS: [[f32; 4]; 6] = [
    [-1.0, -1.0, 0.2, 1.0],
    [1.5, -1.5, 0.6, 1.5],
    [-1.25, 1.25, 0.9, 1.25],
    [1.5, -1.5, 0.6, 1.5],
    [-1.25, 1.25, 0.9, 1.25],
    [2.0, 2.0, 0.4, 2.0],
];

/// A colour attachment.
#[derive(Clone, Copy)]
pub struct Target {
    pub block: usize,
    /// A bit for each channel that the shader has an output for.
    pub channels: u32,
}

pub struct Graphics {
    pub stage: Stage,
    pub partners: Vec<(Stage, Vec<u32>)>,
    pub topology: Topology,
    pub patch_size: u32,
    pub vertices: u32,
    /// By location: the format of an attribute, and its block.
    pub attributes: BTreeMap<u32, (Texel, usize)>,
    /// By location.
    pub targets: BTreeMap<u32, Target>,
    pub depth: Option<usize>,
    /// The outputs that transform feedback captures, and the block that it fills.
    pub capture: Option<(Capture, usize)>,
}

/// The entry point under test.
pub struct Subject<'a> {
    pub module: &'a Module,
    pub entry: &'a EntryPoint,
    pub usage: Usage,
}

impl<'a> Subject<'a> {
    pub fn new(module: &'a Module, entry: &'a EntryPoint) -> Self {
        Self { module, entry, usage: Usage::of(module, entry) }
    }

    /// Its inputs or its outputs, without those that it neither names nor initializes.
    pub fn variables(&self, space: Space) -> impl Iterator<Item = &VariableDef> {
        self.entry.interface.iter().filter_map(move |&variable| {
            let def = self.module.variable(variable);
            let is_live = self.usage.uses(variable).is_some() || def.initializer.is_some();
            (is_live && def.space() == space).then_some(def)
        })
    }

    /// The location, the first component and the type of each vector in a variable.
    fn slots(&self, def: &VariableDef) -> Result<Vec<(u32, u32, Type)>> {
        let mut leaves = Vec::new();
        self.module
            .types
            .for_each_leaf(def.ty().unwrap_or(Type::F32), 0, &mut |leaf, _| leaves.push(leaf));
        let is_narrow = |leaf: &Type| leaf.element().is_some_and(|scalar| scalar.bits() <= 32);
        ensure!(
            leaves.iter().all(is_narrow),
            "an attribute or a render target has 64-bit components"
        );
        let first = def.qualifiers.location.context("an input or output has no location")?;
        let component = def.qualifiers.component.unwrap_or(0);
        Ok((first..).zip(leaves).map(|(location, leaf)| (location, component, leaf)).collect())
    }

    /// The vertices of the patches that it takes.
    fn patch_size(&self, inputs: &[Varying]) -> u32 {
        let declared = inputs.iter().filter_map(|varying| varying.vertices).min();
        let natural =
            if self.entry.info.input_primitive == Some(Primitive::Triangles) { 3 } else { 4 };
        (declared.filter(|&count| count < UNKNOWN_PATCH_SIZE))
            .or(self.entry.info.output_vertices)
            .unwrap_or(natural)
    }
}

impl Graphics {
    fn empty(stage: Stage) -> Self {
        Self {
            stage,
            partners: Vec::new(),
            topology: Topology::POINT_LIST,
            patch_size: 0,
            vertices: VERTICES,
            attributes: BTreeMap::new(),
            targets: BTreeMap::new(),
            depth: None,
            capture: None,
        }
    }

    /// A draw of the two triangles, by a vertex shader that [`partner::place`] has changed.
    pub fn for_pair(plan: &mut Plan, vertex: &Subject<'_>, fragment: &Subject<'_>) -> Result<Self> {
        let mut graphics = Self::empty(Stage::Fragment);
        (graphics.topology, graphics.vertices) = (Topology::TRIANGLE_LIST, CORNERS.len() as u32);
        graphics.attributes(plan, vertex)?;
        let corners = CORNERS.as_flattened().iter().copied().map(Cell::Fixed);
        let block = plan.add_block(Block::packed("the corners".into(), corners, false));
        graphics.attributes.insert(partner::CORNER_LOCATION, (Texel::holding(Type::F32), block));
        graphics.targets(plan, fragment)?;
        Ok(graphics)
    }

    pub fn new(plan: &mut Plan, subject: &Subject<'_>, original: &[u32]) -> Result<Self> {
        let stage = subject.entry.stage;
        let mut graphics = Self::empty(stage);
        match stage {
            Stage::Vertex => graphics.attributes(plan, subject)?,
            Stage::Geometry => graphics.geometry(plan, subject)?,
            Stage::Fragment => graphics.fragment(plan, subject)?,
            _ => graphics.tessellation(plan, subject)?,
        }
        let is_last = matches!(stage, Stage::Vertex | Stage::TessEval | Stage::Geometry);
        if is_last && plan.sides != Sides::Interpreter {
            let capture = Capture::of(original, stage, &plan.entry_name)?;
            if !capture.cells.is_empty() {
                let cells = capture.cells.repeat(CAPTURED_VERTICES);
                let block =
                    plan.add_block(Block::packed("the captured vertices".into(), cells, true));
                graphics.capture = Some((capture, block));
            }
        }
        Ok(graphics)
    }

    fn attributes(&mut self, plan: &mut Plan, subject: &Subject<'_>) -> Result<()> {
        for def in subject.variables(Space::Input).filter(|def| def.qualifiers.builtin.is_none()) {
            for (location, _, ty) in subject.slots(def)? {
                let texel @ Texel(_, channels, cell) = Texel::holding(ty);
                let cells = std::iter::repeat_n(cell, channels * 2 * VERTICES as usize);
                let block =
                    plan.add_block(Block::packed(format!("attribute {location}"), cells, false));
                self.attributes.insert(location, (texel, block));
            }
        }
        Ok(())
    }

    /// Adds a partner, with a record in its buffer for each vertex or patch.
    fn add_partner(
        &mut self,
        plan: &mut Plan,
        partner: Partner,
        fixed: impl Fn(u32, BuiltIn, usize) -> Option<f32>,
    ) {
        let record = |vertex: u32| {
            let fixed = &fixed;
            partner.record.iter().map(move |field| {
                field
                    .builtin
                    .and_then(|builtin| fixed(vertex, builtin, field.component))
                    .map_or(field.cell, Cell::Fixed)
            })
        };
        let is_output = partner.stage == Stage::TessEval;
        let cells = (0..self.vertices).flat_map(record).chain([Cell::Int(4)]);
        plan.bind_storage(partner.binding, Block::packed("the patches".into(), cells, is_output));
        self.partners.push((partner.stage, partner.words));
    }

    fn geometry(&mut self, plan: &mut Plan, subject: &Subject<'_>) -> Result<()> {
        let (topology, vertices) = match subject.entry.info.input_primitive {
            Some(Primitive::Lines) => (Topology::LINE_LIST, 2),
            Some(Primitive::Triangles) => (Topology::TRIANGLE_LIST, 3),
            Some(Primitive::LinesAdjacency) => (Topology::LINE_LIST_WITH_ADJACENCY, 4),
            Some(Primitive::TrianglesAdjacency) => (Topology::TRIANGLE_LIST_WITH_ADJACENCY, 6),
            _ => (Topology::POINT_LIST, 1),
        };
        (self.topology, self.vertices) = (topology, vertices * PRIMITIVES);
        let feeder =
            partner::vertex(subject, &Varying::all(subject, Space::Input), plan.free_binding())?;
        self.add_partner(plan, feeder, |_, _, _| None);
        Ok(())
    }

    fn tessellation(&mut self, plan: &mut Plan, subject: &Subject<'_>) -> Result<()> {
        let mut inputs = Varying::all(subject, Space::Input);
        self.patch_size = subject.patch_size(&inputs);
        (self.topology, self.vertices) = (Topology::PATCH_LIST, self.patch_size * PRIMITIVES);
        let binding = plan.free_binding();
        let (feeder, other) = if subject.entry.stage == Stage::TessControl {
            let reader =
                partner::evaluation(subject, &Varying::all(subject, Space::Output), binding + 1)?;
            (partner::vertex(subject, &inputs, binding)?, reader)
        } else {
            inputs.retain(|varying| !varying.is_level());
            let control = partner::control(subject, &inputs, self.patch_size, binding + 1)?;
            (partner::vertex(subject, &[], binding)?, control)
        };
        let is_control = other.stage == Stage::TessControl;
        let level = |_, builtin, component| {
            let is_level = matches!(builtin, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner);
            (is_control && is_level).then_some(2.25 + component as f32 / 8.0)
        };
        self.add_partner(plan, feeder, |_, _, _| None);
        self.add_partner(plan, other, level);
        Ok(())
    }

    fn fragment(&mut self, plan: &mut Plan, subject: &Subject<'_>) -> Result<()> {
        let draws_points = subject
            .variables(Space::Input)
            .any(|def| def.qualifiers.builtin == Some(BuiltIn::PointCoord));
        self.topology = if draws_points { Topology::POINT_LIST } else { Topology::TRIANGLE_LIST };
        self.vertices = CORNERS.len() as u32;
        let mut inputs = Varying::all(subject, Space::Input);
        inputs.retain(|varying| varying.qualifiers.builtin.is_none());
        inputs.push(Varying::builtin(BuiltIn::Position, Type::F32.with_count(4)));
        inputs.push(Varying::builtin(BuiltIn::PointSize, Type::F32));
        let feeder = partner::vertex(subject, &inputs, plan.free_binding())?;
        self.add_partner(plan, feeder, |vertex, builtin, component| match builtin {
            BuiltIn::Position if draws_points && component < 2 => {
                Some(CORNERS[vertex as usize][component] / 2.0)
            }
            BuiltIn::Position => Some(CORNERS[vertex as usize][component]),
            _ => Some(7.0),
        });
        self.targets(plan, subject)
    }

    fn targets(&mut self, plan: &mut Plan, subject: &Subject<'_>) -> Result<()> {
        for def in subject.variables(Space::Output).filter(|def| def.qualifiers.builtin.is_none()) {
            ensure!(def.qualifiers.blend_index.unwrap_or(0) == 0, "it blends with two sources");
            for (location, component, ty) in subject.slots(def)? {
                let shape = Shape::attachment(
                    Texel::holding(ty),
                    vk::ImageUsageFlags::COLOR_ATTACHMENT,
                    plan.sides,
                );
                let target = self.targets.entry(location).or_insert_with(|| Target {
                    block: plan.add_image(shape, format!("render target {location}"), true),
                    channels: 0,
                });
                target.channels |= ((1 << ty.count()) - 1) << component;
            }
        }
        if subject.entry.info.modes.contains(Modes::DEPTH_REPLACING) {
            let shape =
                Shape::attachment(DEPTH, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT, plan.sides);
            self.depth = Some(plan.add_image(shape, "the depth target".into(), true));
        }
        Ok(())
    }
}

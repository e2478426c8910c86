//! Holds each built-in to its row of the [table](super::built_in_table).

use std::fmt;

use hashbrown::HashSet;
use spirv::ExecutionModel;
use spv2ir_ir::interface::{BuiltInType, Shape};
use spv2ir_ir::{BuiltIn, Environment, Scalar};

use super::built_in_table::{Extra, Flow, Listing, Number, Row, listing};
use crate::builder::rules::survey::prelude::*;
use crate::grammar::{self, OperandKind};

pub fn check(s: &Survey<'_>) {
    for decorated in s.all_decorations().iter().filter(|it| it.decoration == Decoration::BuiltIn) {
        if let Some(site) = Site::new(s, decorated, s.def(decorated.target)) {
            site.check_definition();
        }
    }
    for variable in s.variables() {
        Site::all_in(s, variable).for_each(|site| site.check_flow(site.row.flow, None));
    }
    for entry in &s.entry_points {
        check_interface(s, entry);
        for &id in s.variables_used(entry) {
            Site::all_in(s, s.def(id)).for_each(|site| site.check_use(entry));
        }
        check_viewport_masks(s, entry);
    }
}

fn check_interface(s: &Survey<'_>, entry: &EntryPoint<'_>) {
    let mut seen = smallvec::SmallVec::<[_; 16]>::new();
    // A variable that is listed twice brings its built-ins twice.
    for variable in entry
        .interface
        .iter()
        .map(|&id| s.def(id))
        .filter(|it| it.is_variable() && it.is_input_or_output())
    {
        for site in Site::all_in(s, variable) {
            let key = (site.builtin, variable.class());
            if !seen.contains(&key) {
                seen.push(key);
            } else if site.builtin == BuiltIn::CullPrimitive {
                site.require(false, 10591, format_args!("may be in an interface only once"));
            } else {
                let is_input = variable.class() == Some(StorageClass::Input);
                let vuid = if is_input { "OpEntryPoint-09658" } else { "OpEntryPoint-09659" };
                require!(s, entry, false, [vuid], "it lists the built-in {} twice", site.name());
            }
            if entry.model == ExecutionModel::MeshEXT {
                site.check_primitives(entry);
            }
        }
    }
}

/// NVIDIA's ways to pick several viewports.
fn check_viewport_masks(s: &Survey<'_>, entry: &EntryPoint<'_>) {
    if !s.has(Capability::ShaderViewportMaskNV) {
        return;
    }
    let sites = || s.variables_used(entry).iter().flat_map(|&id| Site::all_in(s, s.def(id)));
    let used: HashSet<_> = sites().map(|site| site.builtin).collect();
    let (index, mask) =
        (used.contains(&BuiltIn::ViewportIndex), used.contains(&BuiltIn::ViewportMask));
    require!(
        s,
        entry,
        !(index && mask),
        ["ViewportMaskNV-04674"],
        "it cannot use both ViewportIndex and ViewportMaskNV"
    );
    for site in sites().filter(|site| site.has(Decoration::ViewportRelativeNV)) {
        let is_last = matches!(entry.stage, Stage::Vertex | Stage::TessEval | Stage::Geometry);
        require!(
            s,
            site.holder,
            site.builtin == BuiltIn::Layer && is_last,
            ["ViewportRelativeNV-04672"],
            "ViewportRelativeNV is for the Layer of a vertex, evaluation or geometry shader"
        );
        require!(
            s,
            site.holder,
            index || mask,
            ["ViewportRelativeNV-04673"],
            "ViewportRelativeNV needs a use of ViewportIndex or ViewportMaskNV"
        );
    }
}

/// A built-in, as a variable, a constant or a member.
struct Site<'s, 'w> {
    s: &'s Survey<'w>,
    builtin: BuiltIn,
    row: Row,
    decorated: &'s Decorated<'w>,
    /// The variable that it is or is in, or else the decoration's target.
    holder: &'s Inst<'w>,
}

impl<'s, 'w> Site<'s, 'w> {
    fn new(s: &'s Survey<'w>, decorated: &'s Decorated<'w>, holder: &'s Inst<'w>) -> Option<Self> {
        let builtin = BuiltIn::from_code(decorated.value())
            .filter(|_| decorated.decoration == Decoration::BuiltIn)?;
        match listing(builtin) {
            Listing::Row(row) => Some(Self { s, builtin, row, decorated, holder }),
            Listing::Free => None,
            Listing::Absent => {
                let name = name(builtin);
                require!(s, decorated, false, ["BuiltIn-04668"], "Vulkan has no built-in {name}");
                None
            }
        }
    }

    #[inline(always)]
    fn all_in(s: &'s Survey<'w>, variable: &'s Inst<'w>) -> impl Iterator<Item = Self> {
        // Either all of a struct's members are built-ins, or none is.
        let has_any = s.is_decorated(variable.id, Decoration::BuiltIn)
            || s.member_decoration(s.content(variable).id, 0, Decoration::BuiltIn).is_some();
        let mut decorations = has_any.then(|| s.decorations_within(variable));
        std::iter::from_fn(move || decorations.as_mut()?.find_map(|it| Self::new(s, it, variable)))
    }

    fn name(&self) -> &'static str {
        name(self.builtin)
    }

    fn require(&self, holds: bool, number: Number, rule: fmt::Arguments<'_>) {
        if !holds {
            let name = self.name();
            require!(
                self.s,
                self.holder,
                false,
                [format_args!("VUID-{name}-{name}-{number:05}")],
                "the built-in {name} {rule}"
            );
        }
    }

    /// Whether it, or the variable that it is in, has a decoration.
    fn has(&self, decoration: Decoration) -> bool {
        let Decorated { target, member, .. } = *self.decorated;
        member.and_then(|member| self.s.member_decoration(target, member, decoration)).is_some()
            || self.s.decoration(self.holder.id, decoration).is_some()
    }

    fn ty(&self) -> &'s Inst<'w> {
        let target = self.s.def(self.decorated.target);
        self.s.def(match self.decorated.member {
            Some(member) => target.arg(member as usize),
            None if target.is_variable() => self.s.data_type(target),
            None => target.ty,
        })
    }

    fn expected(&self) -> BuiltInType {
        BuiltInType::of(self.builtin, Environment::Shader)
    }

    /// Whether it is a variable with one value for each vertex or primitive.
    fn is_arrayed(&self) -> bool {
        let (expected, ty) = (self.expected(), self.ty());
        expected.may_be_arrayed
            && self.decorated.member.is_none()
            && ty.op == Spv::TypeArray
            && is_type(self.s, self.s.def(ty.arg(0)), expected)
    }

    fn check_definition(mut self) {
        let (s, expected) = (self.s, self.expected());
        let is_right = match self.row.extra {
            Extra::Indices(..) if self.decorated.member.is_none() => self.is_arrayed(),
            // A block holds all of the indices.
            Extra::Indices(..) => {
                is_type(s, self.ty(), BuiltInType { shape: Shape::Open(1), ..expected })
            }
            _ => is_type(s, self.ty(), expected) || self.is_arrayed(),
        };
        if !is_right {
            // Translation points at the variable, and one fault should draw one error.
            let holds_it = |it: &&Inst<'_>| s.without_arrays(s.data_type(it)).id == self.holder.id;
            self.holder =
                s.variables().take_while(|_| s.spend(1)).find(holds_it).unwrap_or(self.holder);
            let is_mesh = s.has(Capability::MeshShadingEXT)
                && self.holder.class() == Some(StorageClass::Output);
            let each =
                if matches!(self.row.extra, Extra::Indices(..)) { "an array of " } else { "" };
            let number = match self.row.extra {
                Extra::PerPrimitive(_, ty) if is_mesh && self.builtin != BuiltIn::CullPrimitive => {
                    ty
                }
                _ => self.row.ty,
            };
            self.require(false, number, format_args!("must be {each}{expected}"));
        }
        if self.builtin == BuiltIn::WorkgroupSize {
            self.check_workgroup_size();
        }
    }

    fn check_workgroup_size(&self) {
        let (s, is_constant) = (self.s, self.holder.is_constant());
        self.require(is_constant, self.row.flow.1, format_args!("must be a constant"));
        let Some((allowed, _)) = self.row.stages else { return };
        if s.entry_points.iter().take_while(|_| s.spend(1)).any(|it| !allowed.contains(&it.stage)) {
            let stages =
                s.uses(self.holder.id).filter_map(|(user, _)| s.stages(user).outside(allowed));
            stages.take(1).for_each(|stage| self.check_stage(stage));
        }
    }

    fn check_stage(&self, stage: Stage) {
        if let Some((allowed, number)) = self.row.stages {
            self.require(
                allowed.contains(&stage),
                number,
                format_args!("cannot be used in the {stage} stage"),
            );
        }
    }

    fn check_flow(&self, (flow, number): (Flow, Number), stage: Option<Stage>) {
        let class = self.holder.class();
        let (is_in, is_out) =
            (class == Some(StorageClass::Input), class == Some(StorageClass::Output));
        let (holds, classes) = match flow {
            Flow::In => (is_in, "Input"),
            Flow::Out => (is_out, "Output"),
            Flow::Either => (is_in || is_out, "Input or Output"),
        };
        if !holds && self.builtin != BuiltIn::WorkgroupSize {
            let there = stage.map(|stage| format!(" in the {stage} stage")).unwrap_or_default();
            self.require(
                false,
                number,
                format_args!("must have the storage class {classes}{there}"),
            );
        }
    }

    fn check_use(&self, entry: &EntryPoint<'w>) {
        let (s, stage) = (self.s, entry.stage);
        self.check_stage(stage);
        for &(_, flow, number) in self.row.exceptions.iter().filter(|it| it.0.contains(&stage)) {
            self.check_flow((flow, number), Some(stage));
        }
        if matches!(stage, Stage::Vertex | Stage::Fragment) && self.is_arrayed() {
            self.require(false, self.row.ty, format_args!("must be {}", self.expected()));
        }
        self.check_capabilities(stage);
        match self.row.extra {
            Extra::ReplacesDepth(number) => {
                let replaces = s.mode(entry, ExecutionMode::DepthReplacing).is_some();
                self.require(replaces, number, format_args!("needs the mode DepthReplacing"));
            }
            Extra::Patch => {
                require!(
                    s,
                    self.holder,
                    self.has(Decoration::Patch),
                    ["TessLevelInner-10880"],
                    "the built-in {} must be decorated Patch",
                    self.name()
                );
            }
            Extra::PerView(number) => {
                self.require(
                    self.has(Decoration::PerViewNV),
                    number,
                    format_args!("must be decorated PerViewNV"),
                );
            }
            _ => {}
        }
    }

    /// The capabilities that allow a built-in do so only for some stages.
    fn check_capabilities(&self, stage: Stage) {
        use Capability::*;
        let (needs, vuid): (&[_], _) = match (self.builtin, stage) {
            (BuiltIn::Layer, Stage::Vertex | Stage::TessEval) => {
                (&[ShaderLayer, ShaderViewportIndexLayerEXT], "VUID-Layer-Layer-04273")
            }
            (BuiltIn::ViewportIndex, Stage::Vertex | Stage::TessEval) => (
                &[ShaderViewportIndex, ShaderViewportIndexLayerEXT],
                "VUID-ViewportIndex-ViewportIndex-04405",
            ),
            (BuiltIn::PrimitiveId, Stage::Fragment) => (
                &[Geometry, Tessellation, MeshShadingEXT, MeshShadingNV],
                "VUID-PrimitiveId-Fragment-04333",
            ),
            _ => return,
        };
        require!(
            self.s,
            self.holder,
            needs.iter().any(|&it| self.s.has(it)),
            [vuid],
            "in the {stage} stage the built-in {} needs one of the capabilities {needs:?}",
            self.name()
        );
    }

    /// A mesh shader's arrays over primitives.
    fn check_primitives(&self, entry: &EntryPoint<'w>) {
        let (s, is_member) = (self.s, self.decorated.member.is_some());
        let (array, length_rule) = match self.row.extra {
            _ if self.holder.class() != Some(StorageClass::Output) => return,
            Extra::PerPrimitive(decoration, ty) => {
                self.require(
                    self.has(Decoration::PerPrimitiveEXT),
                    decoration,
                    format_args!("must be decorated PerPrimitiveEXT in a mesh shader"),
                );
                let is_in_block = s.decoration(self.decorated.target, Decoration::Block).is_some();
                let is_cull = self.builtin == BuiltIn::CullPrimitive;
                self.require(
                    if is_member { is_in_block } else { self.ty().is_array() },
                    if is_cull { self.row.ty } else { ty },
                    format_args!("must be an array, or a member of a Block, in a mesh shader"),
                );
                (s.def(s.data_type(self.holder)), ty + 1 + Number::from(is_member))
            }
            Extra::Indices(mode, needs_mode, length) => {
                self.require(
                    s.mode(entry, mode).is_some(),
                    needs_mode,
                    format_args!("needs the mode {mode:?}"),
                );
                (self.ty(), length)
            }
            _ => return,
        };
        let primitives = s.mode(entry, ExecutionMode::OutputPrimitivesEXT).map(|it| it.arg(2));
        if let Some((length, primitives)) = s.array_length(array).zip(primitives) {
            self.require(
                length == u64::from(primitives),
                length_rule,
                format_args!("is in an array of {length}, but OutputPrimitivesEXT is {primitives}"),
            );
        }
    }
}

fn name(builtin: BuiltIn) -> &'static str {
    grammar::enumerant(OperandKind::BuiltIn, builtin.code()).map_or("", |it| it.name)
}

/// Whether a type is just the expected one, in either signedness.
fn is_type<'w>(s: &Survey<'w>, ty: &Inst<'w>, expected: BuiltInType) -> bool {
    let inner = |ty: &Inst<'w>, op: Spv| (ty.op == op).then(|| s.def(ty.arg(0)));
    let element = match expected.shape {
        Shape::One | Shape::Heap => Some(ty),
        Shape::Array(length) => inner(ty, Spv::TypeArray)
            .filter(|_| s.array_length(ty).is_none_or(|found| found == length.into())),
        Shape::Matrix(columns) => inner(ty, Spv::TypeMatrix).filter(|_| ty.arg(1) == columns),
        Shape::Open(depth) => (0..depth).try_fold(ty, |ty, _| inner(ty, Spv::TypeArray)),
    };
    let scalar = element.and_then(|element| match expected.element.count() {
        1 => Some(element),
        count => inner(element, Spv::TypeVector).filter(|_| element.arg(1) == count),
    });
    scalar.is_some_and(|scalar| match expected.element.element() {
        Some(Scalar::Bool) => scalar.op == Spv::TypeBool,
        Some(Scalar::F32) => scalar.is_float(32),
        _ => scalar.is_int(32) || expected.is_any_width && scalar.op == Spv::TypeInt,
    })
}

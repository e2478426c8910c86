//! The last step, which makes sure that a backend meets nothing outside its profile.

use spv2ir_ir::{
    BuiltIn, Class, Environment, InstRef, Module, Op, Printer, Properties, Roles, Scalar, Space,
};

use super::profile::Profile;
use crate::analysis::slots::is_io;
use crate::rewrite::Lowering;
use crate::rewrite::walk::for_each_in_module;
use crate::set::Set;
use crate::{Error, lower};

impl Profile {
    /// The ops that [`prepare`](super::prepare) can leave under it, in a module of this kind.
    pub fn ops(&self, environment: Environment) -> Set<Op> {
        Op::ALL.iter().copied().filter(|&op| !self.lacks(op, environment)).collect()
    }

    /// Makes sure that its GPU has every instruction of a module, with those types and operands.
    /// [`prepare`](super::prepare) ends with this.
    ///
    /// # Errors
    /// It names the first instruction that the GPU lacks.
    pub fn check(&self, module: &Module) -> Result<(), Error> {
        let seen = module.seen_ops();
        let lacking: Set<Op> = seen.filter(|&op| self.lacks(op, module.environment())).collect();
        let (accesses, mut found) = (self.memory.lowering(), None);
        for_each_in_module(module, |inst| {
            let is_lacking = lacking.contains(inst.op());
            if (is_lacking || !super::arithmetic::is_plain(module, inst)) && found.is_none() {
                let form =
                    if is_lacking { Some("") } else { self.lacks_form(module, inst, &accesses) };
                found = form.map(|form| (inst.id(), form));
            }
        });
        found.map_or(Ok(()), |(inst, form)| Err(left(module, module.inst(inst), form)))
    }

    /// Whether it lacks every form of an op.
    fn lacks(&self, op: Op, environment: Environment) -> bool {
        use Op::*;
        match op {
            InterpolateAtCentroid
            | InterpolateAtSample
            | InterpolateAtVertex
            | InterpolateAtOffset => true,
            BarycentricInput => self.io.interpolation,
            HandleAddress => !self.textures.in_memory,
            _ if lower::Images::replaces(op) => self.textures.in_memory,
            _ => {
                self.lacks_arithmetic(op, environment.is_kernel())
                    || self.groups.lacks(op)
                    || self.matrices.lacks(op)
                    || self.memory.lacks(op)
            }
        }
    }

    /// What it lacks of an instruction whose op it has.
    #[inline(never)]
    fn lacks_form(
        &self,
        module: &Module,
        inst: InstRef<'_>,
        accesses: &lower::Accesses,
    ) -> Option<&'static str> {
        if matches!(inst.op(), Op::LoadAt | Op::StoreAt | Op::LoadIf | Op::StoreIf) {
            return (!accesses.is_native(module, inst)).then_some("of this size and alignment");
        }
        match inst.info().class {
            Class::Alu => self.lacks_arithmetic_form(module, inst),
            Class::Texture => self.lacks_texture_form(module, inst),
            Class::Stage if is_io(inst.op()) => self.lacks_io_form(module, inst),
            Class::Matrix => self.matrices.lacks_form(inst),
            Class::Control => self.lacks_phi(module, inst),
            Class::Deref | Class::Memory if is_unlowered(module, inst) => Some("on this pointer"),
            _ => (self.lacks_arithmetic_form(module, inst))
                .or_else(|| self.groups.lacks_form(module, inst)),
        }
    }

    fn lacks_io_form(&self, module: &Module, inst: InstRef<'_>) -> Option<&'static str> {
        let (has, applies) = (&self.io, |it: &dyn Lowering| applies(it, module, inst));
        let gives_weights = inst.op() == Op::InterpolateInput
            && matches!(inst.builtin(), Some(BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp));
        first_of([
            (!has.vectors && applies(&lower::IoScalars) && !gives_weights, "on a vector"),
            (!has.all_widths && applies(&lower::Io32), "on other than 32 bits"),
            (
                !has.dynamic_indices && !module.is_constant(inst.operands()[1]),
                "with a dynamic offset",
            ),
            (
                !has.cull_distances && inst.builtin() == Some(BuiltIn::CullDistance),
                "on cull distances",
            ),
        ])
    }

    fn lacks_texture_form(&self, module: &Module, inst: InstRef<'_>) -> Option<&'static str> {
        let (has, applies) = (&self.textures, |it: &dyn Lowering| applies(it, module, inst));
        let gradients =
            || lower::Gradients::only(has.no_gradients.iter()).comparisons(!has.compare_gradients);
        let sizes = lower::ImageSizes::default()
            .levels(!has.level_sizes)
            .cube_arrays(!has.cube_array_sizes);
        first_of([
            (inst.operand(Roles::PROJECTOR).is_some(), "with a projector"),
            (
                lower::Textures::default().offsets(!has.offsets).must_fold(module, inst),
                "with offsets",
            ),
            (applies(&sizes), "of a level or of an array of cubes"),
            (inst.operand(Roles::DDX).is_some() && applies(&gradients()), "with these derivatives"),
            (!has.cubes && applies(&lower::Cubes), "on a cube"),
            (!has.images_1d && applies(&lower::Images1d), "on a one-dimensional image"),
            (
                !self.io.input_attachments && applies(&lower::InputAttachments::default()),
                "on an input attachment",
            ),
        ])
    }

    fn lacks_phi(&self, module: &Module, inst: InstRef<'_>) -> Option<&'static str> {
        (inst.op().is(Properties::CONSTRUCT) || inst.op() == Op::Escape).then_some(())?;
        let params = inst.regions().iter().flat_map(|&it| module.region(it).params());
        inst.results().iter().chain(params).find_map(|&phi| {
            let (has, ty) = (&self.arithmetic, module.type_of(phi));
            match ty.element() {
                _ if ty.is_vector() && has.lanes.is_scalar() => Some("that carries a vector"),
                Some(Scalar::I64) if !has.int64 => Some("that carries a 64-bit integer"),
                _ => None,
            }
        })
    }
}

/// Whether it goes by type through memory that has addresses or locations by now.
fn is_unlowered(module: &Module, inst: InstRef<'_>) -> bool {
    use {Op::*, Space::*};
    let pointer = match inst.op() {
        Member | Index | Element => inst.result(),
        Load | Store | AtomicLoad | AtomicStore | Atomic | AtomicCompareExchange => {
            inst.operands()[0]
        }
        _ => return false,
    };
    let pointer = module.type_of(pointer);
    let is_number = module.types.pointee(pointer).is_some_and(|it| it.is_numeric());
    is_number && !matches!(pointer.space(), Some(Resource | Texel | TileImage))
}

fn applies(lowering: &dyn Lowering, module: &Module, inst: InstRef<'_>) -> bool {
    lowering.wants(inst.op()) && lowering.accepts(module, inst)
}

fn first_of<const N: usize>(forms: [(bool, &'static str); N]) -> Option<&'static str> {
    forms.into_iter().find_map(|(is_lacking, form)| is_lacking.then_some(form))
}

#[cold]
fn left(module: &Module, inst: InstRef<'_>, form: &str) -> Error {
    let (op, space) = (inst.op(), if form.is_empty() { "" } else { " " });
    let text = Printer::new(module).inst(inst.id()).to_string();
    let line = text.lines().next().unwrap_or_default().trim();
    let reason = format!("the profile has no `{op}`{space}{form}, and this is left: {line}");
    Error::Unsupported { pass: "prepare", reason }
}

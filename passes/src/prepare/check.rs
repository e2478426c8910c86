//! The last step, which makes sure that a backend meets nothing outside its profile.

use spv2ir_ir::{Class, Environment, InstRef, Module, Op, Printer, Properties, Scalar};

use super::profile::Profile;
use crate::Error;
use crate::set::Set;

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
        let mut known = Set::new();
        for inst in module.insts() {
            if !known.contains(inst.op()) && self.lacks(inst.op(), module.environment()) {
                return Err(left(module, inst, ""));
            }
            known.insert(inst.op());
            if let Some(form) = self.lacks_form(module, inst) {
                return Err(left(module, inst, form));
            }
        }
        Ok(())
    }

    /// Whether it lacks every form of an op.
    fn lacks(&self, op: Op, environment: Environment) -> bool {
        self.lacks_arithmetic(op, environment.is_kernel())
            || self.groups.lacks(op)
            || self.memory.lacks(op)
    }

    /// What it lacks of an instruction whose op it has.
    fn lacks_form(&self, module: &Module, inst: InstRef<'_>) -> Option<&'static str> {
        match inst.info().class {
            Class::Alu => self.lacks_arithmetic_form(module, inst),
            Class::Control => self.lacks_phi(module, inst),
            _ => (self.lacks_arithmetic_form(module, inst))
                .or_else(|| self.groups.lacks_form(module, inst)),
        }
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

#[cold]
fn left(module: &Module, inst: InstRef<'_>, form: &str) -> Error {
    let (op, space) = (inst.op(), if form.is_empty() { "" } else { " " });
    let text = Printer::new(module).inst(inst.id()).to_string();
    let line = text.lines().next().unwrap_or_default().trim();
    let reason = format!("the profile has no `{op}`{space}{form}, and this is left: {line}");
    Error::Unsupported { pass: "prepare", reason }
}

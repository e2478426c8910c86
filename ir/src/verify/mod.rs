//! The verifier: every rule of a well-formed module, in one walk with no recursion.

mod code;
mod constant;
mod control;
mod declaration;
mod dominators;
mod memory;
mod open;

use std::fmt;

use self::code::Seen;
pub use self::memory::{Hazard, HazardSite};
use crate::{CallGraph, Function, Inst, Intrinsic, Module, Printer, Type, Variable};

/// What a fault is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    SpecConstant(usize),
    Variable(Variable),
    /// A variable's type or place in a stage's interface. The module's code is sound.
    Interface(Variable),
    Intrinsic(Intrinsic),
    EntryPoint(usize),
    Function(Function),
    Inst(Inst),
}

/// The first rule that a module breaks. It displays with the text of the offender.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{context}: {message}")]
pub struct VerifyError {
    pub(crate) place: Place,
    message: String,
    context: String,
}

impl VerifyError {
    /// The rule that is broken.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The instruction that breaks it, unless a declaration does.
    pub fn inst(&self) -> Option<Inst> {
        match self.place {
            Place::Inst(inst) => Some(inst),
            _ => None,
        }
    }
}

/// A broken rule is a message. Whoever knows its place adds that.
type Checked<T = ()> = Result<T, String>;
type Placed = Result<(), (Place, String)>;

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.into()) }
}

struct Verifier<'m> {
    module: &'m Module,
    /// What is known of each value so far.
    seen: Vec<Seen>,
    /// Caller and callee.
    calls: Vec<(Function, Function)>,
    open: open::OpenChecks,
}

impl Module {
    /// Checks every rule in the IR reference, in time that is close to linear in the module's size.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let seen = vec![Seen::No; self.value_count()];
        let verifier = Verifier { module: self, seen, calls: Vec::new(), open: Default::default() };
        verifier.run().map_err(|(place, message)| VerifyError {
            place,
            message,
            context: self.describe(place),
        })
    }

    fn describe(&self, place: Place) -> String {
        let printer = Printer::new(self);
        match place {
            Place::SpecConstant(position) => format!("spec {}", self.spec_constants[position].id),
            Place::Variable(variable) | Place::Interface(variable) => {
                format!("var {}", printer.variable(variable))
            }
            Place::Intrinsic(intrinsic) => {
                format!("intrinsic {:?}", self.intrinsic(intrinsic).name)
            }
            Place::EntryPoint(position) => {
                format!("entry {:?}", self.text(self.entry_points[position].name))
            }
            Place::Function(function) => format!("fn {}", printer.function(function)),
            Place::Inst(inst) => {
                let holds = |body| self.insts_in(body).any(|other| other.id() == inst);
                let function = self.functions().find(|(_, def)| def.body().is_some_and(holds));
                let within =
                    function.map(|(function, _)| format!(" in {}", printer.function(function)));
                format!("`{}`{}", printer.inst(inst), within.unwrap_or_default())
            }
        }
    }
}

impl Verifier<'_> {
    fn run(mut self) -> Placed {
        self.declarations()?;
        let module = self.module;
        for (function, def) in module.functions() {
            def.body().map_or(Ok(()), |body| self.body(function, body))?;
        }
        if !module.environment().is_kernel()
            && let Some((site, hazard)) =
                module.hazard_in_declarations().or_else(|| module.hazard_in_code())
        {
            return Err((site.into(), hazard.to_string()));
        }
        if let Err((variable, fault)) = module.check_interfaces() {
            return Err((Place::Interface(variable), fault.describe(module)));
        }
        match CallGraph::from_calls(self.calls).callees_first(module.functions().map(|(id, _)| id))
        {
            Ok(_) => Ok(()),
            Err(function) => {
                Err((Place::Function(function), "it calls itself, directly or not".into()))
            }
        }
    }
}

fn require_value_type(module: &Module, ty: Type) -> Checked {
    if module.types.value_type(ty) == Some(ty) {
        return Ok(());
    }
    let ty = module.display_type(ty);
    Err(format!(
        "{ty} is a type for memory; a value is a signless scalar or vector, a pointer or a handle"
    ))
}

/// Requires two lists of types to be equal. `what` names the first.
fn require_types(
    module: &Module,
    what: impl fmt::Display,
    found: impl Iterator<Item = Type> + Clone,
    expected: impl Iterator<Item = Type> + Clone,
) -> Checked {
    if found.clone().eq(expected.clone()) {
        return Ok(());
    }
    let list = |types: &mut dyn Iterator<Item = Type>| {
        types.map(|ty| module.display_type(ty).to_string()).collect::<Vec<_>>().join(", ")
    };
    Err(format!("{what} must be ({}), not ({})", list(&mut { expected }), list(&mut { found })))
}

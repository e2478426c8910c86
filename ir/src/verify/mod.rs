//! The verifier: every rule of a well-formed module, in one walk with no recursion.

mod code;
mod constant;
mod control;
mod declaration;
mod dominators;
mod memory;
mod open;

use std::fmt;
use std::ops::Range;

use self::code::{Scopes, Seen};
pub use self::memory::{Hazard, HazardSite};
use crate::{
    Attr, CallGraph, Function, Inst, Intrinsic, Module, Op, Printer, Type, Value, Variable,
};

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

/// What the reader of the binary form has made sure of.
pub(crate) struct Proved {
    /// In the order of the text.
    pub runs: Vec<Run>,
    /// Every constant and type that the runs may use. These are still to be checked.
    pub globals: Vec<Value>,
    pub types: Vec<Type>,
}

/// Whether an instruction with visible operands is right once another with the same attributes and
/// types is. The signature of an op that names a built-in also depends on an operand's value.
#[inline]
pub(crate) fn is_repeatable(op: Op, attrs: &[Attr]) -> bool {
    control::is_free_of_place(op) && !attrs.iter().any(|attr| matches!(attr, Attr::BuiltIn(_)))
}

/// Neighbouring instructions that are [repeatable](is_repeatable) and have visible operands.
/// Each has the op, flags, attributes and types of an instruction that is in no run.
pub(crate) struct Run {
    pub first: Inst,
    /// The instruction after the last.
    pub next: Inst,
    /// The indices of their results.
    pub results: Range<usize>,
}

struct Verifier<'m> {
    module: &'m Module,
    /// The runs that the walk has yet to pass over.
    runs: &'m [Run],
    scopes: Scopes,
    /// What is known of each value so far.
    seen: Vec<Seen>,
    /// Caller and callee.
    calls: Vec<(Function, Function)>,
    open: open::OpenChecks,
}

impl Module {
    /// Checks every rule in the IR reference, in time that is close to linear in the module's size.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let mut verifier = Verifier::new(self, &[]);
        let verdict = verifier.declarations().and_then(|()| verifier.code());
        verdict.map_err(|(place, message)| VerifyError {
            place,
            message,
            context: self.describe(place),
        })
    }

    /// As [`Self::verify`], without checking again what has been proved.
    pub(crate) fn verify_rest(&self, proved: &Proved) -> Checked {
        let mut verifier = Verifier::new(self, &proved.runs);
        verifier.declarations().map_err(|(_, message)| message)?;
        proved.types.iter().try_for_each(|&ty| verifier.open_sizes(ty))?;
        proved.globals.iter().try_for_each(|&value| verifier.global_value(value))?;
        verifier.code().map_err(|(_, message)| message)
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

impl<'m> Verifier<'m> {
    fn new(module: &'m Module, runs: &'m [Run]) -> Self {
        let (seen, (scopes, calls, open)) =
            (vec![Seen::No; module.value_count()], Default::default());
        Self { module, runs, scopes, seen, calls, open }
    }

    /// Checks the bodies, and then the rules that rely on their being sound.
    fn code(mut self) -> Placed {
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

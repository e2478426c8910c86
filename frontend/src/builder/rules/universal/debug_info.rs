//! The operands of NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100, which number their
//! instructions alike.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::NonsemanticShaderDebuginfo100Op as Debug;
use spirv::NonsemanticShaderDebuginfo100Op::*;

use self::Kind::*;
use crate::builder::rules::survey::prelude::*;
use crate::grammar::sets::ExtendedSet;

/// How the shaders' set's name starts. Its version follows.
pub const SHADER: &str = "NonSemantic.Shader.DebugInfo.";
const OPENCL: &str = "OpenCL.DebugInfo.100";
/// DebugTypeVectorIdEXT and DebugTypeCooperativeMatrixKHR, which came with version 101.
const LATER_TYPES: std::ops::RangeInclusive<u32> = 109..=110;

/// What an operand must be.
#[derive(Clone, Copy)]
enum Kind {
    Any,
    /// A literal in OpenCL's set, and a 32-bit unsigned OpConstant in the shaders'.
    Number,
    /// A debug type, or DebugInfoNone.
    Type,
    /// As that, or a template's parameter.
    Generic,
    /// An integer, or a variable that holds one.
    Count,
    Core(&'static [Spv]),
    Info(&'static [Debug]),
    Either(&'static Kind, &'static Kind),
    /// An operand that the shaders' set lacks.
    OpenCl(&'static Kind),
    /// An operand that OpenCL's set lacks.
    Shader(&'static Kind),
}

const TEXT: Kind = Core(&[Spv::String]);
const CONSTANT: Kind = Core(&[Spv::Constant]);
const NONE: Kind = Info(&[DebugInfoNone]);
const SOURCE: Kind = Info(&[DebugSource]);
const SCOPE: Kind =
    Info(&[DebugCompilationUnit, DebugFunction, DebugLexicalBlock, DebugTypeComposite]);
const BASIC: Kind = Info(&[DebugTypeBasic]);
const COMPOSITE: Kind = Info(&[DebugTypeComposite]);
const SIGNATURE: Kind = Info(&[DebugTypeFunction]);
const PARAMETER: Kind = Info(&[DebugTypeTemplateParameter, DebugTypeTemplateTemplateParameter]);
const LOCAL: Kind = Info(&[DebugLocalVariable]);
const EXPRESSION: Kind = Info(&[DebugExpression]);
const INLINED_AT: Kind = Info(&[DebugInlinedAt]);
const GLOBAL: Kind = Core(&[
    Spv::Variable,
    Spv::UntypedVariableKHR,
    Spv::Constant,
    Spv::ConstantTrue,
    Spv::ConstantFalse,
    Spv::ConstantComposite,
    Spv::ConstantNull,
    Spv::ConstantSampler,
    Spv::SpecConstant,
    Spv::SpecConstantTrue,
    Spv::SpecConstantFalse,
    Spv::SpecConstantComposite,
    Spv::SpecConstantOp,
]);
const STORAGE: Kind = Core(&[Spv::Variable, Spv::UntypedVariableKHR, Spv::FunctionParameter]);

/// An instruction's required operands, and what any further ones are.
#[rustfmt::skip]
const fn operands(op: Debug) -> (&'static [Kind], Kind) {
    match op {
        DebugCompilationUnit => (&[Number, Number, SOURCE, Number], Any),
        DebugSource => (&[TEXT], TEXT),
        DebugSourceContinued | DebugStoragePath => (&[TEXT], Any),
        DebugBuildIdentifier => (&[TEXT, Number], Any),
        DebugEntryPoint => (&[Info(&[DebugFunction]), Info(&[DebugCompilationUnit]), TEXT, TEXT], Any),
        DebugTypeBasic => (&[TEXT, CONSTANT, Number, Shader(&Number)], Number),
        DebugTypePointer => (&[Type, Number, Number], Any),
        DebugTypeQualifier => (&[Type, Number], Any),
        DebugTypeArray => (&[Type], Count),
        DebugTypeVector => (&[BASIC, Number], Any),
        DebugTypeMatrix => (&[Info(&[DebugTypeVector]), Number, Any], Any),
        DebugTypedef => (&[TEXT, BASIC, SOURCE, Number, Number, SCOPE], Any),
        DebugTypeFunction => (&[Number, Either(&Generic, &Core(&[Spv::TypeVoid]))], Generic),
        DebugTypeEnum => (&[TEXT, Type, SOURCE, Number, Number, SCOPE, CONSTANT, Number], Any),
        DebugTypeComposite => (
            &[TEXT, Any, SOURCE, Number, Number, SCOPE, TEXT, Either(&CONSTANT, &NONE), Number],
            Info(&[DebugTypeMember, DebugFunction, DebugTypeInheritance]),
        ),
        DebugTypeMember => (&[TEXT, Generic, SOURCE, Number, Number, OpenCl(&COMPOSITE), CONSTANT, CONSTANT, Number], CONSTANT),
        DebugTypeInheritance => (&[OpenCl(&COMPOSITE), COMPOSITE, CONSTANT, CONSTANT, Number], Any),
        DebugTypeTemplate => (&[Info(&[DebugTypeComposite, DebugFunction])], PARAMETER),
        DebugTypeTemplateParameter => (&[TEXT, Type, Either(&CONSTANT, &NONE), SOURCE, Number, Number], Any),
        DebugGlobalVariable => (
            &[TEXT, Type, SOURCE, Number, Number, SCOPE, TEXT, Either(&GLOBAL, &NONE), Any],
            Info(&[DebugTypeMember]),
        ),
        DebugFunctionDeclaration => (&[TEXT, SIGNATURE, SOURCE, Number, Number, SCOPE, TEXT, Number], Any),
        DebugFunction => (
            &[TEXT, SIGNATURE, SOURCE, Number, Number, SCOPE, TEXT, Number, Number, OpenCl(&Either(&Core(&[Spv::Function]), &NONE))],
            Info(&[DebugFunctionDeclaration]),
        ),
        DebugFunctionDefinition => (&[Info(&[DebugFunction]), Core(&[Spv::Function])], Any),
        DebugLexicalBlock => (&[SOURCE, Number, Number, SCOPE], TEXT),
        DebugScope => (&[SCOPE], INLINED_AT),
        DebugInlinedAt => (&[Number, SCOPE], INLINED_AT),
        DebugLocalVariable => (&[TEXT, Generic, SOURCE, Number, Number, SCOPE, Number], Number),
        DebugDeclare => (&[LOCAL, STORAGE, EXPRESSION], Any),
        DebugValue => (&[LOCAL, Any, EXPRESSION], Count),
        DebugOperation => (&[Number], Number),
        DebugExpression => (&[], Info(&[DebugOperation])),
        DebugLine => (&[SOURCE, Number, Number, Number, Number], Any),
        _ => (&[], Any),
    }
}

/// One debug instruction.
struct Entry<'s, 'w> {
    s: &'s Survey<'w>,
    inst: &'s Inst<'w>,
    is_opencl: bool,
}

pub fn check(s: &Survey<'_>) {
    let mut opencl = None;
    for inst in s.each(&[Spv::ExtInst, Spv::ExtInstWithForwardRefsKHR]) {
        let is_opencl = s.is_from_set(inst, OPENCL);
        if (is_opencl || s.is_from_set(inst, SHADER))
            && let Some(op) = Debug::from_u32(inst.arg(1))
        {
            let entry = Entry { s, inst, is_opencl };
            entry.check_place(op);
            entry.check_operands(op);
            entry.check_numbers(op);
            if is_opencl && let Some(set) = opencl.get_or_insert_with(|| ExtendedSet::named(OPENCL))
            {
                entry.check_words(op, set);
            }
        }
    }
}

impl Entry<'_, '_> {
    fn check_place(&self, op: Debug) {
        let Self { s, inst, .. } = self;
        let is_local = matches!(
            op,
            DebugScope
                | DebugNoScope
                | DebugDeclare
                | DebugValue
                | DebugLine
                | DebugNoLine
                | DebugFunctionDefinition
        );
        let side = if is_local { "inside" } else { "outside" };
        require!(s, inst, inst.is_in_function() == is_local, "{op:?} must stand {side} a function");
        require!(s, inst, s.def(inst.ty).op == Spv::TypeVoid, "the result type must be void");
    }

    fn check_operands(&self, op: Debug) {
        let (Self { s, inst, .. }, (required, further)) = (self, operands(op));
        let required = required.iter().filter(|kind| match kind {
            OpenCl(_) => self.is_opencl,
            Shader(_) => !self.is_opencl,
            _ => true,
        });
        let given = inst.args_from(2);
        require!(s, inst, given.len() >= required.clone().count(), "{op:?} has too few operands");
        for (&id, &kind) in given.iter().zip(required.chain(std::iter::repeat(&further))) {
            require!(s, inst, self.is(s.def(id), kind), "in {op:?}, %{id} must be {kind}");
        }
    }

    /// Translation skips OpenCL's set, so nothing else has counted its operands or looked them up.
    fn check_words(&self, op: Debug, set: &ExtendedSet) {
        let Self { s, inst, .. } = self;
        let listed = set.operands(op as u32).unwrap_or_default();
        let repeated = listed.last().filter(|it| it.quantifier == OperandQuantifier::ZeroOrMore);
        let mut expected = listed.iter().chain(repeated.into_iter().cycle());
        for &id in inst.args_from(2) {
            let Some(operand) = expected.next() else {
                return require!(s, inst, false, "{op:?} has too many operands");
            };
            // A function and a composite's members may come later.
            let may_follow = matches!(op, DebugFunction | DebugTypeComposite);
            let is_defined = s.def(id).id != 0 && (may_follow || s.def(id).at < inst.at);
            require!(
                s,
                inst,
                is_defined || operand.kind != OperandKind::IdRef,
                "%{id} is not defined before this use"
            );
        }
    }

    fn is(&self, operand: &Inst<'_>, kind: Kind) -> bool {
        let is_info = matches!(operand.op, Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR)
            && self.s.is_from_set(operand, if self.is_opencl { OPENCL } else { SHADER });
        let (number, ty) = (is_info.then(|| operand.arg(1)), self.s.def(operand.ty));
        match kind {
            Any => true,
            Number => {
                self.is_opencl || operand.op == Spv::Constant && ty.is_int(32) && ty.arg(1) == 0
            }
            Type => number.is_some_and(|number| {
                (DebugTypeBasic as u32..=DebugTypeTemplate as u32).contains(&number)
                    || [DebugInfoNone as u32, DebugTypeMatrix as u32].contains(&number)
                    || LATER_TYPES.contains(&number)
            }),
            Generic => self.is(operand, Either(&Type, &PARAMETER)),
            Count => {
                ty.op == Spv::TypeInt
                    || self.is(operand, Info(&[DebugLocalVariable, DebugGlobalVariable]))
            }
            Core(ops) => ops.contains(&operand.op),
            Info(ops) => ops.iter().any(|&op| Some(op as u32) == number),
            Either(a, b) => self.is(operand, *a) || self.is(operand, *b),
            OpenCl(kind) | Shader(kind) => self.is(operand, *kind),
        }
    }

    fn check_numbers(&self, op: Debug) {
        let Self { s, inst, is_opencl } = *self;
        let constant = |place: usize| s.constant(inst.arg(2 + place));
        match op {
            DebugTypeVector | DebugTypeMatrix => {
                let count = if is_opencl { Some(inst.arg(3).into()) } else { constant(1) };
                let is_suited = count.is_none_or(|count| (1..=4).contains(&count));
                require!(s, inst, is_suited, "the count of {op:?} must be from 1 to 4");
            }
            DebugTypeEnum => {
                require!(s, inst, constant(6) != Some(0), "the size of {op:?} must be above 0");
                for pair in inst.args_from(10).chunks(2) {
                    let is_pair = matches!(*pair, [value, name] if self.is(s.def(value), CONSTANT) && self.is(s.def(name), TEXT));
                    require!(
                        s,
                        inst,
                        is_pair,
                        "each enumerator must be an OpConstant and an OpString"
                    );
                }
            }
            DebugTypeArray if is_opencl => {
                let is_empty = inst.args_from(3).iter().any(|&count| s.constant(count) == Some(0));
                require!(s, inst, !is_empty, "each count of {op:?} must be above 0");
            }
            _ => {}
        }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let choices: Vec<_> = match *self {
            Any => return f.write_str("defined"),
            Number => return f.write_str("a 32-bit unsigned OpConstant"),
            Type | Generic => return f.write_str("a debug type"),
            Count => return f.write_str("an integer, or a variable's debug information"),
            Core(ops) => ops.iter().map(|op| format!("an Op{op:?}")).collect(),
            Info(ops) => ops.iter().map(|op| format!("a {op:?}")).collect(),
            Either(a, b) => vec![a.to_string(), b.to_string()],
            OpenCl(kind) | Shader(kind) => vec![kind.to_string()],
        };
        f.write_str(&choices.join(" or "))
    }
}

//! Prints the part of the header that numbers the IR's vocabulary, for `.ci/checks/c-header`.
//! It fails if something has no number.

#[allow(dead_code, non_camel_case_types)]
#[path = "../numbers.rs"]
mod numbers;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::process::ExitCode;

use numbers::{Listed, MAX_ENUM, Numbered, attr_meaning};
use spv2ir::TargetEnv;
use spv2ir::emit::Format;
use spv2ir::ir::*;
use spv2ir::passes::analysis::Uses;

fn constant<T: Numbered>(word: &str) -> String {
    format!("{}_{word}", T::C_TYPE).replace('.', "_").to_uppercase()
}

/// Each variant is a word, a number and a comment.
fn print_enum<T: Numbered>(
    doc: &str,
    variants: impl Iterator<Item = (&'static str, u32, &'static str)>,
) {
    println!("/// {doc}\ntypedef enum {} {{", T::C_TYPE);
    for (word, number, comment) in variants.chain([("max_enum", MAX_ENUM, "")]) {
        let marker = if comment.is_empty() { "" } else { " ///< " };
        println!("    {} = {number},{marker}{comment}", constant::<T>(word));
    }
    println!("}} {};\n", T::C_TYPE);
}

fn print_listed<T: Listed>(doc: &str, name: fn(T) -> &'static str, comment: fn(T) -> &'static str) {
    let variants = T::LIST.iter().map(|&it| (name(it), it.number(), comment(it)));
    print_enum::<T>(doc, [("none", 0, "")].into_iter().chain(variants));
}

fn print_flags<T: Numbered + bitflags::Flags>(doc: &str) {
    println!("/// {doc}\ntypedef uint32_t {};", T::C_TYPE);
    for flag in T::FLAGS {
        println!("#define {} {:#x}u", constant::<T>(flag.name()), flag.value().number());
    }
    println!();
}

fn unlisted<T: Listed + Debug>(all: impl IntoIterator<Item = T>) -> impl Iterator<Item = String> {
    all.into_iter().filter(|it| it.number() == 0).map(|it| format!("{it:?} to {}", T::C_TYPE))
}

fn main() -> ExitCode {
    println!("#define SPV2IR_VERSION {:?}\n", env!("CARGO_PKG_VERSION"));
    print_listed::<Op>("What an instruction does.", |op| op.info().name, |op| op.info().summary);
    print_listed("The attributes, each with the type of its value.", AttrKey::name, attr_meaning);
    let keys = Op::ALL.iter().flat_map(|op| op.info().needs.iter().chain(op.info().may));
    let mut missing: BTreeSet<String> =
        unlisted(Op::ALL.iter().copied()).chain(unlisted(keys.copied())).collect();
    macro_rules! print {
        (listed: $($ty:ident $doc:literal)*) => {$(
            print_listed($doc, $ty::name, |_| "");
            missing.extend(unlisted($ty::ALL.iter().copied()));
        )*};
        (registry: $($ty:ident $doc:literal)*) => {$(
            let variants = $ty::ALL.iter().map(|it| (it.name(), it.number(), ""));
            print_enum::<$ty>(concat!($doc, " The numbers are SPIR-V's."), variants);
        )*};
        (flags: $($ty:ident $doc:literal)*) => { $(print_flags::<$ty>($doc);)* };
    }
    print! { listed:
        Class "A family of ops."
        Stage "The stage of an entry point."
        Environment "The family of APIs that a module is for."
        MemoryModel "The rules by which invocations see each other's writes."
        Scalar "The element of a scalar or vector type."
        Sign "The signedness that an integer keeps in memory and in images."
        Space "An address space."
        AtomicOp "The operation of an atomic."
        Scan "Which earlier invocations a scan covers."
        RayProperty "Something that a ray query or a hit object knows."
        Primitive "What a stage takes or makes."
        Spacing "How tessellation divides an edge."
        Winding "The order of a tessellated triangle's vertices."
        Bound "How a depth or a stencil value that is written compares with the original."
        Interlock "What a fragment shader's critical section covers."
        DerivativeGroup "How compute invocations are grouped for derivatives."
        TargetEnv "A version of Vulkan whose rules a module must keep."
        Format "An output, as `--emit` names it. The JSON is reflection."
    }
    print! { registry:
        BuiltIn "The meaning of a built-in variable."
        Scope "A set of invocations."
        Rounding "A rounding direction."
        Hit "One of a ray query's two intersections."
        MatrixOrder "How a cooperative matrix lies in memory."
        MatrixReduction "Which components of a cooperative matrix are combined."
        MatrixUse "The place of a cooperative matrix in a product."
        Dim "The shape of an image."
        ImageFormat "How a storage image's texels are encoded."
        SamplerAddressing "What a kernel's literal sampler does outside the image."
    }
    print! { flags:
        Flags "The qualifiers of an instruction."
        Properties "What a pass may assume about an op."
        Roles "The optional operands of an instruction, which follow the fixed ones in this order."
        FastMath "What a float op may assume or do."
        Hints "What the source asks of a construct."
        Access "How memory is accessed."
        Semantics "What an atomic or a barrier orders."
        MatrixOperands "How a cooperative matrix product treats integers."
        QualifierFlags "Interpolation, precision and the other qualifiers of a declaration."
        ImageFlags "What is known of an image beyond its shape."
        StructFlags "What kind of struct a type is."
        Modes "The execution modes that take no value."
        FloatControls "How an entry point treats floats of one width."
        Uses "The ways in which code uses a variable."
    }
    missing.iter().for_each(|it| eprintln!("in bindings/c/src/numbers.rs, append {it}"));
    ExitCode::from(u8::from(!missing.is_empty()))
}

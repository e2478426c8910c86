//! What inputs and outputs may hold, and how they are interpolated.

use spirv::FPEncoding;

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    check_types(s);
    for entry in &s.entry_points {
        s.inputs_and_outputs(entry).for_each(|variable| check_interpolation(s, entry, variable));
    }
    let invariant = s.all_decorations().iter().filter(|it| it.decoration == Decoration::Invariant);
    let invariant: hashbrown::HashSet<_> = invariant.map(|it| it.target).collect();
    if !invariant.is_empty() {
        for variable in s.variables().filter(|it| !it.is_input_or_output()) {
            require!(
                s,
                variable,
                !invariant.contains(&variable.id) && !invariant.contains(&s.content(variable).id),
                ["Invariant-04677"],
                "only an input or an output can be Invariant"
            );
        }
    }
}

fn is_encoded(ty: &Inst<'_>, encodings: &[FPEncoding]) -> bool {
    ty.op == Spv::TypeFloat && encodings.iter().any(|&it| ty.args.get(1) == Some(&(it as u32)))
}

/// What no input or output may hold, unless the capability that would allow the type is absent.
type Banned = (Capability, fn(&Inst<'_>) -> bool, &'static str, &'static str);

const BANNED: &[Banned] = &[
    (
        Capability::PhysicalStorageBufferAddresses,
        |ty| ty.class() == Some(StorageClass::PhysicalStorageBuffer),
        "Input-09557",
        "a PhysicalStorageBuffer pointer",
    ),
    (
        Capability::BFloat16TypeKHR,
        |ty| is_encoded(ty, &[FPEncoding::BFloat16KHR]),
        "OpTypeFloat-10370",
        "a BFloat16",
    ),
    (
        Capability::Float8EXT,
        |ty| is_encoded(ty, &[FPEncoding::Float8E4M3EXT, FPEncoding::Float8E5M2EXT]),
        "OpTypeFloat-10823",
        "an 8-bit float",
    ),
];

fn check_types(s: &Survey<'_>) {
    for &(_, test, vuid, what) in BANNED.iter().filter(|row| s.has(row.0)) {
        let holders = s.types_holding(test);
        for variable in s.variables().filter(|it| it.is_input_or_output()) {
            require!(
                s,
                variable,
                !holders.contains(&s.data_type(variable)),
                [vuid],
                "an input or output cannot hold {what}"
            );
        }
    }
}

fn check_interpolation(s: &Survey<'_>, entry: &EntryPoint<'_>, variable: &Inst<'_>) {
    use Decoration::*;
    let (stage, is_input) = (entry.stage, variable.class() == Some(StorageClass::Input));
    let ty = s.def(s.data_type(variable));
    for decoration in s.decorations(variable.id).iter().take_while(|_| s.spend(1)) {
        match (decoration.decoration, stage, is_input) {
            (it @ (Flat | NoPerspective | Sample | Centroid), Stage::Vertex, true) => {
                require!(
                    s,
                    variable,
                    false,
                    ["Flat-06202"],
                    "a vertex shader's input cannot be {it:?}"
                )
            }
            (it @ (Flat | NoPerspective | Sample | Centroid), Stage::Fragment, false) => {
                require!(
                    s,
                    variable,
                    false,
                    ["Flat-06201"],
                    "a fragment shader's output cannot be {it:?}"
                )
            }
            _ => {}
        }
    }
    // spirv-val takes a vector of doubles.
    let is_exact = s.scalar_of(ty.id).op == Spv::TypeInt || ty.is_float(64);
    if stage == Stage::Fragment && is_input && is_exact {
        require!(
            s,
            variable,
            s.is_decorated(variable.id, Flat),
            ["Flat-04744"],
            "a fragment shader's integer or 64-bit input must be Flat"
        );
    }
}

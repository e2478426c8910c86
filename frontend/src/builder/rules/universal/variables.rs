//! What a variable of each storage class may hold, and start with.

use StorageClass::*;
use hashbrown::HashSet;

use crate::builder::rules::survey::prelude::*;

/// The storage classes whose bits nothing outside the shaders sees.
const INTERNAL: &[StorageClass] = &[
    Function,
    Private,
    Workgroup,
    CrossWorkgroup,
    UniformConstant,
    RayPayloadKHR,
    IncomingRayPayloadKHR,
    HitAttributeKHR,
    CallableDataKHR,
    IncomingCallableDataKHR,
    HitObjectAttributeNV,
    HitObjectAttributeEXT,
    TaskPayloadWorkgroupEXT,
];

pub fn check(s: &Survey<'_>) {
    let holding = |op: Spv| match s.each(&[op]).next().is_some() {
        true => s.types_holding(|ty| ty.op == op),
        false => HashSet::new(),
    };
    let (bools, matrices) = (holding(Spv::TypeBool), holding(Spv::TypeCooperativeMatrixKHR));
    if s.has(Capability::PhysicalStorageBufferAddresses) {
        for it in
            s.all_decorations().iter().filter(|it| it.decoration == Decoration::AliasedPointer)
        {
            let is_restricted = s.decoration(it.target, Decoration::RestrictPointer).is_some();
            require!(
                s,
                it,
                !is_restricted,
                "AliasedPointer and RestrictPointer exclude each other"
            );
        }
    }
    for variable in s.variables() {
        let Some(class) = variable.class() else { continue };
        let ty = s.data_type(variable);
        initializer(s, variable, class);
        if matches!(class, Function | Private | Workgroup) {
            require!(s, variable, ty != 0, "a variable in {class:?} needs a data type");
        }
        if !matches!(class, Function | Private) {
            let is_shared = matrices.contains(&ty);
            require!(
                s,
                variable,
                !is_shared,
                "only Function and Private can hold a cooperative matrix"
            );
        }
        if !INTERNAL.contains(&class) && bools.contains(&ty) {
            if variable.is_input_or_output() {
                require!(
                    s,
                    variable,
                    s.has_within(variable, Decoration::BuiltIn),
                    ["Input-07290"],
                    "a bool has no bits that {class:?} could hold, unless it is a built-in"
                );
            } else {
                require!(s, variable, false, "a bool has no bits that {class:?} could hold");
            }
        }
    }
}

fn initializer(s: &Survey<'_>, variable: &Inst<'_>, class: StorageClass) {
    let Some(value) = variable.initializer().map(|id| s.def(id)) else { return };
    require!(
        s,
        variable,
        !matches!(class, Input | TaskPayloadWorkgroupEXT),
        "a variable in {class:?} cannot have an initializer"
    );
    require!(
        s,
        variable,
        value.is_constant() || value.is_variable() && !value.is_in_function(),
        "the initializer must be a constant or a variable of the module"
    );
}

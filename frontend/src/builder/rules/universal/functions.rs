//! Functions, their types, and the pointers that a call may pass.

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    let mut follows_definition = false;
    for function in s.each(&[Spv::Function]) {
        let code = s.function_around(function);
        let parameters = code.iter().take_while(|it| it.op != Spv::Label);
        let parameters = parameters.filter(|it| it.op == Spv::FunctionParameter);
        for (parameter, &ty) in parameters.zip(s.def(function.arg(1)).args_from(1)) {
            require!(
                s,
                parameter,
                parameter.ty == ty,
                "the function's type says that it is a %{ty}"
            );
        }
        let has_body = code.iter().any(|it| it.op == Spv::Label);
        require!(
            s,
            function,
            has_body || !follows_definition,
            "a function without a body must come before those that have one"
        );
        follows_definition |= has_body;
    }
    for entry in &s.entry_points {
        let is_linked = s.decoration(entry.function, Decoration::LinkageAttributes).is_some();
        require!(s, entry, !is_linked, "an entry point's function cannot have LinkageAttributes");
    }
    for pointer in s.each(&[Spv::TypePointer]) {
        let is_function = s.def(pointer.arg(1)).op == Spv::TypeFunction;
        require!(s, pointer, !is_function, "it cannot point to a function");
    }
    for call in s.each(&[Spv::FunctionCall]) {
        let types = s.def(s.def(call.arg(0)).arg(1)).args_from(1);
        for (&id, &ty) in call.args_from(1).iter().zip(types) {
            require!(s, call, s.def(id).ty == ty, "the argument %{id} must have the type %{ty}");
            if let Some(class) = s.def(ty).class().filter(|&class| s.is_logical(class)) {
                pointer_argument(s, call, s.def(id), class);
            }
        }
    }
}

fn pointer_argument(s: &Survey<'_>, call: &Inst<'_>, argument: &Inst<'_>, class: StorageClass) {
    use StorageClass::*;
    if s.can_vary(class) || class == UniformConstant {
        return;
    }
    let id = argument.id;
    match class {
        Function | Private | Workgroup | AtomicCounter | TileImageEXT => require!(
            s,
            call,
            argument.is_variable() || argument.op == Spv::FunctionParameter,
            "the pointer %{id} must be a variable or a parameter"
        ),
        StorageBuffer => {
            require!(
                s,
                call,
                false,
                "passing %{id} needs the capability VariablePointersStorageBuffer"
            )
        }
        _ => require!(s, call, false, "a pointer into {class:?} cannot be passed to a function"),
    }
}

//! Blocks, the structs of built-ins, and what else SPIR-V asks of an interface.

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    check_nesting(s);
    for entry in &s.entry_points {
        check_uses_are_listed(s, entry);
        let mut has_block = [false; 2];
        for variable in s.listed(entry) {
            let ty = s.def(s.data_type(variable));
            check_mesh_variable(s, entry, variable);
            if is_built_in_struct(s, ty) {
                require!(
                    s,
                    variable,
                    s.is_decorated(ty.id, Decoration::Block),
                    ["Location-04919"],
                    "a struct of built-ins must be decorated Block"
                );
                let seen =
                    &mut has_block[usize::from(variable.class() == Some(StorageClass::Output))];
                require!(
                    s,
                    entry,
                    !variable.is_input_or_output() || !std::mem::replace(seen, true),
                    "it can have only one block of built-ins as input, and one as output"
                );
            }
        }
    }
}

/// A mesh shader writes arrays, over vertices or over primitives, and a fragment shader reads them.
fn check_mesh_variable(s: &Survey<'_>, entry: &EntryPoint<'_>, variable: &Inst<'_>) {
    let (is_mesh, class) = (entry.model == spirv::ExecutionModel::MeshEXT, variable.class());
    if is_mesh && class == Some(StorageClass::Output) {
        require!(
            s,
            variable,
            s.def(s.data_type(variable)).is_array(),
            "a mesh shader's output must be an array"
        );
    }
    let per_primitive = match entry.stage {
        Stage::Fragment => StorageClass::Input,
        _ if is_mesh => StorageClass::Output,
        _ => return,
    };
    require!(
        s,
        variable,
        class == Some(per_primitive) || !s.is_decorated(variable.id, Decoration::PerPrimitiveEXT),
        "in the {} stage only an {per_primitive:?} can be PerPrimitiveEXT",
        entry.stage
    );
}

/// Translation sees only the uses that leave code.
fn check_uses_are_listed(s: &Survey<'_>, entry: &EntryPoint<'_>) {
    let listed: smallvec::SmallVec<[_; 16]> = s.listed(entry).map(|it| it.at).collect();
    for variable in s.variables_used(entry).iter().map(|&id| s.def(id)) {
        let belongs = variable.is_input_or_output() || s.version >= Version::new(1, 4);
        require!(
            s,
            entry,
            !belongs || listed.binary_search(&variable.at).is_ok(),
            "it uses %{}, and does not list it",
            variable.id
        );
    }
}

/// Either all of a struct's members are built-ins, or none is.
fn is_built_in_struct(s: &Survey<'_>, ty: &Inst<'_>) -> bool {
    ty.op == Spv::TypeStruct && s.member_decoration(ty.id, 0, Decoration::BuiltIn).is_some()
}

fn check_nesting(s: &Survey<'_>) {
    let is_block = |ty: &Inst<'_>| {
        s.is_decorated(ty.id, Decoration::Block) || s.is_decorated(ty.id, Decoration::BufferBlock)
    };
    let mut holding_blocks = hashbrown::HashSet::new();
    for ty in s.each(&[Spv::TypeStruct]) {
        for &member in ty.args {
            let inner = s.without_arrays(member);
            if inner.op != Spv::TypeStruct {
                continue;
            }
            require!(
                s,
                ty,
                !is_built_in_struct(s, s.def(member)),
                "%{member} has built-ins, so it cannot be a member of a struct"
            );
            if is_block(inner) || holding_blocks.contains(&inner.id) {
                require!(s, ty, !is_block(ty), "a Block or BufferBlock cannot hold another");
                holding_blocks.insert(ty.id);
            }
        }
    }
}

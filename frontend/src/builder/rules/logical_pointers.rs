//! What may be done with a logical pointer, and with a variable pointer.

use hashbrown::{HashMap, HashSet};
use spirv::AddressingModel;

use super::survey::prelude::*;

/// What makes a variable pointer.
const CHOOSERS: &[Spv] = &[
    Spv::Select,
    Spv::Phi,
    Spv::FunctionCall,
    Spv::PtrAccessChain,
    Spv::UntypedPtrAccessChainKHR,
    Spv::Load,
    Spv::ConstantNull,
];

/// The access chains, each with the place of its base and of its first index into the pointee.
pub const CHAINS: [(Spv, usize, usize); 8] = [
    (Spv::AccessChain, 0, 1),
    (Spv::InBoundsAccessChain, 0, 1),
    (Spv::PtrAccessChain, 0, 2),
    (Spv::InBoundsPtrAccessChain, 0, 2),
    (Spv::UntypedAccessChainKHR, 1, 2),
    (Spv::UntypedInBoundsAccessChainKHR, 1, 2),
    (Spv::UntypedPtrAccessChainKHR, 1, 3),
    (Spv::UntypedInBoundsPtrAccessChainKHR, 1, 3),
];

pub fn check(s: &Survey<'_>) {
    let model = s.addressing_model();
    if !matches!(model, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)) {
        return;
    }
    check_opaque(s);
    check_variables(s);
    let mut chosen = Vec::new();
    s.each(CHOOSERS).filter(|it| logical_class(s, it.ty).is_some()).for_each(|it| chosen.push(it));
    for inst in chosen.iter().copied().chain(s.each(&[Spv::Function])) {
        require_variable(s, inst, inst.ty, "give");
    }
    if !chosen.is_empty() {
        check_variable_pointers(s, &chosen);
    }
}

/// The storage class of a type, if it is that of a logical pointer.
#[inline(always)]
fn logical_class(s: &Survey<'_>, ty: Id) -> Option<StorageClass> {
    let pointer = Some(s.def(ty)).filter(|ty| ty.is_pointer_type())?;
    pointer.class().filter(|&it| it != StorageClass::PhysicalStorageBuffer)
}

/// The capability that lets a pointer of this class be a variable pointer.
pub fn variable_pointer_capability(class: StorageClass) -> Option<Capability> {
    match class {
        StorageClass::StorageBuffer => Some(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => Some(Capability::VariablePointers),
        _ => None,
    }
}

/// Requires that `ty`, if it is a logical pointer's, may be a variable pointer's.
#[inline(always)]
fn require_variable(s: &Survey<'_>, inst: &Inst<'_>, ty: Id, verb: &str) {
    logical_class(s, ty).into_iter().for_each(|class| require_varying(s, inst, class, verb));
}

fn require_varying(s: &Survey<'_>, inst: &Inst<'_>, class: StorageClass, verb: &str) {
    match variable_pointer_capability(class) {
        Some(needed) => require!(
            s,
            inst,
            s.has(needed),
            "it needs the capability {needed:?} to {verb} a {class:?} pointer"
        ),
        None => require!(
            s,
            inst,
            false,
            "it can {verb} a logical pointer only to StorageBuffer or Workgroup, not to {class:?}"
        ),
    }
}

/// A logical pointer has no bits, and is no part of a composite value.
fn check_opaque(s: &Survey<'_>) {
    use Spv::*;
    let is_logical = |&id: &Id| logical_class(s, s.def(id).ty).is_some();
    let takers = [
        (Bitcast, 1),
        (ConvertPtrToU, 1),
        (CompositeInsert, 1),
        (CompositeConstruct, usize::MAX),
        (CompositeConstructReplicateEXT, 1),
        (ConstantComposite, usize::MAX),
        (SpecConstantComposite, usize::MAX),
    ];
    for (op, count) in takers {
        for inst in s.each(&[op]).filter(|it| count == 1 || s.def(it.ty).op != TypeVector) {
            let takes = inst.args.iter().take(count).any(is_logical);
            require!(s, inst, !takes, "it cannot take a logical pointer");
        }
    }
    for inst in s.each(&[Bitcast, ConvertUToPtr, CompositeExtract]) {
        require!(s, inst, logical_class(s, inst.ty).is_none(), "it cannot give a logical pointer");
    }
    for inst in s.each(&[Store]) {
        require_variable(s, inst, s.def(inst.arg(1)).ty, "store");
    }
}

fn check_variables(s: &Survey<'_>) {
    let pointers = s.each(&[Spv::TypePointer, Spv::TypeUntypedPointerKHR]);
    let is_logical = |&id: &Id| logical_class(s, id).is_some();
    let holders = s.each(&[Spv::TypeStruct, Spv::TypeArray, Spv::TypeRuntimeArray]);
    let is_held = pointers.filter_map(Inst::pointee).any(|it| is_logical(&it))
        || holders.flat_map(|it| s.parts_of(it.id)).any(is_logical)
        || s.each(&[Spv::UntypedVariableKHR]).any(|it| is_logical(&it.arg(1)));
    if !is_held {
        return;
    }
    for &class in &classes_in_use(s) {
        let holding = s.types_holding(|ty| logical_class(s, ty.id) == Some(class));
        let pointer = s.each(&[Spv::TypePointer, Spv::TypeUntypedPointerKHR]);
        let pointer =
            pointer.into_iter().find(|it| it.class() == Some(class)).map_or(0, |it| it.id);
        for variable in s.variables().filter(|it| holding.contains(&s.data_type(it))) {
            require_variable(s, variable, pointer, "hold");
            require!(
                s,
                variable,
                matches!(variable.class(), Some(StorageClass::Function | StorageClass::Private)),
                "a logical pointer can be kept only in Function or Private memory"
            );
        }
    }
}

fn classes_in_use(s: &Survey<'_>) -> Vec<StorageClass> {
    let pointers = s.each(&[Spv::TypePointer, Spv::TypeUntypedPointerKHR]);
    let mut classes: Vec<_> = pointers.filter_map(|it| logical_class(s, it.id)).collect();
    classes.sort_unstable();
    classes.dedup();
    classes
}

/// For each pointer, those that come from it.
#[derive(Default)]
struct Flows(HashMap<Id, Vec<Id>>);

impl Flows {
    /// By the instructions that derive one pointer from others.
    fn direct(s: &Survey<'_>) -> Self {
        let mut flows = Self::default();
        for (op, base, _) in CHAINS {
            s.each(&[op]).for_each(|inst| flows.add(s, inst.arg(base), inst.id));
        }
        for inst in s.each(&[Spv::CopyObject, Spv::Select, Spv::Phi]) {
            inst.args.iter().for_each(|&from| flows.add(s, from, inst.id));
        }
        flows
    }

    /// By calls and through variables. A function or a variable stands for what it gives or holds.
    fn add_indirect(&mut self, s: &Survey<'_>) {
        for call in s.each(&[Spv::FunctionCall]) {
            let code = s.function_around(s.def(call.arg(0))).iter().skip(1);
            let params = code.take_while(|it| it.op == Spv::FunctionParameter);
            call.args_from(1).iter().zip(params).for_each(|(&from, to)| self.add(s, from, to.id));
            self.add(s, call.arg(0), call.id);
        }
        for inst in s.each(&[Spv::ReturnValue]) {
            self.add(s, inst.arg(0), s.function_around(inst).first().map_or(0, |it| it.id));
        }
        s.each(&[Spv::Store]).for_each(|inst| self.add(s, inst.arg(1), inst.arg(0)));
        s.each(&[Spv::Load]).for_each(|inst| self.add(s, inst.arg(0), inst.id));
    }

    fn add(&mut self, s: &Survey<'_>, from: Id, to: Id) {
        if [from, to].iter().all(|&id| logical_class(s, s.def(id).ty).is_some()) {
            self.0.entry(from).or_default().push(to);
        }
    }

    fn after(&self, id: Id) -> &[Id] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }

    /// These pointers, and all that come from them.
    fn spread(&self, mut pending: Vec<Id>) -> HashSet<Id> {
        let mut reached = HashSet::new();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(self.after(id));
            }
        }
        reached
    }
}

fn check_variable_pointers(s: &Survey<'_>, chosen: &[&Inst<'_>]) {
    let mut flows = Flows::direct(s);
    if !s.has(Capability::VariablePointers) {
        check_one_buffer(s, &flows);
    }
    flows.add_indirect(s);
    let matrices = s.types_holding(|ty| ty.op == Spv::TypeMatrix);
    let in_matrix = flows.spread(chains_into_matrices(s));
    for inst in chosen {
        let Some(pointee) = s.def(inst.ty).pointee() else { continue };
        require!(
            s,
            inst,
            !matrices.contains(&pointee) && !in_matrix.contains(&inst.id),
            "a variable pointer cannot point to a matrix, into one, or to what holds one"
        );
        require!(
            s,
            inst,
            !(s.def(pointee).is_array() && s.is_block(s.without_arrays(pointee).id)),
            "a variable pointer cannot point to an array of blocks"
        );
    }
    let variable = flows.spread(chosen.iter().map(|it| it.id).collect());
    for (op, place) in [(Spv::ArrayLength, 0), (Spv::UntypedArrayLengthKHR, 1)] {
        for inst in s.each(&[op]) {
            let is_variable = variable.contains(&inst.arg(place));
            require!(s, inst, !is_variable, "it cannot take a variable pointer");
        }
    }
}

fn chains_into_matrices(s: &Survey<'_>) -> Vec<Id> {
    let mut found = Vec::new();
    for (op, base, first) in CHAINS {
        for chain in s.each(&[op]) {
            let mut ty = s.type_of(chain.arg(base)).pointee().unwrap_or(chain.arg(0));
            for &index in chain.args_from(first) {
                found.extend((s.def(ty).op == Spv::TypeMatrix).then_some(chain.id));
                let member = s.constant(index).filter(|_| s.def(ty).op == Spv::TypeStruct);
                ty = s.parts_of(ty).get(member.unwrap_or(0) as usize).copied().unwrap_or(0);
            }
        }
    }
    found
}

/// With only VariablePointersStorageBuffer, a choice stays within one buffer.
fn check_one_buffer(s: &Survey<'_>, flows: &Flows) {
    let mut pending: Vec<_> = s.variables().map(|it| (it.id, it.id)).collect();
    let mut sources = HashMap::new();
    while let Some((id, variable)) = pending.pop() {
        match sources.get(&id) {
            None => {
                sources.insert(id, variable);
                pending.extend(flows.after(id).iter().map(|&next| (next, variable)));
            }
            Some(&other) => require!(
                s,
                s.def(id),
                other == variable,
                "it needs the capability VariablePointers to choose between two variables"
            ),
        }
    }
}

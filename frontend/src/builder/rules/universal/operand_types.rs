//! What arithmetic and composite instructions ask of types, beyond what decides their meaning:
//! signedness, widths, and types that are the same and not only alike.

use spirv::Capability;

use spirv::Op::*;

use crate::builder::rules::survey::prelude::*;

#[derive(Clone, Copy)]
enum Rule {
    UnsignedResult,
    /// The operands at these places are unsigned.
    Unsigned(&'static [usize]),
    /// The operand at this place is a constant instruction, and not only known.
    Constant(usize),
    /// The operands at these places have the result's type.
    AsResult(&'static [usize]),
    /// This many of the first operands have the result's component type.
    Components(usize),
    /// Both members of the result and both operands have one type.
    Pair,
    NoCooperativeMatrix,
}

const RULES: &[(&[Spv], Rule)] = {
    use Rule::*;
    &[
        (&[UDiv, UMod, ConvertFToU, UConvert, ConvertPtrToU, UDot, UDotAccSat], UnsignedResult),
        (
            &[ArrayLength, UntypedArrayLengthKHR, CooperativeMatrixLengthKHR, ReadClockKHR],
            UnsignedResult,
        ),
        (&[IAddCarry, ISubBorrow, UMulExtended, SetMeshOutputsEXT], Unsigned(&[0, 1])),
        (&[EmitMeshTasksEXT], Unsigned(&[0, 1, 2])),
        (&[ExecuteCallableKHR, ConvertUToAccelerationStructureKHR], Unsigned(&[0])),
        (&[ReportIntersectionKHR, HitObjectRecordMissNV], Unsigned(&[1])),
        (&[HitObjectRecordMissEXT, HitObjectRecordMissMotionEXT], Unsigned(&[2])),
        (
            &[
                HitObjectTraceRayNV,
                HitObjectTraceRayMotionNV,
                HitObjectTraceRayEXT,
                HitObjectTraceRayMotionEXT,
                HitObjectTraceReorderExecuteEXT,
                HitObjectTraceMotionReorderExecuteEXT,
            ],
            Unsigned(&[3, 4, 5, 6]),
        ),
        (&[EmitStreamVertex, EndStreamPrimitive], Constant(0)),
        (&[CooperativeMatrixLoadKHR], Constant(1)),
        (&[CooperativeMatrixStoreKHR, GroupNonUniformQuadSwap], Constant(2)),
        (&[UDiv, UMod, ExpectKHR, BitFieldInsert], AsResult(&[0, 1])),
        (&[BitReverse, BitFieldSExtract, BitFieldUExtract], AsResult(&[0])),
        (&[SDotAccSat, UDotAccSat, SUDotAccSat], AsResult(&[2])),
        (&[AtomicCompareExchange, AtomicCompareExchangeWeak], AsResult(&[4, 5])),
        (&[VectorExtractDynamic], Components(1)),
        (&[VectorInsertDynamic, VectorShuffle], Components(2)),
        (&[IAddCarry, ISubBorrow, UMulExtended, SMulExtended], Pair),
        (
            &[FRem, FMod, UMod, SRem, SMod, Not, BitwiseAnd, BitwiseOr, BitwiseXor],
            NoCooperativeMatrix,
        ),
        (&[ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic, Select], NoCooperativeMatrix),
    ]
};

pub fn check(s: &Survey<'_>) {
    let has_matrices = s.has(Capability::CooperativeMatrixKHR);
    for &(ops, rule) in RULES {
        if has_matrices || !matches!(rule, Rule::NoCooperativeMatrix) {
            s.for_each_operation(ops, |inst| apply(s, inst, rule));
        }
    }
    for inst in s
        .each(&[CompositeConstruct])
        .filter(|inst| matches!(s.def(inst.ty).op, TypeVector | TypeVectorIdEXT))
    {
        let has_enough = inst.args.len() > 1 || s.has(Capability::LongVectorEXT);
        require!(s, inst, has_enough, "a vector needs at least two constituents");
        components(s, inst, inst.args.len());
    }
    s.each(&[SDot, SDotAccSat, UDot, UDotAccSat, SUDot, SUDotAccSat])
        .for_each(|dot| integer_dot(s, dot));
    for vector in s.each(&[TypeVectorIdEXT]) {
        require!(s, vector, s.type_of(vector.arg(1)).is_int(32), "the count must have 32 bits");
    }
    s.for_each_operation(&[QuantizeToF16], |inst| {
        require!(s, inst, s.scalar_of(inst.ty).is_float(32), "it must work on 32-bit floats");
    });
    s.each(&[Select, Phi]).for_each(|inst| choice(s, inst));
    s.each(&[CopyLogical]).for_each(|inst| logical_copy(s, inst));
    s.each(&[CooperativeMatrixMulAddKHR]).for_each(|inst| matrix_uses(s, inst));
}

#[inline(always)]
fn apply(s: &Survey<'_>, inst: &Inst<'_>, rule: Rule) {
    let operands = |places: &'static [usize]| places.iter().map(|&place| inst.arg(place));
    match rule {
        Rule::UnsignedResult => {
            require!(s, inst, !s.is_signed(inst.ty), "the result type must be unsigned")
        }
        Rule::Constant(place) => {
            require!(
                s,
                inst,
                s.def(inst.arg(place)).is_constant(),
                "%{} must be a constant",
                inst.arg(place)
            )
        }
        Rule::Unsigned(places) => operands(places)
            .for_each(|id| require!(s, inst, !s.is_signed(s.def(id).ty), "%{id} must be unsigned")),
        Rule::AsResult(places) => operands(places).for_each(|id| {
            require!(s, inst, s.def(id).ty == inst.ty, "%{id} must have the result's type")
        }),
        Rule::Components(count) => components(s, inst, count),
        Rule::Pair => {
            let types = [s.def(inst.arg(0)).ty, s.def(inst.arg(1)).ty];
            let is_same = types[0] == types[1] && s.parts_of(inst.ty) == types;
            require!(s, inst, is_same, "both operands and both members must have one type")
        }
        Rule::NoCooperativeMatrix => {
            let is_matrix = s.def(inst.ty).op == TypeCooperativeMatrixKHR;
            require!(s, inst, !is_matrix, "it cannot work on a cooperative matrix")
        }
    }
}

#[inline(always)]
fn components(s: &Survey<'_>, inst: &Inst<'_>, count: usize) {
    let component = s.scalar_of(inst.ty).id;
    for &id in inst.args.iter().take(count) {
        let ty = s.def(id).ty;
        let is_same = ty == inst.ty || ty == component || s.scalar_of(ty).id == component;
        require!(s, inst, is_same, "%{id} must have the result's component type");
    }
}

fn integer_dot(s: &Survey<'_>, dot: &Inst<'_>) {
    let ty = s.type_of(dot.arg(0));
    // Packed vectors are scalars, of any signedness.
    if ty.op == TypeInt {
        return;
    }
    let is_bytes = s.scalar_of(ty.id).is_int(8) && ty.op == TypeVector && ty.arg(1) == 4;
    let is_declared = s.has(Capability::DotProductInputAll)
        || is_bytes && s.has(Capability::DotProductInput4x8Bit);
    require!(s, dot, is_declared, "these vectors need the capability DotProductInputAll");
    match dot.op {
        UDot | UDotAccSat => apply(s, dot, Rule::Unsigned(&[0, 1])),
        SUDot | SUDotAccSat => apply(s, dot, Rule::Unsigned(&[1])),
        _ => {}
    }
}

fn choice(s: &Survey<'_>, inst: &Inst<'_>) {
    let ty = s.def(inst.ty);
    let is_handle = matches!(ty.op, TypeImage | TypeSampler | TypeSampledImage);
    require!(s, inst, !is_handle, "it cannot choose between images or samplers");
    if inst.op == Select && s.version < Version::new(1, 4) {
        let is_whole = match ty.op {
            TypeVector => s.type_of(inst.arg(0)).op != TypeVector,
            op => matches!(op, TypeArray | TypeStruct | TypeMatrix),
        };
        require!(s, inst, !is_whole, "one condition for a whole composite needs SPIR-V 1.4");
    }
}

fn logical_copy(s: &Survey<'_>, copy: &Inst<'_>) {
    let from = s.def(copy.arg(0)).ty;
    require!(s, copy, from != copy.ty, "the result type must differ from the operand's");
    let (mut pending, mut seen) = (vec![(from, copy.ty)], hashbrown::HashSet::new());
    while let Some((a, b)) = pending.pop() {
        if a != b && seen.insert((a, b)) && s.spend(1 + s.parts_of(a).len() / 8) {
            let is_aggregate = match s.def(a).op {
                TypeArray => s.def(a).arg(1) == s.def(b).arg(1),
                op => op == TypeStruct,
            };
            require!(s, copy, is_aggregate, "%{a} and %{b} must be one type");
            pending.extend(
                s.parts_of(a)
                    .iter()
                    .copied()
                    .zip(s.parts_of(b).iter().copied())
                    .filter(|_| is_aggregate),
            );
        }
    }
}

fn matrix_uses(s: &Survey<'_>, inst: &Inst<'_>) {
    use spirv::CooperativeMatrixUse::*;
    let [a, b, c] = [0, 1, 2].map(|place| s.type_of(inst.arg(place)));
    let sum = MatrixAccumulatorKHR;
    for (ty, wanted) in [(a, MatrixAKHR), (b, MatrixBKHR), (c, sum), (s.def(inst.ty), sum)] {
        let is_suited = s.constant(ty.arg(4)).is_none_or(|found| found == wanted as u64);
        require!(s, inst, is_suited, "the type %{} must have the use {wanted:?}", ty.id);
    }
}

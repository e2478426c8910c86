//! What a GPU has of integers, vectors, composite ops and atomics.

use spv2ir_ir::{AtomicOp, Op, Scalar, Type};

use super::Set;

subject! {
    /// What a GPU has of integers, vectors, composite ops and atomics.
    Arithmetic {
        /// The ops that it has, among those that [`Alu`](crate::lower::Alu) can expand.
        composite_ops: Set<Op> = Set::new(),
        /// How many components one of its ALU ops works on.
        lanes: VectorLanes = VectorLanes::default(),
        /// Whether it computes on 8-bit integers.
        int8: bool = false,
        /// Whether it computes on 16-bit integers.
        int16: bool = true,
        /// Whether it computes on 64-bit integers.
        int64: bool = true,
        /// Whether it divides integers.
        division: bool = true,
        /// Whether a division by a constant becomes a multiplication even though it divides.
        multiply_for_constant_divisors: bool = true,
        /// The atomic operations that it has.
        atomics: Atomics = Atomics::default(),
    }
}

subject! {
    /// How many components one ALU op works on, by their width. With 1 everywhere, a GPU is scalar.
    VectorLanes {
        /// Of 8 bits.
        bits8: u32 = 1,
        /// Of 16 bits.
        bits16: u32 = 1,
        /// Of 32 bits, and bools.
        bits32: u32 = 1,
        /// Of 64 bits.
        bits64: u32 = 1,
    }
}

subject! {
    /// The atomic operations that a GPU has, by the type in memory. It always has loads, stores and
    /// compare-and-swap.
    Atomics {
        /// On integers of up to 32 bits.
        int32: Set<AtomicOp> = on_integers(),
        /// On 64-bit integers.
        int64: Set<AtomicOp> = on_integers(),
        /// On 16-bit floats and vectors of them.
        float16: Set<AtomicOp> = on_floats(),
        /// On 32-bit floats.
        float32: Set<AtomicOp> = on_floats(),
        /// On 64-bit floats.
        float64: Set<AtomicOp> = on_floats(),
    }
}

fn on_integers() -> Set<AtomicOp> {
    AtomicOp::ALL.iter().copied().filter(|op| !op.is_float()).collect()
}

fn on_floats() -> Set<AtomicOp> {
    AtomicOp::ALL.iter().copied().filter(|&op| op.is_float() || op == AtomicOp::Exchange).collect()
}

impl Arithmetic {
    pub(super) fn minimal() -> Self {
        use AtomicOp::*;
        let none = Set::new();
        let int32 = [Exchange, IAdd, And, Or].into();
        Self {
            int16: false,
            int64: false,
            division: false,
            atomics: Atomics { int32, int64: none, float16: none, float32: none, float64: none },
            ..Self::default()
        }
    }

    pub(super) fn vector() -> Self {
        use Op::*;
        Self {
            composite_ops: [IAbs, UBitfieldExtract, SBitfieldExtract, Fract, FClamp, Dot, Any, All]
                .into(),
            lanes: VectorLanes { bits8: 4, bits16: 2, bits32: 4, bits64: 1 },
            int8: true,
            ..Self::default()
        }
    }
}

impl VectorLanes {
    pub(crate) fn of(&self, scalar: Scalar) -> u32 {
        let lanes = match scalar.bits() {
            8 => self.bits8,
            16 => self.bits16,
            64 => self.bits64,
            _ => self.bits32,
        };
        lanes.max(1)
    }

    pub(crate) fn is_scalar(&self) -> bool {
        self.bits8.max(self.bits16).max(self.bits32).max(self.bits64) <= 1
    }
}

impl Atomics {
    pub(crate) fn has(&self, op: AtomicOp, ty: Type) -> bool {
        let ops = match ty.element() {
            Some(Scalar::I64) => &self.int64,
            Some(Scalar::F32) => &self.float32,
            Some(Scalar::F64) => &self.float64,
            _ if ty.is_float() => &self.float16,
            _ => &self.int32,
        };
        ops.contains(op)
    }
}

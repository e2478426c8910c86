//! Arithmetic, logic, comparisons, conversions and atomics.

use spirv::{GlslStd450Op as Glsl, Op as Spv, SpvAmdGcnShaderOp as Gcn};
use spv2ir_ir::{AtomicOp, Op};

pairs! {
    /// One ALU op, with the same operands in the same order.
    Alu: Spv => Op {
        SNegate => INeg, IAdd, ISub, IMul, UDiv, SDiv, UMod => URem, SRem, SMod,
        FNegate => FNeg, FAdd, FSub, FMul, FDiv, FRem, FMod, FmaKHR => Fma,
        ShiftLeftLogical => Shl, ShiftRightLogical => UShr, ShiftRightArithmetic => SShr,
        BitFieldInsert => BitfieldInsert, BitReverse, BitCount,
        BitFieldSExtract => SBitfieldExtract, BitFieldUExtract => UBitfieldExtract,
        ULessThan => ULt, ULessThanEqual => ULe, SLessThan => SLt, SLessThanEqual => SLe,
        FOrdEqual => FEq, FOrdNotEqual | LessOrGreater => FNe,
        FOrdLessThan => FLt, FOrdLessThanEqual => FLe,
        FUnordEqual => FEqU, FUnordNotEqual => FNeU,
        FUnordLessThan => FLtU, FUnordLessThanEqual => FLeU, IsNan, IsInf,
        ConvertFToU => FToU, ConvertFToS => FToS, ConvertUToF => UToF, ConvertSToF => SToF,
        QuantizeToF16 => QuantizeF16, ArithmeticFenceEXT => Fence,
    }
    /// As [`Alu`], for integers, where the IR's op also takes bools.
    Bitwise: Spv => Op {
        Not, BitwiseAnd => And, BitwiseOr => Or, BitwiseXor => Xor, IEqual => IEq, INotEqual => INe,
    }
    /// As [`Alu`], for bools, where the IR's op also takes integers.
    Logical: Spv => Op {
        LogicalNot => Not, LogicalAnd => And, LogicalOr => Or,
        LogicalEqual => IEq, LogicalNotEqual => INe,
    }
    /// From a vector of bools to one.
    BoolReductions: Spv => Op { Any, All }
    /// Conversions to another width.
    Resizes: Spv => Op { UConvert, SConvert, FConvert }
    /// A vector's component at an index that is a value.
    DynamicComponents: Spv => Op {
        VectorExtractDynamic => ExtractDynamic, VectorInsertDynamic => InsertDynamic,
    }
    /// The opcode gives a struct, and the op gives its second member.
    HighHalves: Spv => Op {
        IAddCarry => UAddCarry, ISubBorrow => USubBorrow,
        UMulExtended => UMulHigh, SMulExtended => SMulHigh,
    }
    /// Dot products of integers.
    IntegerDots: Spv => Op { UDot, SDot, SUDot }
    /// Dot products of integers that add a third operand.
    AccumulatingDots: Spv => Op {
        UDotAccSat => UDotAddSat, SDotAccSat => SDotAddSat, SUDotAccSat => SUDotAddSat,
    }
    /// What a module promises or expects of a value.
    Assumptions: Spv => Op { AssumeTrueKHR => Assume, ExpectKHR => Expect }
    /// Atomics that combine memory with one value.
    Atomics: Spv => AtomicOp {
        AtomicExchange => Exchange, AtomicIAdd => IAdd, AtomicISub => ISub,
        AtomicUMin => UMin, AtomicUMax => UMax, AtomicSMin => SMin, AtomicSMax => SMax,
        AtomicAnd => And, AtomicOr => Or, AtomicXor => Xor,
        AtomicFAddEXT => FAdd, AtomicFMinEXT => FMin, AtomicFMaxEXT => FMax,
    }
    /// As [`Alu`], in `GLSL.std.450`.
    GlslAlu: Glsl => Op {
        // `Round` leaves the direction of a half open.
        RoundEven | Round => RoundEven, Trunc, Floor, Ceil, Fract,
        FAbs, FSign, SAbs => IAbs, SSign => ISign, Radians, Degrees,
        Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
        Pow, Exp, Log, Exp2, Log2, Sqrt, InverseSqrt => Rsqrt, Ldexp,
        FMin, UMin, SMin, NMin, FMax, UMax, SMax, NMax, FClamp, UClamp, SClamp, NClamp,
        FMix => Mix, Step, SmoothStep,
        // It may be rounded twice.
        Fma => FMad,
        Length, Distance, Cross, Normalize, FaceForward, Reflect,
        PackSnorm4x8, PackUnorm4x8, PackSnorm2x16, PackUnorm2x16, PackHalf2x16,
        UnpackSnorm4x8, UnpackUnorm4x8, UnpackSnorm2x16, UnpackUnorm2x16, UnpackHalf2x16,
        FindILsb => FindLsb, FindSMsb => SFindMsb, FindUMsb => UFindMsb,
    }
    /// As [`Alu`], in `SPV_AMD_gcn_shader`.
    GcnAlu: Gcn => Op { CubeFaceIndexAMD => CubeFace, CubeFaceCoordAMD => CubeCoord }
}

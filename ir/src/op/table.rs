//! The table of ops. A group is a class, properties, operands, results and extras, then the ops
//! that share them.

use super::{Class, OpInfo, Operand, Properties, Rule, Rule::*};
use crate::{AttrKey, Roles, Scalar, Type};

macro_rules! info {
    ($name:ident $summary:literal $class:ident [$($property:ident)*]
     ($($operand:ident: $rule:expr),*) ($($result:expr),*)
     [$(needs($($key:ident: $needs:ident),*))? $(may($($may:ident)*))? $(roles($($role:ident)*))?]) => {
        OpInfo {
            name: stringify!($name),
            class: Class::$class,
            properties: Properties::empty()$(.union(Properties::$property))*,
            operands: &[$(Operand { name: stringify!($operand), rule: $rule }),*],
            roles: Roles::empty()$($(.union(Roles::$role))*)?,
            results: &[$($result),*],
            needs: &[$($(AttrKey::$needs),*)?],
            may: &[$($(AttrKey::$may),*)?],
            summary: $summary,
            plain: None,
        }
        .with_plain_signature()
    };
}

macro_rules! ops {
    ($($class:ident $properties:tt $operands:tt -> $results:tt $extras:tt {
        $($variant:ident $name:ident $summary:literal)*
    })*) => {
        /// What an instruction does. [`Op::info`] gives the signature that the summaries refer to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Op {
            $($(#[doc = $summary] $variant,)*)*
        }

        /// Hands each op's row to the macro `method`.
        macro_rules! for_each_op {
            () => { $($(method!($variant $name $summary $properties $operands $results $extras);)*)* };
        }
        pub(crate) use for_each_op;

        pub(super) const ROWS: [OpInfo; Op::ALL.len()] =
            [$($(info!($name $summary $class $properties $operands $results $extras),)*)*];

        impl Op {
            /// Every op.
            pub const ALL: &'static [Self] = &[$($(Self::$variant,)*)*];

            /// The op that has this name in IR text.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($(stringify!($name) => Some(Self::$variant),)*)*
                    _ => None,
                }
            }
        }
    };
}

static TABLE: [OpInfo; Op::ALL.len()] = ROWS;

impl Op {
    /// Its name, signature and properties.
    #[inline]
    pub const fn info(self) -> &'static OpInfo {
        &TABLE[self as usize]
    }
}

impl std::fmt::Display for Op {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.info().name)
    }
}

const BOOL: Rule = Is(Type::BOOL);
const I32: Rule = Is(Type::I32);
const F32: Rule = Is(Type::F32);
const F32X2: Rule = Is(Type::vector(Scalar::F32, 2));
const F32X3: Rule = Is(Type::vector(Scalar::F32, 3));
const F32X4: Rule = Is(Type::vector(Scalar::F32, 4));
const I32X2: Rule = Is(Type::vector(Scalar::I32, 2));
const I32X3: Rule = Is(Type::vector(Scalar::I32, 3));
const I32X4: Rule = Is(Type::vector(Scalar::I32, 4));

ops! {
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int) -> (Same) [] {
        INeg ineg "`-a`, wrapping."
        IAbs iabs "The magnitude of signed `a`, wrapping."
        ISign isign "-1, 0 or 1, by the sign of `a`."
        BitReverse bit_reverse "The bits of `a` in reverse order."
        FindLsb find_lsb "The position of the lowest set bit, or -1."
        UFindMsb ufind_msb "The position of the highest set bit, or -1."
        SFindMsb sfind_msb "The position of the highest bit that differs from the sign, or -1."
        Clz clz "The number of leading zeros."
        Ctz ctz "The number of trailing zeros."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE COMMUTATIVE] (a: Int, b: Same) -> (Same) [] {
        IAdd iadd "`a + b`, wrapping."
        IMul imul "`a * b`, wrapping."
        UMin umin "The unsigned minimum."
        UMax umax "The unsigned maximum."
        SMin smin "The signed minimum."
        SMax smax "The signed maximum."
        UMulHigh umul_high "The high half of the unsigned product."
        SMulHigh smul_high "The high half of the signed product."
        UAddCarry uadd_carry "1 if the unsigned sum overflows, or else 0."
        UAddSat uadd_sat "The unsigned sum, clamped."
        SAddSat sadd_sat "The signed sum, clamped."
        UHadd uhadd "The unsigned mean, rounded down."
        SHadd shadd "The signed mean, rounded down."
        URhadd urhadd "The unsigned mean, rounded up."
        SRhadd srhadd "The signed mean, rounded up."
        UAbsDiff uabs_diff "The distance between unsigned `a` and `b`."
        SAbsDiff sabs_diff "The distance between signed `a` and `b`."
        UMul24 umul24 "`a * b`, where both fit in 24 unsigned bits."
        SMul24 smul24 "`a * b`, where both fit in 24 signed bits."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int, b: Same) -> (Same) [] {
        ISub isub "`a - b`, wrapping."
        USubBorrow usub_borrow "1 if unsigned `a < b`, or else 0."
        USubSat usub_sat "The unsigned difference, clamped."
        SSubSat ssub_sat "The signed difference, clamped."
        Rotate rotate "`a` rotated left by `b`, modulo its width."
    }
    Alu [PURE COMPONENTWISE] (a: Int, b: Same) -> (Same) [] {
        UDiv udiv "The unsigned quotient; any value when `b` is 0."
        SDiv sdiv "The signed quotient, toward zero; any value when `b` is 0 or it overflows."
        URem urem "The unsigned remainder."
        SRem srem "The signed remainder with the sign of `a`."
        SMod smod "The signed remainder with the sign of `b`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int, b: Same, c: Same) -> (Same) [] {
        UClamp uclamp "`umin(umax(a, b), c)`."
        SClamp sclamp "`smin(smax(a, b), c)`."
        UMadSat umad_sat "Unsigned `a * b + c`, clamped."
        SMadSat smad_sat "Signed `a * b + c`, clamped."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Bits) -> (Same) [] { Not not "The complement." }
    Alu [PURE SPECULATABLE COMPONENTWISE COMMUTATIVE] (a: Bits, b: Same) -> (Same) [] {
        And and "The bitwise and."
        Or or "The bitwise or."
        Xor xor "The bitwise exclusive or."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int, count: Ints) -> (Same) [] {
        Shl shl "`a` shifted left; any value when `count` is its width or more."
        UShr ushr "`a` shifted right with zeros, with the same limit."
        SShr sshr "`a` shifted right with its sign, with the same limit."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int, offset: IntScalar, count: IntScalar) -> (Same) [] {
        UBitfieldExtract ubitfield_extract "`count` bits from `offset`, widened with zeros."
        SBitfieldExtract sbitfield_extract "`count` bits from `offset`, widened with their sign."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int, b: Same, offset: IntScalar, count: IntScalar) -> (Same) [] {
        BitfieldInsert bitfield_insert "`a`, with the low `count` bits of `b` at `offset`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int) -> (Ints) [] {
        BitCount bit_count "The number of set bits."
        UConvert uconvert "Unsigned `a` at another width."
        SConvert sconvert "Signed `a` at another width."
        SToUSat s_to_u_sat "Signed `a`, clamped to an unsigned integer."
        UToSSat u_to_s_sat "Unsigned `a`, clamped to a signed integer."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int) -> (Floats) [] {
        UToF u_to_f "Unsigned `a` as a float."
        SToF s_to_f "Signed `a` as a float."
        Nan nan "A quiet NaN, which may hold `a`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float) -> (Ints) [] {
        FToU f_to_u "`a` as an unsigned integer, toward zero; any value when it does not fit."
        FToS f_to_s "`a` as a signed integer, toward zero; any value when it does not fit."
        FrexpExponent frexp_exponent "The exponent that goes with `frexp_fraction`."
        Ilogb ilogb "The exponent of `a`; the least integer for 0, and the greatest for NaN and infinity."
        LgammaSign lgamma_sign "The sign of the gamma function."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float) -> (Floats) [] { FConvert fconvert "`a` in another format." }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Number) -> (Floats) [] {
        BitsToF bits_to_f "The float of under 8 bits whose bits are the lowest of an integer."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Number) -> (Ints) [] {
        FToBits f_to_bits "The bits of a float of under 8 bits, widened with zeros."
    }
    Alu [PURE SPECULATABLE] (a: Number) -> (Number) [] {
        Bitcast bitcast "The same bits as another type, with the first component lowest."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE COMMUTATIVE] (a: Bits, b: Same) -> (Bools) [] {
        IEq ieq "`a == b`."
        INe ine "`a != b`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Int, b: Same) -> (Bools) [] {
        ULt ult "Unsigned `a < b`."
        ULe ule "Unsigned `a <= b`."
        SLt slt "Signed `a < b`."
        SLe sle "Signed `a <= b`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE COMMUTATIVE] (a: Float, b: Same) -> (Bools) [] {
        FEq feq "`a == b`, and neither is NaN."
        FNe fne "`a != b`, and neither is NaN."
        FEqU fequ "`a == b`, or either is NaN."
        FNeU fneu "`a != b`, or either is NaN."
        Ordered ordered "Neither is NaN."
        Unordered unordered "Either is NaN."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float, b: Same) -> (Bools) [] {
        FLt flt "`a < b`, and neither is NaN."
        FLe fle "`a <= b`, and neither is NaN."
        FLtU fltu "`a < b`, or either is NaN."
        FLeU fleu "`a <= b`, or either is NaN."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float) -> (Bools) [] {
        IsNan is_nan "`a` is NaN."
        IsInf is_inf "`a` is infinite."
        IsFinite is_finite "`a` is neither infinite nor NaN."
        IsNormal is_normal "`a` is finite, and neither zero nor denormal."
        SignBit sign_bit "The sign bit of `a` is set."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float) -> (Same) [] {
        FNeg fneg "`a` with its sign flipped."
        FAbs fabs "`a` with its sign cleared."
        FSign fsign "-1 or 1, by the sign of `a`; a zero stays, and NaN gives 0."
        Floor floor "`a` rounded down."
        Ceil ceil "`a` rounded up."
        Trunc trunc "`a` rounded toward zero."
        Round round "`a` rounded to the nearest, halves away from zero."
        RoundEven round_even "`a` rounded to the nearest, halves to even."
        Fract fract "`a - floor(a)`."
        FractClamped fract_clamped "`a - floor(a)`, kept below 1; a zero or an infinity gives a zero of its sign."
        ModfFraction modf_fraction "`a - trunc(a)`, with the sign of `a`; an infinity gives a zero."
        FrexpFraction frexp_fraction "`a` scaled by a power of two to a magnitude in 0.5..1; zero, infinity and NaN stay."
        QuantizeF16 quantize_f16 "`a` at the precision of a 16-bit float, with denormals flushed."
        Sqrt sqrt "The square root."
        Rsqrt rsqrt "`1 / sqrt(a)`."
        Cbrt cbrt "The cube root."
        Exp exp "e to the power `a`."
        Exp2 exp2 "2 to the power `a`."
        Exp10 exp10 "10 to the power `a`."
        Expm1 expm1 "`exp(a) - 1`."
        Log log "The natural logarithm."
        Log2 log2 "The logarithm to base 2."
        Log10 log10 "The logarithm to base 10."
        Log1p log1p "`log(1 + a)`."
        Logb logb "The exponent of `a`, as a float."
        Sin sin "The sine."
        Cos cos "The cosine."
        Tan tan "The tangent."
        Asin asin "The inverse sine."
        Acos acos "The inverse cosine."
        Atan atan "The inverse tangent."
        Sinh sinh "The hyperbolic sine."
        Cosh cosh "The hyperbolic cosine."
        Tanh tanh "The hyperbolic tangent."
        Asinh asinh "The inverse hyperbolic sine."
        Acosh acosh "The inverse hyperbolic cosine."
        Atanh atanh "The inverse hyperbolic tangent."
        SinPi sinpi "`sin(pi * a)`."
        CosPi cospi "`cos(pi * a)`."
        TanPi tanpi "`tan(pi * a)`."
        AsinPi asinpi "`asin(a) / pi`."
        AcosPi acospi "`acos(a) / pi`."
        AtanPi atanpi "`atan(a) / pi`."
        Erf erf "The error function."
        Erfc erfc "`1 - erf(a)`."
        Lgamma lgamma "The logarithm of the gamma function's magnitude."
        Tgamma tgamma "The gamma function."
        Radians radians "`a` degrees in radians."
        Degrees degrees "`a` radians in degrees."
        Fence fence "`a`. No float op is fused or regrouped across it."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE COMMUTATIVE] (a: Float, b: Same) -> (Same) [] {
        FAdd fadd "`a + b`."
        FMul fmul "`a * b`."
        FMin fmin "The minimum; either operand when one is NaN."
        FMax fmax "The maximum; either operand when one is NaN."
        NMin nmin "The minimum; the other operand when one is NaN."
        NMax nmax "The maximum; the other operand when one is NaN."
        MinMag minmag "The operand of lesser magnitude, or else `nmin`."
        MaxMag maxmag "The operand of greater magnitude, or else `nmax`."
        Hypot hypot "`sqrt(a * a + b * b)`, without overflow on the way."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float, b: Same) -> (Same) [] {
        FSub fsub "`a - b`."
        FDiv fdiv "`a / b`."
        FRem frem "The remainder with the sign of `a`."
        FMod fmod "The remainder with the sign of `b`."
        Remainder remainder "`a` less the nearest multiple of `b`, halves to even."
        Pow pow "`a` to the power `b`. In a shader, any value when `a < 0`."
        Powr powr "`exp(b * log(a))`."
        Atan2 atan2 "The angle of the point with y `a` and x `b`."
        Atan2Pi atan2pi "`atan2(a, b) / pi`."
        CopySign copysign "`a` with the sign of `b`."
        FDim fdim "`a - b` when `a > b`, or else 0."
        NextAfter nextafter "The float next to `a` in the direction of `b`."
        Step step "0 when `b < a`, or else 1."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float, b: Same) -> (Ints) [] {
        RemquoQuotient remquo_quotient "The sign and low seven bits of the multiple that `remainder` takes."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float, n: Ints) -> (Same) [] {
        Ldexp ldexp "`a` times 2 to the signed power `n`."
        Pown pown "`a` to the signed power `n`."
        Rootn rootn "`a` to the power `1 / n`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE COMMUTATIVE] (a: Float, b: Same, c: Same) -> (Same) [] {
        Fma fma "`a * b + c`, rounded once."
        FMad fmad "`a * b + c`, rounded once or twice."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (a: Float, b: Same, c: Same) -> (Same) [] {
        FClamp fclamp "`fmin(fmax(a, b), c)`."
        NClamp nclamp "`nmin(nmax(a, b), c)`."
        Mix mix "`a * (1 - c) + b * c`."
        SmoothStep smoothstep "The Hermite step of `c` from 0 at `a` to 1 at `b`."
    }
    Alu [PURE SPECULATABLE] (a: Float) -> (Element) [] { Length length "`sqrt(dot(a, a))`." }
    Alu [PURE SPECULATABLE COMMUTATIVE] (a: Float, b: Same) -> (Element) [] {
        Dot dot "The sum of the products of the components."
        Distance distance "`length(a - b)`."
    }
    Alu [PURE SPECULATABLE] (a: Float) -> (Same) [] { Normalize normalize "`a / length(a)`. In a kernel, zero stays zero." }
    Alu [PURE SPECULATABLE] (a: Float, b: Same) -> (Same) [] {
        Cross cross "The cross product of the first three components. A fourth is 0."
        Reflect reflect "`a - 2 * dot(b, a) * b`."
    }
    Alu [PURE SPECULATABLE] (a: Float, b: Same, c: Same) -> (Same) [] {
        FaceForward face_forward "`a` when `dot(c, b) < 0`, or else `-a`."
    }
    Alu [PURE SPECULATABLE] (a: Float, normal: Same, eta: Element) -> (Same) [] {
        Refract refract "The direction `a` refracted with the ratio `eta`, or 0 on total reflection."
    }
    Alu [PURE SPECULATABLE] (a: Int, b: Same) -> (IntScalar) [] {
        UDot udot "The unsigned dot product. An `i32` operand packs four bytes."
        SDot sdot "The signed dot product."
        SUDot sudot "The dot product of signed `a` and unsigned `b`."
    }
    Alu [PURE SPECULATABLE] (a: Int, b: Same, sum: IntScalar) -> (SameAs(2)) [] {
        UDotAddSat udot_add_sat "`udot(a, b) + sum`, clamped."
        SDotAddSat sdot_add_sat "`sdot(a, b) + sum`, clamped."
        SUDotAddSat sudot_add_sat "`sudot(a, b) + sum`, clamped as signed."
    }
    Alu [PURE SPECULATABLE] (a: F32X4) -> (I32) [] {
        PackSnorm4x8 pack_snorm4x8 "Four signed normalized bytes, the first lowest."
        PackUnorm4x8 pack_unorm4x8 "Four unsigned normalized bytes."
    }
    Alu [PURE SPECULATABLE] (a: F32X2) -> (I32) [] {
        PackSnorm2x16 pack_snorm2x16 "Two signed normalized halves."
        PackUnorm2x16 pack_unorm2x16 "Two unsigned normalized halves."
        PackHalf2x16 pack_half2x16 "Two 16-bit floats."
    }
    Alu [PURE SPECULATABLE] (a: I32) -> (F32X4) [] {
        UnpackSnorm4x8 unpack_snorm4x8 "The inverse of `pack_snorm4x8`."
        UnpackUnorm4x8 unpack_unorm4x8 "The inverse of `pack_unorm4x8`."
    }
    Alu [PURE SPECULATABLE] (a: I32) -> (F32X2) [] {
        UnpackSnorm2x16 unpack_snorm2x16 "The inverse of `pack_snorm2x16`."
        UnpackUnorm2x16 unpack_unorm2x16 "The inverse of `pack_unorm2x16`."
        UnpackHalf2x16 unpack_half2x16 "The inverse of `pack_half2x16`."
    }
    Alu [PURE SPECULATABLE] (direction: F32X3) -> (F32) [] { CubeFace cube_face "The number of the cube face that it points to." }
    Alu [PURE SPECULATABLE] (direction: F32X3) -> (F32X2) [] { CubeCoord cube_coord "The position on that face, in 0..1." }
    Alu [PURE SPECULATABLE] (components: Many) -> (Vector) [] { Vector vector "A vector of these scalars." }
    Alu [PURE SPECULATABLE] (a: Numeric) -> (Vector) [] { Splat splat "The scalar `a` in every component." }
    Alu [PURE SPECULATABLE] (a: Vector) -> (Vector) [needs(lanes: Lanes)] { Swizzle swizzle "The listed components of `a`." }
    Alu [PURE SPECULATABLE] (a: Vector) -> (Element) [needs(index: Index)] { Extract extract "One component of `a`." }
    Alu [PURE SPECULATABLE] (a: Vector, b: Element) -> (Same) [needs(index: Index)] { Insert insert "`a` with one component replaced by `b`." }
    Alu [PURE] (a: Vector, index: IntScalar) -> (Element) [] {
        ExtractDynamic extract_dynamic "One component of `a`; any value when there is none at `index`."
    }
    Alu [PURE] (a: Vector, b: Element, index: IntScalar) -> (Same) [] {
        InsertDynamic insert_dynamic "`a` with the component at `index` replaced by `b`."
    }
    Alu [PURE SPECULATABLE COMPONENTWISE] (condition: Bool, a: Any, b: SameAs(1)) -> (SameAs(1)) [] {
        Select select "`a` where the condition holds, or else `b`. One bool may choose a whole value."
    }
    Alu [PURE SPECULATABLE] (a: Bool) -> (BOOL) [] {
        Any any "Some component is true."
        All all "Every component is true."
    }

    Deref [] () -> (Pointer) [may(Align)] {
        Local local "New function memory, with any content. It stands in a function's outermost region."
    }
    Deref [PURE SPECULATABLE] (base: Pointer) -> (Pointer) [needs(index: Index)] { Member member "A member of a struct." }
    Deref [PURE] (base: Pointer, index: IntScalar) -> (Pointer) [] {
        Index index "An element, column or component, at a signed index."
    }
    Deref [PURE] (base: Pointer, index: IntScalar) -> (Same) [needs(stride: Stride)] {
        Element element "The pointer a signed number of strides further on."
    }
    Deref [PURE] (base: Pointer) -> (Pointer) [] {
        Cast cast "The same address with another pointee, or moved to or from the generic space."
        TryCast try_cast "A generic pointer in the result's space, or null when it points elsewhere."
        BufferPointer buffer_pointer "The content of the buffer whose descriptor `base` points to."
    }
    Deref [PURE] (image: Any, coordinate: Int) -> (Pointer) [roles(SAMPLE)] {
        TexelPointer texel_pointer "A texel, for atomics. `image` points to the image, or, once descriptors are lowered, is the image."
    }
    Deref [PURE SPECULATABLE] (address: IntScalar) -> (Pointer) [may(Set Binding)] {
        IntToPtr int_to_ptr "The pointer with this unsigned address. With a binding, it is the start of a buffer that is bound there."
    }
    Deref [PURE] (base: Pointer, offset: IntScalar) -> (Pointer) [] {
        PointerAt pointer_at "The address `offset` bytes from `base`. The offset is signed, but in a uniform or storage buffer it is unsigned and `base` is the buffer's start."
    }
    Deref [PURE] (pointer: Pointer) -> (Same) [] { BufferStart buffer_start "The start of the buffer that `pointer` points into." }
    Deref [PURE] (index: I32) -> (Any) [needs(set: Set, binding: Binding) may(Offset Stride)] {
        Descriptor descriptor "The handle, or the start of the buffer, that is bound at this place in a binding. A layout puts it at `offset + index * stride` in its set."
    }

    Memory [PURE SPECULATABLE] (pointer: Pointer) -> (IntScalar) [] { PtrToInt ptr_to_int "The address, cut or widened with zeros." }
    Memory [PURE SPECULATABLE COMMUTATIVE] (a: Pointer, b: Same) -> (BOOL) [] { PtrEq ptr_eq "Both point to the same place." }
    Memory [PURE] (a: Pointer, b: Same) -> (IntScalar) [needs(stride: Stride)] { PtrDiff ptr_diff "The signed number of strides from `b` to `a`." }
    Memory [PURE] (block: Pointer) -> (IntScalar) [needs(index: Index)] {
        ArrayLength array_length "The length of the runtime array that is this member of a buffer."
    }
    Memory [READS] (pointer: Pointer) -> (Pointee) [may(Access Align MemoryScope)] { Load load "Reads a value." }
    Memory [WRITES] (pointer: Pointer, value: Pointee) -> () [may(Access Align MemoryScope)] { Store store "Writes a value." }
    Memory [READS WRITES] (to: Pointer, from: Pointer) -> () [may(Access Align MemoryScope SourceAccess SourceAlign SourceScope)] {
        Copy copy "Copies each leaf of one object to another of the same shape, whatever their layouts."
    }
    Memory [READS WRITES] (to: Pointer, from: Pointer, size: IntScalar) -> () [may(Access Align MemoryScope SourceAccess SourceAlign SourceScope)] {
        CopyBytes copy_bytes "Copies `size` bytes."
    }
    Memory [WRITES] (pointer: Pointer, size: IntScalar) -> () [] { Prefetch prefetch "Hints that `size` bytes will be read." }
    Memory [WRITES] (pointer: Pointer) -> () [] {
        LifetimeStart lifetime_start "The object's earlier content is not needed."
        LifetimeEnd lifetime_end "The object's content is no longer needed."
    }
    Memory [READS WRITES CONVERGENT] (to: Pointer, from: Pointer, count: IntScalar, stride: SameAs(2), event: Event) -> (Event)
           [needs(scope: Scope) may(Access Align MemoryScope SourceAccess SourceAlign SourceScope Stride)] {
        AsyncCopy async_copy "The group copies `count` elements, `stride` steps apart on the global side. A step is one element, or as many bytes as the attribute `stride` says."
    }
    Memory [READS WRITES CONVERGENT] (count: IntScalar, events: Pointer) -> () [needs(scope: Scope)] {
        WaitEvents wait_events "The group waits for its copies."
    }
    Memory [READS WRITES DIVERGENT] (pointer: Pointer) -> (Pointee) [needs(memory_scope: MemoryScope) may(Semantics Access)] {
        AtomicLoad atomic_load "Reads a value atomically."
    }
    Memory [READS WRITES] (pointer: Pointer, value: Pointee) -> () [needs(memory_scope: MemoryScope) may(Semantics Access)] {
        AtomicStore atomic_store "Writes a value atomically."
    }
    Memory [READS WRITES DIVERGENT] (pointer: Pointer, value: Pointee) -> (Pointee) [needs(atomic: Atomic, memory_scope: MemoryScope) may(Semantics Access)] {
        Atomic atomic "Combines memory with `value`, and gives what it held."
    }
    Memory [READS WRITES DIVERGENT] (pointer: Pointer, expected: Pointee, value: Pointee) -> (Pointee) [needs(memory_scope: MemoryScope) may(Semantics FailureSemantics Access)] {
        AtomicCompareExchange atomic_compare_exchange "Writes `value` if memory holds `expected`, and gives what it held."
    }
    Memory [READS WRITES CONVERGENT] () -> () [needs(scope: Scope) may(MemoryScope Semantics)] {
        Barrier barrier "Waits for every invocation of the scope, and orders memory. In a tessellation control shader it also orders the outputs."
    }
    Memory [READS WRITES] () -> () [needs(memory_scope: MemoryScope) may(Semantics)] { MemoryBarrier memory_barrier "Orders memory." }
    Memory [PURE] (start: Pointer) -> (IntScalar) [] {
        BufferSize buffer_size "The bytes that are bound of the buffer with this start."
        BufferAddress buffer_address "The device address of the buffer with this start."
    }
    Memory [PURE] (handle: Any) -> (IntScalar) [] {
        HandleAddress handle_address "The device address of the descriptor of an image, a sampler or a combined image and sampler, where images are in memory."
    }
    Memory [PURE] (start: Pointer, offset: I32) -> (BOOL) [needs(stride: Stride)] {
        InBuffer in_buffer "The `stride` bytes at an unsigned offset all lie in the buffer with this start."
    }
    Memory [READS] (base: Pointer, offset: IntScalar) -> (Any) [needs(align: Align) may(Access MemoryScope)] {
        LoadAt load_at "`load` from `pointer_at(base, offset)`."
    }
    Memory [WRITES] (base: Pointer, offset: IntScalar, value: Any) -> () [needs(align: Align) may(Access MemoryScope)] {
        StoreAt store_at "`store` to `pointer_at(base, offset)`."
    }
    Memory [READS] (base: Pointer, offset: IntScalar, condition: BOOL) -> (Number) [needs(align: Align) may(Access MemoryScope)] {
        LoadIf load_if "`load_at` where the condition holds. Elsewhere it touches no memory, and gives zero."
    }
    Memory [WRITES] (base: Pointer, offset: IntScalar, value: Number, condition: BOOL) -> () [needs(align: Align) may(Access MemoryScope)] {
        StoreIf store_if "`store_at` where the condition holds. Elsewhere it touches no memory."
    }
    Memory [READS WRITES DIVERGENT] (base: Pointer, offset: IntScalar) -> (Number) [needs(align: Align, memory_scope: MemoryScope) may(Semantics Access)] {
        AtomicLoadAt atomic_load_at "`atomic_load` from `pointer_at(base, offset)`."
    }
    Memory [READS WRITES] (base: Pointer, offset: IntScalar, value: Number) -> () [needs(align: Align, memory_scope: MemoryScope) may(Semantics Access)] {
        AtomicStoreAt atomic_store_at "`atomic_store` to `pointer_at(base, offset)`."
    }
    Memory [READS WRITES DIVERGENT] (base: Pointer, offset: IntScalar, value: Number) -> (SameAs(2)) [needs(align: Align, atomic: Atomic, memory_scope: MemoryScope) may(Semantics Access)] {
        AtomicAt atomic_at "`atomic` on `pointer_at(base, offset)`."
    }
    Memory [READS WRITES DIVERGENT] (base: Pointer, offset: IntScalar, expected: IntScalar, value: SameAs(2)) -> (SameAs(2)) [needs(align: Align, memory_scope: MemoryScope) may(Semantics FailureSemantics Access)] {
        AtomicCompareExchangeAt atomic_compare_exchange_at "`atomic_compare_exchange` on `pointer_at(base, offset)`."
    }

    Texture [PURE SPECULATABLE] (image: Image, sampler: Sampler) -> (SampledImage) [] { SampledImage sampled_image "Pairs an image with a sampler." }
    Texture [PURE SPECULATABLE] (texture: SampledImage) -> (Image) [] { ImageOf image_of "The image of a pair." }
    Texture [PURE SPECULATABLE] (image: Any) -> (Any) [may(Index)] {
        ImageView image_view "The same image or pair, as a two-dimensional one. With an index, it is that plane alone, with no YCbCr conversion."
    }
    Texture [CONVERGENT] (texture: SampledImage, coordinate: Float) -> (Number, Residency) [may(Extend Access) roles(PROJECTOR COMPARE BIAS OFFSET MIN_LOD)] {
        TexSample tex_sample "Samples at the level of detail that the coordinate's derivatives give."
    }
    Texture [PURE] (texture: SampledImage, coordinate: Number) -> (Number, Residency) [may(Extend Access) roles(PROJECTOR COMPARE LOD DDX DDY OFFSET MIN_LOD)] {
        TexSampleLod tex_sample_lod "Samples at a given level of detail, or with given derivatives."
    }
    Texture [CONVERGENT] (texture: SampledImage, coordinate: Float) -> (Number, Residency) [may(Extend Access) roles(COMPARE COMPONENT BIAS LOD OFFSET OFFSETS MIN_LOD)] {
        TexGather tex_gather "One component, or the comparison, of each of four texels."
    }
    Texture [PURE] (image: Image, coordinate: Int) -> (Number, Residency) [may(Extend Access) roles(LOD OFFSET SAMPLE)] {
        TexFetch tex_fetch "One texel of a sampled image."
    }
    Texture [CONVERGENT] (texture: SampledImage, coordinate: Float) -> (Float) [] {
        TexQueryLod tex_query_lod "The level that sampling would read, and the level of detail that it would compute."
    }
    Texture [PURE] (texture: SampledImage, coordinate: Float, weights: SampledImage) -> (Number) [] {
        TexSampleWeighted tex_sample_weighted "Filters the texels around the coordinate with the kernel that `weights` holds."
    }
    Texture [PURE] (texture: SampledImage, coordinate: Float, size: Float) -> (Number) [] {
        TexBoxFilter tex_box_filter "Filters the texels of a box around the coordinate, each weighted by how much of it is covered."
    }
    Texture [PURE] (target: SampledImage, coordinate: Int, reference: SampledImage, reference_coordinate: Int, size: Int) -> (Number) [] {
        TexBlockMatchSad tex_block_match_sad "The sum of the absolute differences between two blocks of texels."
        TexBlockMatchSsd tex_block_match_ssd "The sum of the squared differences between two blocks of texels."
    }
    Texture [READS] (image: Image, coordinate: Int) -> (Number, Residency) [may(Extend Access MemoryScope) roles(LOD OFFSET SAMPLE)] {
        ImageLoad image_load "Reads a texel of a storage image or an input attachment."
    }
    Texture [WRITES] (image: Image, coordinate: Int, texel: Number) -> () [may(Extend Access MemoryScope) roles(LOD OFFSET SAMPLE)] {
        ImageStore image_store "Writes a texel."
    }
    Texture [PURE] (image: Image) -> (Int) [roles(LOD)] { ImageSize image_size "The size of a level, then the number of layers." }
    Texture [PURE] (image: Image) -> (Number) [] {
        ImageOutside image_outside "What a read outside the image gives: zeros, with one for an alpha that its format lacks, after its view's swizzle."
    }
    Texture [PURE] (image: Image) -> (IntScalar) [] {
        ImageLevels image_levels "The number of levels."
        ImageSamples image_samples "The number of samples in a texel."
        ImageChannelType image_channel_type "The channel data type of a kernel's image, numbered as in SPIR-V."
        ImageChannelOrder image_channel_order "The channel order of a kernel's image, numbered as in SPIR-V."
    }
    Texture [PURE SPECULATABLE] (code: I32) -> (BOOL) [] { TexelsResident texels_resident "All texels behind a residency code were resident." }
    Texture [READS] (image: Image, coordinate: Int) -> (I32) [] {
        FragmentMaskFetch fragment_mask_fetch "Which stored fragment each sample of a texel uses, four bits a sample."
    }
    Texture [READS] (image: Image, coordinate: Int, fragment: I32) -> (Number) [] {
        FragmentFetch fragment_fetch "One stored fragment of a multisampled texel."
    }

    Group [CONVERGENT DIVERGENT] () -> (BOOL) [] { SubgroupElect subgroup_elect "True in the first active invocation." }
    Group [CONVERGENT UNIFORM] (a: BOOL) -> (BOOL) [] {
        SubgroupAll subgroup_all "`a` holds in every active invocation."
        SubgroupAny subgroup_any "`a` holds in some active invocation."
        WorkgroupAll workgroup_all "`a` holds in every invocation of the workgroup."
        WorkgroupAny workgroup_any "`a` holds in some invocation of the workgroup."
    }
    Group [CONVERGENT UNIFORM] (a: Numeric) -> (BOOL) [] { SubgroupAllEqual subgroup_all_equal "`a` is equal in all active invocations." }
    Group [CONVERGENT UNIFORM] (a: Numeric) -> (Same) [] { SubgroupFirst subgroup_first "`a` in the first active invocation." }
    Group [CONVERGENT UNIFORM] (a: Numeric, id: IntScalar) -> (Same) [] {
        SubgroupBroadcast subgroup_broadcast "`a` in the invocation `id`, which all agree on."
    }
    Group [CONVERGENT UNIFORM] (a: Numeric, id: Int) -> (Same) [] {
        WorkgroupBroadcast workgroup_broadcast "`a` in the invocation with this local id, of one to three components."
    }
    Group [CONVERGENT UNIFORM] (a: BOOL) -> (I32X4) [] { SubgroupBallot subgroup_ballot "A bit for each active invocation in which `a` holds." }
    Group [CONVERGENT DIVERGENT] (a: Numeric) -> (I32X4) [] {
        SubgroupPartition subgroup_partition "The ballot of the active invocations whose `a` equals this one's."
    }
    Group [PURE DIVERGENT] (ballot: I32X4) -> (BOOL) [] { InverseBallot inverse_ballot "This invocation's bit." }
    Group [PURE] (ballot: I32X4, id: IntScalar) -> (BOOL) [] { BallotBit ballot_bit "The bit of the invocation `id`." }
    Group [PURE DIVERGENT] (ballot: I32X4) -> (IntScalar) [may(Scan)] {
        BallotCount ballot_count "The number of set bits within the subgroup's size."
    }
    Group [PURE] (ballot: I32X4) -> (IntScalar) [] {
        BallotLsb ballot_lsb "The lowest set bit within the subgroup's size."
        BallotMsb ballot_msb "The highest set bit within the subgroup's size."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric, n: IntScalar) -> (Same) [] {
        SubgroupShuffle subgroup_shuffle "`a` in the invocation `n`."
        SubgroupShuffleXor subgroup_shuffle_xor "`a` in the invocation whose id is this one's xor `n`."
        SubgroupShuffleUp subgroup_shuffle_up "`a` in the invocation `n` before this one."
        SubgroupShuffleDown subgroup_shuffle_down "`a` in the invocation `n` after this one."
        QuadBroadcast quad_broadcast "`a` in the invocation `n` of this quad."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric, n: IntScalar) -> (Same) [may(Cluster)] {
        SubgroupRotate subgroup_rotate "`a` in the invocation `n` after this one, wrapping within the cluster."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric) -> (Same) [needs(alu: Alu) may(Scan Cluster FastMath) roles(PARTITION)] {
        SubgroupReduce subgroup_reduce "`a` combined over the active invocations."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric) -> (Same) [needs(alu: Alu) may(Scan FastMath)] {
        WorkgroupReduce workgroup_reduce "`a` combined over the workgroup."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric) -> (Same) [needs(index: Index)] {
        QuadSwap quad_swap "`a` in the quad's horizontal (0), vertical (1) or diagonal (2) neighbour."
    }
    Group [CONVERGENT DIVERGENT] (a: BOOL) -> (BOOL) [] {
        QuadAll quad_all "`a` holds in every active invocation of this quad."
        QuadAny quad_any "`a` holds in some active invocation of this quad."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric, sources: I32X4) -> (Same) [] {
        QuadSwizzle quad_swizzle "`a` in the invocation of this quad that `sources` names for this one; 0 if it is inactive."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric, masks: I32X3) -> (Same) [] {
        MaskedSwizzle masked_swizzle "`a` in the invocation whose low five bits are `(id & x | y) ^ z`; 0 if it is inactive."
    }
    Group [CONVERGENT DIVERGENT] (a: Numeric, b: Same, id: IntScalar) -> (Same) [] {
        WriteInvocation write_invocation "`b` in the invocation `id`, and `a` in the others."
    }

    Stage [CONVERGENT DIVERGENT COMPONENTWISE] (a: Float) -> (Same) [may(FastMath)] {
        Ddx ddx "The derivative along x, fine or coarse."
        Ddy ddy "The derivative along y, fine or coarse."
        Fwidth fwidth "`fabs(ddx(a)) + fabs(ddy(a))`."
        DdxFine ddx_fine "The derivative along x in this row of the quad."
        DdyFine ddy_fine "The derivative along y in this column of the quad."
        FwidthFine fwidth_fine "`fwidth` of the fine derivatives."
        DdxCoarse ddx_coarse "One derivative along x for the whole quad."
        DdyCoarse ddy_coarse "One derivative along y for the whole quad."
        FwidthCoarse fwidth_coarse "`fwidth` of the coarse derivatives."
    }
    Stage [CONVERGENT DIVERGENT] (input: Pointer) -> (Pointee) [] { InterpolateAtCentroid interpolate_at_centroid "An input at a covered point." }
    Stage [CONVERGENT DIVERGENT] (input: Pointer, n: I32) -> (Pointee) [] {
        InterpolateAtSample interpolate_at_sample "An input at the sample `n`."
        InterpolateAtVertex interpolate_at_vertex "An input at the vertex `n`."
    }
    Stage [CONVERGENT DIVERGENT] (input: Pointer, offset: Float) -> (Pointee) [] {
        InterpolateAtOffset interpolate_at_offset "An input at an offset from the pixel's centre."
    }
    Stage [PURE DIVERGENT] (vertex: I32, offset: I32) -> (Numeric) [may(Location Locations Component BuiltIn Qualifiers)] {
        LoadInput load_input "An input, `offset` locations or built-in elements on. `vertex` is 0 unless there is one for each vertex."
    }
    Stage [CONVERGENT DIVERGENT] (at: Number, offset: I32) -> (Numeric) [may(Location Locations Component BuiltIn Qualifiers)] {
        InterpolateInput interpolate_input "`load_input` at the sample `at`, or, when that is two floats, at that distance from the pixel's centre."
    }
    Stage [PURE DIVERGENT] (weights: Float, offset: I32) -> (Float) [may(Location Locations Component BuiltIn Qualifiers)] {
        BarycentricInput barycentric_input "The sum of an input's values at the primitive's vertices, each times one of three weights."
    }
    Stage [READS DIVERGENT] (vertex: I32, offset: I32) -> (Numeric) [may(Location Locations Component BuiltIn Qualifiers Index Stream) roles(VIEW)] {
        LoadOutput load_output "An output, as `store_output` names it."
    }
    Stage [WRITES] (vertex: I32, offset: I32, value: Numeric) -> () [may(Location Locations Component BuiltIn Qualifiers Index Stream Extend XfbBuffer XfbOffset XfbStride) roles(VIEW)] {
        StoreOutput store_output "Writes an output, named as an input is. `vertex` may be a primitive, and the index is the source for blending."
    }
    Stage [PURE DIVERGENT] (element: I32) -> (Numeric) [needs(builtin: BuiltIn) may(Qualifiers)] {
        SystemValue system_value "A built-in input. `element` is 0 unless it is an array or a matrix. `centroid` and `sample` say where it is evaluated."
    }
    Stage [READS DIVERGENT] (element: I32) -> (Numeric) [needs(builtin: BuiltIn) may(Qualifiers)] {
        SystemValueNow system_value_now "`system_value`, for one that can change while the invocation runs."
    }
    Stage [WRITES] () -> () [] { Demote demote "The invocation becomes a helper, whose later writes are dropped." }
    Stage [READS DIVERGENT] () -> (BOOL) [] { IsHelper is_helper "The invocation is now a helper." }
    Stage [READS WRITES CONVERGENT] () -> () [] {
        BeginInterlock begin_interlock "Enters the fragment's critical section."
        EndInterlock end_interlock "Leaves the fragment's critical section."
    }
    Stage [READS DIVERGENT] (attachment: Image) -> (Number) [roles(SAMPLE)] { ReadColor read_color "The colour attachment at this fragment." }
    Stage [READS DIVERGENT] () -> (F32) [roles(SAMPLE)] { ReadDepth read_depth "The depth attachment at this fragment." }
    Stage [READS DIVERGENT] () -> (I32) [roles(SAMPLE)] { ReadStencil read_stencil "The stencil attachment at this fragment." }
    Stage [READS WRITES] () -> () [may(Stream)] {
        EmitVertex emit_vertex "Emits the outputs as a vertex."
        EndPrimitive end_primitive "Ends the output primitive."
    }
    Stage [WRITES CONVERGENT] (vertices: I32, primitives: I32) -> () [] { SetMeshOutputs set_mesh_outputs "Sets how much the mesh shader makes." }
    Stage [WRITES] (offset: I32, indices: I32) -> () [] {
        WritePackedIndices write_packed_indices "Writes four bytes as the primitive indices from `offset`."
    }

    Ray [PURE] (address: Int) -> (AccelerationStructure) [] {
        AccelerationStructure acceleration_structure "The acceleration structure at a 64-bit address."
    }
    Ray [READS WRITES REPACKS] (scene: AccelerationStructure, flags: I32, mask: I32, record_offset: I32, record_stride: I32, miss: I32,
                        origin: F32X3, t_min: F32, direction: F32X3, t_max: F32, payload: Pointer) -> () [roles(TIME)] {
        TraceRay trace_ray "Traces a ray, and runs the shaders that it meets."
    }
    Ray [READS WRITES REPACKS] (record: I32, data: Pointer) -> () [] { ExecuteCallable execute_callable "Runs a callable shader." }
    Ray [READS WRITES DIVERGENT REPACKS] (t: F32, kind: I32) -> (BOOL) [] {
        ReportIntersection report_intersection "Reports a hit, and tells whether it was accepted."
    }
    Ray [READS WRITES] (query: RayQuery, scene: AccelerationStructure, flags: I32, mask: I32,
                        origin: F32X3, t_min: F32, direction: F32X3, t_max: F32) -> () [] {
        RayQueryInitialize ray_query_initialize "Starts a query."
    }
    Ray [READS WRITES DIVERGENT] (query: RayQuery) -> (BOOL) [] {
        RayQueryProceed ray_query_proceed "Goes on to the next candidate, and tells whether there is one."
    }
    Ray [READS WRITES] (query: RayQuery) -> () [] {
        RayQueryConfirm ray_query_confirm "Commits the candidate triangle."
        RayQueryTerminate ray_query_terminate "Ends the query."
    }
    Ray [READS WRITES] (query: RayQuery, t: F32) -> () [] { RayQueryGenerate ray_query_generate "Commits a hit in the candidate box." }
    Ray [READS DIVERGENT] (query: RayQuery) -> (Many) [needs(property: Property) may(Hit)] {
        RayQueryGet ray_query_get "A property of the ray or of an intersection. A matrix comes as its columns."
    }
    Ray [READS WRITES REPACKS] (hit: HitObject, scene: AccelerationStructure, flags: I32, mask: I32, record_offset: I32, record_stride: I32, miss: I32,
                        origin: F32X3, t_min: F32, direction: F32X3, t_max: F32, payload: Pointer) -> () [roles(TIME)] {
        HitObjectTrace hit_object_trace "Traces a ray, and records its hit or miss without running that shader."
    }
    Ray [WRITES] (hit: HitObject, flags: I32, miss: I32, origin: F32X3, t_min: F32, direction: F32X3, t_max: F32) -> () [roles(TIME)] {
        HitObjectRecordMiss hit_object_record_miss "Records a miss."
    }
    Ray [WRITES] (hit: HitObject) -> () [] { HitObjectRecordEmpty hit_object_record_empty "Records neither a hit nor a miss." }
    Ray [READS WRITES] (hit: HitObject, query: RayQuery, record: I32, attributes: Pointer) -> () [roles(HIT_KIND)] {
        HitObjectRecordQuery hit_object_record_query "Records a query's committed hit."
    }
    Ray [READS WRITES] (hit: HitObject, record: I32) -> () [] {
        HitObjectSetRecord hit_object_set_record "Sets its index in the shader binding table."
    }
    Ray [READS WRITES REPACKS] (hit: HitObject, data: Pointer) -> () [] {
        HitObjectExecute hit_object_execute "Runs its closest-hit or miss shader, with `data` as the payload."
    }
    Ray [READS WRITES] (hit: HitObject, data: Pointer) -> () [] {
        HitObjectAttributes hit_object_attributes "Writes its attributes to `data`."
    }
    Ray [READS DIVERGENT] (hit: HitObject) -> (Many) [needs(property: Property)] { HitObjectGet hit_object_get "A property of the record." }
    Ray [READS WRITES CONVERGENT REPACKS] (hit: HitObject) -> () [roles(HINT HINT_BITS)] {
        HitObjectReorder hit_object_reorder "Regroups invocations by their records."
    }
    Ray [READS WRITES CONVERGENT REPACKS] (hint: I32, bits: I32) -> () [] { Reorder reorder "Regroups invocations by the low bits of a hint." }

    Matrix [READS CONVERGENT DIVERGENT] (pointer: Pointer, stride: IntScalar) -> (Matrix) [needs(order: Order) may(Access Align MemoryScope)] {
        CmatLoad cmat_load "Reads a matrix whose rows or columns start `stride` pointees apart."
    }
    Matrix [WRITES CONVERGENT] (pointer: Pointer, matrix: Matrix, stride: IntScalar) -> () [needs(order: Order) may(Access Align MemoryScope)] {
        CmatStore cmat_store "Writes a matrix in the same way."
    }
    Matrix [CONVERGENT DIVERGENT] (a: Matrix, b: Matrix, c: Matrix) -> (Matrix) [may(MatrixOperands FastMath)] { CmatMulAdd cmat_mul_add "`a * b + c`." }
    Matrix [PURE] (a: Number) -> (Matrix) [] { CmatSplat cmat_splat "The scalar `a` in every component." }
    Matrix [PURE UNIFORM] (matrix: Matrix) -> (I32) [] { CmatLength cmat_length "How many components of such a matrix an invocation holds." }
    Matrix [PURE DIVERGENT] (matrix: Matrix, index: IntScalar) -> (Element) [] { CmatExtract cmat_extract "One of this invocation's components." }
    Matrix [PURE DIVERGENT] (matrix: Matrix, b: Element, index: IntScalar) -> (Same) [] {
        CmatInsert cmat_insert "The matrix with one of this invocation's components replaced."
    }
    Matrix [PURE] (matrices: Many) -> (Matrix) [needs(alu: Alu) may(Rounding FastMath)] { CmatMap cmat_map "Applies an ALU op to each component." }
    Matrix [PURE DIVERGENT] (matrix: Matrix, index: I32) -> (I32X2) [] {
        CmatCoordinate cmat_coordinate "The row and the column of one of this invocation's components."
    }
    Matrix [CONVERGENT DIVERGENT] (matrix: Matrix) -> (Matrix) [may(Alu Rounding FastMath)] {
        CmatConvert cmat_convert "An accumulator as an `a` or a `b`, or the reverse. `alu` converts each component on the way."
        CmatTranspose cmat_transpose "The transpose of an accumulator, as an `a` or a `b`. `alu` converts each component on the way."
    }
    Matrix [READS WRITES CONVERGENT DIVERGENT] (matrix: Matrix) -> (Matrix) [needs(callee: Callee, reduction: Reduction)] {
        CmatReduce cmat_reduce "Combines parts of an accumulator with a function of two components, in any order. Each component of the result has the value of the part at its place."
    }
    Matrix [CONVERGENT DIVERGENT] (a: Int, b: Int, c: Int) -> (SameAs(2)) [needs(a_tile: ATile, b_tile: BTile, c_tile: CTile) may(MatrixOperands)] {
        TileMulAdd tile_mul_add "`a * b + c` as one matrix instruction of the whole subgroup, which never saturates. Each operand has an invocation's components of its tile, packed into 32-bit words."
    }

    Control [CONSTRUCT] () -> (Many) [] { Scope scope "Runs its one region, which an `exit` may leave early." }
    Control [CONSTRUCT] (condition: BOOL) -> (Many) [may(Hints)] { If if "Runs its first region when the condition holds, or else its second." }
    Control [CONSTRUCT] (selector: IntScalar, arguments: Many) -> (Many) [may(Hints)] {
        Switch switch "Runs the case that lists the selector, or the default. The arguments are each case's parameters in turn."
    }
    Control [CONSTRUCT] (arguments: Many) -> (Many) [may(Hints DependencyLength MinIterations MaxIterations IterationMultiple PeelCount PartialCount)] {
        Loop loop "Runs its body, with the arguments as its first parameters, and its continuing region in turn."
    }
    Control [TERMINATOR] (values: Many) -> () [needs(target: Target)] {
        Exit exit "Leaves an enclosing construct, with `values` as its results."
        Continue continue "Goes from an enclosing loop's body to its continuing region, with `values` as the parameters."
        Fallthrough fallthrough "Goes from a case of an enclosing switch to the next, with `values` as the parameters."
    }
    Control [TERMINATOR] (values: Many) -> () [] {
        Repeat repeat "Ends a continuing region, and runs the body again with `values` as its parameters."
        Return return "Leaves the function, with `values` as its results."
    }
    Control [TERMINATOR] (condition: BOOL, values: Many) -> () [] {
        RepeatIf repeat_if "Ends a continuing region: repeats when the condition holds, or else leaves. `values` are the body's parameters, then the loop's results."
    }
    Control [TERMINATOR] () -> () [] { Unreachable unreachable "Is never run." }
    Control [TERMINATOR WRITES] () -> () [] {
        Discard discard "Drops the fragment. The invocation ends, or goes on as a helper."
        Terminate terminate "Drops the fragment, and ends the invocation."
        IgnoreIntersection ignore_intersection "Rejects the hit, and ends the invocation."
        TerminateRay terminate_ray "Accepts the hit as the ray's last, and ends the invocation."
    }
    Control [TERMINATOR READS WRITES] (message: Pointer) -> () [] {
        Abort abort "Hands the client what `message` points to, and ends the invocation and, in time, all others."
    }
    Control [TERMINATOR READS WRITES CONVERGENT] (x: I32, y: I32, z: I32) -> () [roles(PAYLOAD)] {
        EmitMeshTasks emit_mesh_tasks "Launches a grid of mesh workgroups, and ends the invocation."
    }
    Control [READS WRITES CONVERGENT DIVERGENT] (arguments: Many) -> (Many) [needs(callee: Callee)] { Call call "Calls a function, by its split signature." }
    Control [] (value: Any) -> (Same) [] {
        Escape escape "Names a value from a region that has ended. Every path to here defines it, and it is the last such value."
    }

    Other [WRITES] (condition: BOOL) -> () [may(Format)] {
        Assume assume "The condition holds. With a `format`, it is an open constant: `specialize` refuses values that make it false, in those words, and removes the op."
    }
    Other [PURE] (a: Bits, likely: Same) -> (Same) [] { Expect expect "`a`, which probably equals `likely`." }
    Other [PURE DIVERGENT] (a: Any) -> (Same) [] { Freeze freeze "`a`, or, where that is undefined, one value that every use sees." }
    Other [READS WRITES DIVERGENT] () -> (Int) [needs(scope: Scope)] { Clock clock "The 64 bits of a counter that the scope shares." }
    Other [WRITES] (arguments: Many) -> () [needs(format: Format)] { DebugPrintf debug_printf "Prints a message for a debugger." }
    Other [READS WRITES DIVERGENT] (format: Pointer, arguments: Many) -> (I32) [] { Printf printf "OpenCL's `printf`." }
    Other [] (arguments: Many) -> (Many) [needs(intrinsic: Intrinsic) may(Index)] {
        Intrinsic intrinsic "An op that a driver has declared, with the signature, attributes and properties of its declaration."
    }
}

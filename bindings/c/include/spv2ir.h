// The C interface of spv2ir. The manual's page c.md explains it. This file is generated.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// - A module, a profile, a list of diagnostics, an output and a reflection are objects. The caller
//   owns each one that it is given, and destroys it once.
// - What an object lends is valid until the object changes or is destroyed. After that, a handle
//   gives SPV2IR_ERROR_HANDLE, and a pointer must not be followed. A string is UTF-8, and never null.
// - A call that changes a module ends the handles of its parts. If the pass itself fails, the module
//   can only be destroyed.
// - A `diagnostics` argument may be null. Otherwise it gets a list, or a null handle if there is
//   nothing to say. An array may be null if its count is 0.
// - `info_size` is `sizeof *info`. A later release may add fields at the end of such a struct, and of
//   one that starts with `struct_size`. It may add constants to any enum, and changes no number.
// - Any thread may make any call. Many may read one object at once; a call that would have to wait for
//   another gives SPV2IR_ERROR_BUSY.

#ifndef SPV2IR_H
#define SPV2IR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/// Gives each field of a struct that starts with `struct_size` its default.
#define SPV2IR_INIT(name) (memset(&(name), 0, sizeof(name)), (name).struct_size = sizeof(name))

/// Whether a handle of any kind stands for nothing. A null handle is all zeros.
#define SPV2IR_IS_NULL(handle) ((handle).id == 0)

#define SPV2IR_VERSION "0.2.0"

/// What an instruction does.
typedef enum spv2ir_op {
    SPV2IR_OP_NONE = 0,
    SPV2IR_OP_INEG = 1, ///< `-a`, wrapping.
    SPV2IR_OP_IABS = 2, ///< The magnitude of signed `a`, wrapping.
    SPV2IR_OP_ISIGN = 3, ///< -1, 0 or 1, by the sign of `a`.
    SPV2IR_OP_BIT_REVERSE = 4, ///< The bits of `a` in reverse order.
    SPV2IR_OP_FIND_LSB = 5, ///< The position of the lowest set bit, or -1.
    SPV2IR_OP_UFIND_MSB = 6, ///< The position of the highest set bit, or -1.
    SPV2IR_OP_SFIND_MSB = 7, ///< The position of the highest bit that differs from the sign, or -1.
    SPV2IR_OP_CLZ = 8, ///< The number of leading zeros.
    SPV2IR_OP_CTZ = 9, ///< The number of trailing zeros.
    SPV2IR_OP_IADD = 10, ///< `a + b`, wrapping.
    SPV2IR_OP_IMUL = 11, ///< `a * b`, wrapping.
    SPV2IR_OP_UMIN = 12, ///< The unsigned minimum.
    SPV2IR_OP_UMAX = 13, ///< The unsigned maximum.
    SPV2IR_OP_SMIN = 14, ///< The signed minimum.
    SPV2IR_OP_SMAX = 15, ///< The signed maximum.
    SPV2IR_OP_UMUL_HIGH = 16, ///< The high half of the unsigned product.
    SPV2IR_OP_SMUL_HIGH = 17, ///< The high half of the signed product.
    SPV2IR_OP_UADD_CARRY = 18, ///< 1 if the unsigned sum overflows, or else 0.
    SPV2IR_OP_UADD_SAT = 19, ///< The unsigned sum, clamped.
    SPV2IR_OP_SADD_SAT = 20, ///< The signed sum, clamped.
    SPV2IR_OP_UHADD = 21, ///< The unsigned mean, rounded down.
    SPV2IR_OP_SHADD = 22, ///< The signed mean, rounded down.
    SPV2IR_OP_URHADD = 23, ///< The unsigned mean, rounded up.
    SPV2IR_OP_SRHADD = 24, ///< The signed mean, rounded up.
    SPV2IR_OP_UABS_DIFF = 25, ///< The distance between unsigned `a` and `b`.
    SPV2IR_OP_SABS_DIFF = 26, ///< The distance between signed `a` and `b`.
    SPV2IR_OP_UMUL24 = 27, ///< `a * b`, where both fit in 24 unsigned bits.
    SPV2IR_OP_SMUL24 = 28, ///< `a * b`, where both fit in 24 signed bits.
    SPV2IR_OP_ISUB = 29, ///< `a - b`, wrapping.
    SPV2IR_OP_USUB_BORROW = 30, ///< 1 if unsigned `a < b`, or else 0.
    SPV2IR_OP_USUB_SAT = 31, ///< The unsigned difference, clamped.
    SPV2IR_OP_SSUB_SAT = 32, ///< The signed difference, clamped.
    SPV2IR_OP_ROTATE = 33, ///< `a` rotated left by `b`, modulo its width.
    SPV2IR_OP_UDIV = 34, ///< The unsigned quotient; any value when `b` is 0.
    SPV2IR_OP_SDIV = 35, ///< The signed quotient, toward zero; any value when `b` is 0 or it overflows.
    SPV2IR_OP_UREM = 36, ///< The unsigned remainder.
    SPV2IR_OP_SREM = 37, ///< The signed remainder with the sign of `a`.
    SPV2IR_OP_SMOD = 38, ///< The signed remainder with the sign of `b`.
    SPV2IR_OP_UCLAMP = 39, ///< `umin(umax(a, b), c)`.
    SPV2IR_OP_SCLAMP = 40, ///< `smin(smax(a, b), c)`.
    SPV2IR_OP_UMAD_SAT = 41, ///< Unsigned `a * b + c`, clamped.
    SPV2IR_OP_SMAD_SAT = 42, ///< Signed `a * b + c`, clamped.
    SPV2IR_OP_NOT = 43, ///< The complement.
    SPV2IR_OP_AND = 44, ///< The bitwise and.
    SPV2IR_OP_OR = 45, ///< The bitwise or.
    SPV2IR_OP_XOR = 46, ///< The bitwise exclusive or.
    SPV2IR_OP_SHL = 47, ///< `a` shifted left; any value when `count` is its width or more.
    SPV2IR_OP_USHR = 48, ///< `a` shifted right with zeros, with the same limit.
    SPV2IR_OP_SSHR = 49, ///< `a` shifted right with its sign, with the same limit.
    SPV2IR_OP_UBITFIELD_EXTRACT = 50, ///< `count` bits from `offset`, widened with zeros.
    SPV2IR_OP_SBITFIELD_EXTRACT = 51, ///< `count` bits from `offset`, widened with their sign.
    SPV2IR_OP_BITFIELD_INSERT = 52, ///< `a`, with the low `count` bits of `b` at `offset`.
    SPV2IR_OP_BIT_COUNT = 53, ///< The number of set bits.
    SPV2IR_OP_UCONVERT = 54, ///< Unsigned `a` at another width.
    SPV2IR_OP_SCONVERT = 55, ///< Signed `a` at another width.
    SPV2IR_OP_S_TO_U_SAT = 56, ///< Signed `a`, clamped to an unsigned integer.
    SPV2IR_OP_U_TO_S_SAT = 57, ///< Unsigned `a`, clamped to a signed integer.
    SPV2IR_OP_U_TO_F = 58, ///< Unsigned `a` as a float.
    SPV2IR_OP_S_TO_F = 59, ///< Signed `a` as a float.
    SPV2IR_OP_NAN = 60, ///< A quiet NaN, which may hold `a`.
    SPV2IR_OP_F_TO_U = 61, ///< `a` as an unsigned integer, toward zero; any value when it does not fit.
    SPV2IR_OP_F_TO_S = 62, ///< `a` as a signed integer, toward zero; any value when it does not fit.
    SPV2IR_OP_FREXP_EXPONENT = 63, ///< The exponent that goes with `frexp_fraction`.
    SPV2IR_OP_ILOGB = 64, ///< The exponent of `a`; the least integer for 0, and the greatest for NaN and infinity.
    SPV2IR_OP_LGAMMA_SIGN = 65, ///< The sign of the gamma function.
    SPV2IR_OP_FCONVERT = 66, ///< `a` in another format.
    SPV2IR_OP_BITCAST = 67, ///< The same bits as another type, with the first component lowest.
    SPV2IR_OP_IEQ = 68, ///< `a == b`.
    SPV2IR_OP_INE = 69, ///< `a != b`.
    SPV2IR_OP_ULT = 70, ///< Unsigned `a < b`.
    SPV2IR_OP_ULE = 71, ///< Unsigned `a <= b`.
    SPV2IR_OP_SLT = 72, ///< Signed `a < b`.
    SPV2IR_OP_SLE = 73, ///< Signed `a <= b`.
    SPV2IR_OP_FEQ = 74, ///< `a == b`, and neither is NaN.
    SPV2IR_OP_FNE = 75, ///< `a != b`, and neither is NaN.
    SPV2IR_OP_FEQU = 76, ///< `a == b`, or either is NaN.
    SPV2IR_OP_FNEU = 77, ///< `a != b`, or either is NaN.
    SPV2IR_OP_ORDERED = 78, ///< Neither is NaN.
    SPV2IR_OP_UNORDERED = 79, ///< Either is NaN.
    SPV2IR_OP_FLT = 80, ///< `a < b`, and neither is NaN.
    SPV2IR_OP_FLE = 81, ///< `a <= b`, and neither is NaN.
    SPV2IR_OP_FLTU = 82, ///< `a < b`, or either is NaN.
    SPV2IR_OP_FLEU = 83, ///< `a <= b`, or either is NaN.
    SPV2IR_OP_IS_NAN = 84, ///< `a` is NaN.
    SPV2IR_OP_IS_INF = 85, ///< `a` is infinite.
    SPV2IR_OP_IS_FINITE = 86, ///< `a` is neither infinite nor NaN.
    SPV2IR_OP_IS_NORMAL = 87, ///< `a` is finite, and neither zero nor denormal.
    SPV2IR_OP_SIGN_BIT = 88, ///< The sign bit of `a` is set.
    SPV2IR_OP_FNEG = 89, ///< `a` with its sign flipped.
    SPV2IR_OP_FABS = 90, ///< `a` with its sign cleared.
    SPV2IR_OP_FSIGN = 91, ///< -1 or 1, by the sign of `a`; a zero stays, and NaN gives 0.
    SPV2IR_OP_FLOOR = 92, ///< `a` rounded down.
    SPV2IR_OP_CEIL = 93, ///< `a` rounded up.
    SPV2IR_OP_TRUNC = 94, ///< `a` rounded toward zero.
    SPV2IR_OP_ROUND = 95, ///< `a` rounded to the nearest, halves away from zero.
    SPV2IR_OP_ROUND_EVEN = 96, ///< `a` rounded to the nearest, halves to even.
    SPV2IR_OP_FRACT = 97, ///< `a - floor(a)`.
    SPV2IR_OP_FRACT_CLAMPED = 98, ///< `a - floor(a)`, kept below 1; a zero or an infinity gives a zero of its sign.
    SPV2IR_OP_MODF_FRACTION = 99, ///< `a - trunc(a)`, with the sign of `a`; an infinity gives a zero.
    SPV2IR_OP_FREXP_FRACTION = 100, ///< `a` scaled by a power of two to a magnitude in 0.5..1; zero, infinity and NaN stay.
    SPV2IR_OP_QUANTIZE_F16 = 101, ///< `a` at the precision of a 16-bit float, with denormals flushed.
    SPV2IR_OP_SQRT = 102, ///< The square root.
    SPV2IR_OP_RSQRT = 103, ///< `1 / sqrt(a)`.
    SPV2IR_OP_CBRT = 104, ///< The cube root.
    SPV2IR_OP_EXP = 105, ///< e to the power `a`.
    SPV2IR_OP_EXP2 = 106, ///< 2 to the power `a`.
    SPV2IR_OP_EXP10 = 107, ///< 10 to the power `a`.
    SPV2IR_OP_EXPM1 = 108, ///< `exp(a) - 1`.
    SPV2IR_OP_LOG = 109, ///< The natural logarithm.
    SPV2IR_OP_LOG2 = 110, ///< The logarithm to base 2.
    SPV2IR_OP_LOG10 = 111, ///< The logarithm to base 10.
    SPV2IR_OP_LOG1P = 112, ///< `log(1 + a)`.
    SPV2IR_OP_LOGB = 113, ///< The exponent of `a`, as a float.
    SPV2IR_OP_SIN = 114, ///< The sine.
    SPV2IR_OP_COS = 115, ///< The cosine.
    SPV2IR_OP_TAN = 116, ///< The tangent.
    SPV2IR_OP_ASIN = 117, ///< The inverse sine.
    SPV2IR_OP_ACOS = 118, ///< The inverse cosine.
    SPV2IR_OP_ATAN = 119, ///< The inverse tangent.
    SPV2IR_OP_SINH = 120, ///< The hyperbolic sine.
    SPV2IR_OP_COSH = 121, ///< The hyperbolic cosine.
    SPV2IR_OP_TANH = 122, ///< The hyperbolic tangent.
    SPV2IR_OP_ASINH = 123, ///< The inverse hyperbolic sine.
    SPV2IR_OP_ACOSH = 124, ///< The inverse hyperbolic cosine.
    SPV2IR_OP_ATANH = 125, ///< The inverse hyperbolic tangent.
    SPV2IR_OP_SINPI = 126, ///< `sin(pi * a)`.
    SPV2IR_OP_COSPI = 127, ///< `cos(pi * a)`.
    SPV2IR_OP_TANPI = 128, ///< `tan(pi * a)`.
    SPV2IR_OP_ASINPI = 129, ///< `asin(a) / pi`.
    SPV2IR_OP_ACOSPI = 130, ///< `acos(a) / pi`.
    SPV2IR_OP_ATANPI = 131, ///< `atan(a) / pi`.
    SPV2IR_OP_ERF = 132, ///< The error function.
    SPV2IR_OP_ERFC = 133, ///< `1 - erf(a)`.
    SPV2IR_OP_LGAMMA = 134, ///< The logarithm of the gamma function's magnitude.
    SPV2IR_OP_TGAMMA = 135, ///< The gamma function.
    SPV2IR_OP_RADIANS = 136, ///< `a` degrees in radians.
    SPV2IR_OP_DEGREES = 137, ///< `a` radians in degrees.
    SPV2IR_OP_FENCE = 138, ///< `a`. No float op is fused or regrouped across it.
    SPV2IR_OP_FADD = 139, ///< `a + b`.
    SPV2IR_OP_FMUL = 140, ///< `a * b`.
    SPV2IR_OP_FMIN = 141, ///< The minimum; either operand when one is NaN.
    SPV2IR_OP_FMAX = 142, ///< The maximum; either operand when one is NaN.
    SPV2IR_OP_NMIN = 143, ///< The minimum; the other operand when one is NaN.
    SPV2IR_OP_NMAX = 144, ///< The maximum; the other operand when one is NaN.
    SPV2IR_OP_MINMAG = 145, ///< The operand of lesser magnitude, or else `nmin`.
    SPV2IR_OP_MAXMAG = 146, ///< The operand of greater magnitude, or else `nmax`.
    SPV2IR_OP_HYPOT = 147, ///< `sqrt(a * a + b * b)`, without overflow on the way.
    SPV2IR_OP_FSUB = 148, ///< `a - b`.
    SPV2IR_OP_FDIV = 149, ///< `a / b`.
    SPV2IR_OP_FREM = 150, ///< The remainder with the sign of `a`.
    SPV2IR_OP_FMOD = 151, ///< The remainder with the sign of `b`.
    SPV2IR_OP_REMAINDER = 152, ///< `a` less the nearest multiple of `b`, halves to even.
    SPV2IR_OP_POW = 153, ///< `a` to the power `b`. In a shader, any value when `a < 0`.
    SPV2IR_OP_POWR = 154, ///< `exp(b * log(a))`.
    SPV2IR_OP_ATAN2 = 155, ///< The angle of the point with y `a` and x `b`.
    SPV2IR_OP_ATAN2PI = 156, ///< `atan2(a, b) / pi`.
    SPV2IR_OP_COPYSIGN = 157, ///< `a` with the sign of `b`.
    SPV2IR_OP_FDIM = 158, ///< `a - b` when `a > b`, or else 0.
    SPV2IR_OP_NEXTAFTER = 159, ///< The float next to `a` in the direction of `b`.
    SPV2IR_OP_STEP = 160, ///< 0 when `b < a`, or else 1.
    SPV2IR_OP_REMQUO_QUOTIENT = 161, ///< The sign and low seven bits of the multiple that `remainder` takes.
    SPV2IR_OP_LDEXP = 162, ///< `a` times 2 to the signed power `n`.
    SPV2IR_OP_POWN = 163, ///< `a` to the signed power `n`.
    SPV2IR_OP_ROOTN = 164, ///< `a` to the power `1 / n`.
    SPV2IR_OP_FMA = 165, ///< `a * b + c`, rounded once.
    SPV2IR_OP_FMAD = 166, ///< `a * b + c`, rounded once or twice.
    SPV2IR_OP_FCLAMP = 167, ///< `fmin(fmax(a, b), c)`.
    SPV2IR_OP_NCLAMP = 168, ///< `nmin(nmax(a, b), c)`.
    SPV2IR_OP_MIX = 169, ///< `a * (1 - c) + b * c`.
    SPV2IR_OP_SMOOTHSTEP = 170, ///< The Hermite step of `c` from 0 at `a` to 1 at `b`.
    SPV2IR_OP_LENGTH = 171, ///< `sqrt(dot(a, a))`.
    SPV2IR_OP_DOT = 172, ///< The sum of the products of the components.
    SPV2IR_OP_DISTANCE = 173, ///< `length(a - b)`.
    SPV2IR_OP_NORMALIZE = 174, ///< `a / length(a)`. In a kernel, zero stays zero.
    SPV2IR_OP_CROSS = 175, ///< The cross product of the first three components. A fourth is 0.
    SPV2IR_OP_REFLECT = 176, ///< `a - 2 * dot(b, a) * b`.
    SPV2IR_OP_FACE_FORWARD = 177, ///< `a` when `dot(c, b) < 0`, or else `-a`.
    SPV2IR_OP_REFRACT = 178, ///< The direction `a` refracted with the ratio `eta`, or 0 on total reflection.
    SPV2IR_OP_UDOT = 179, ///< The unsigned dot product. An `i32` operand packs four bytes.
    SPV2IR_OP_SDOT = 180, ///< The signed dot product.
    SPV2IR_OP_SUDOT = 181, ///< The dot product of signed `a` and unsigned `b`.
    SPV2IR_OP_UDOT_ADD_SAT = 182, ///< `udot(a, b) + sum`, clamped.
    SPV2IR_OP_SDOT_ADD_SAT = 183, ///< `sdot(a, b) + sum`, clamped.
    SPV2IR_OP_SUDOT_ADD_SAT = 184, ///< `sudot(a, b) + sum`, clamped as signed.
    SPV2IR_OP_PACK_SNORM4X8 = 185, ///< Four signed normalized bytes, the first lowest.
    SPV2IR_OP_PACK_UNORM4X8 = 186, ///< Four unsigned normalized bytes.
    SPV2IR_OP_PACK_SNORM2X16 = 187, ///< Two signed normalized halves.
    SPV2IR_OP_PACK_UNORM2X16 = 188, ///< Two unsigned normalized halves.
    SPV2IR_OP_PACK_HALF2X16 = 189, ///< Two 16-bit floats.
    SPV2IR_OP_UNPACK_SNORM4X8 = 190, ///< The inverse of `pack_snorm4x8`.
    SPV2IR_OP_UNPACK_UNORM4X8 = 191, ///< The inverse of `pack_unorm4x8`.
    SPV2IR_OP_UNPACK_SNORM2X16 = 192, ///< The inverse of `pack_snorm2x16`.
    SPV2IR_OP_UNPACK_UNORM2X16 = 193, ///< The inverse of `pack_unorm2x16`.
    SPV2IR_OP_UNPACK_HALF2X16 = 194, ///< The inverse of `pack_half2x16`.
    SPV2IR_OP_CUBE_FACE = 195, ///< The number of the cube face that it points to.
    SPV2IR_OP_CUBE_COORD = 196, ///< The position on that face, in 0..1.
    SPV2IR_OP_VECTOR = 197, ///< A vector of these scalars.
    SPV2IR_OP_SPLAT = 198, ///< The scalar `a` in every component.
    SPV2IR_OP_SWIZZLE = 199, ///< The listed components of `a`.
    SPV2IR_OP_EXTRACT = 200, ///< One component of `a`.
    SPV2IR_OP_INSERT = 201, ///< `a` with one component replaced by `b`.
    SPV2IR_OP_EXTRACT_DYNAMIC = 202, ///< One component of `a`; any value when there is none at `index`.
    SPV2IR_OP_INSERT_DYNAMIC = 203, ///< `a` with the component at `index` replaced by `b`.
    SPV2IR_OP_SELECT = 204, ///< `a` where the condition holds, or else `b`. One bool may choose a whole value.
    SPV2IR_OP_ANY = 205, ///< Some component is true.
    SPV2IR_OP_ALL = 206, ///< Every component is true.
    SPV2IR_OP_LOCAL = 207, ///< New function memory, with any content. It stands in a function's outermost region.
    SPV2IR_OP_MEMBER = 208, ///< A member of a struct.
    SPV2IR_OP_INDEX = 209, ///< An element, column or component, at a signed index.
    SPV2IR_OP_ELEMENT = 210, ///< The pointer a signed number of strides further on.
    SPV2IR_OP_CAST = 211, ///< The same address with another pointee, or moved to or from the generic space.
    SPV2IR_OP_TRY_CAST = 212, ///< A generic pointer in the result's space, or null when it points elsewhere.
    SPV2IR_OP_BUFFER_POINTER = 213, ///< The content of the buffer whose descriptor `base` points to.
    SPV2IR_OP_TEXEL_POINTER = 214, ///< A texel, for atomics. `image` points to the image, or, once descriptors are lowered, is the image.
    SPV2IR_OP_INT_TO_PTR = 215, ///< The pointer with this unsigned address. With a binding, it is the start of a buffer that is bound there.
    SPV2IR_OP_POINTER_AT = 216, ///< The address `offset` bytes from `base`. The offset is signed, but in a uniform or storage buffer it is unsigned and `base` is the buffer's start.
    SPV2IR_OP_BUFFER_START = 217, ///< The start of the buffer that `pointer` points into.
    SPV2IR_OP_DESCRIPTOR = 218, ///< The handle, or the start of the buffer, that is bound at this place in a binding. A layout puts it at `offset + index * stride` in its set.
    SPV2IR_OP_PTR_TO_INT = 219, ///< The address, cut or widened with zeros.
    SPV2IR_OP_PTR_EQ = 220, ///< Both point to the same place.
    SPV2IR_OP_PTR_DIFF = 221, ///< The signed number of strides from `b` to `a`.
    SPV2IR_OP_ARRAY_LENGTH = 222, ///< The length of the runtime array that is this member of a buffer.
    SPV2IR_OP_LOAD = 223, ///< Reads a value.
    SPV2IR_OP_STORE = 224, ///< Writes a value.
    SPV2IR_OP_COPY = 225, ///< Copies each leaf of one object to another of the same shape, whatever their layouts.
    SPV2IR_OP_COPY_BYTES = 226, ///< Copies `size` bytes.
    SPV2IR_OP_PREFETCH = 227, ///< Hints that `size` bytes will be read.
    SPV2IR_OP_LIFETIME_START = 228, ///< The object's earlier content is not needed.
    SPV2IR_OP_LIFETIME_END = 229, ///< The object's content is no longer needed.
    SPV2IR_OP_ASYNC_COPY = 230, ///< The group copies `count` elements, `stride` steps apart on the global side. A step is one element, or as many bytes as the attribute `stride` says.
    SPV2IR_OP_WAIT_EVENTS = 231, ///< The group waits for its copies.
    SPV2IR_OP_ATOMIC_LOAD = 232, ///< Reads a value atomically.
    SPV2IR_OP_ATOMIC_STORE = 233, ///< Writes a value atomically.
    SPV2IR_OP_ATOMIC = 234, ///< Combines memory with `value`, and gives what it held.
    SPV2IR_OP_ATOMIC_COMPARE_EXCHANGE = 235, ///< Writes `value` if memory holds `expected`, and gives what it held.
    SPV2IR_OP_BARRIER = 236, ///< Waits for every invocation of the scope, and orders memory. In a tessellation control shader it also orders the outputs.
    SPV2IR_OP_MEMORY_BARRIER = 237, ///< Orders memory.
    SPV2IR_OP_BUFFER_SIZE = 238, ///< The bytes that are bound of the buffer with this start.
    SPV2IR_OP_BUFFER_ADDRESS = 239, ///< The device address of the buffer with this start.
    SPV2IR_OP_LOAD_AT = 240, ///< `load` from `pointer_at(base, offset)`.
    SPV2IR_OP_STORE_AT = 241, ///< `store` to `pointer_at(base, offset)`.
    SPV2IR_OP_LOAD_IF = 242, ///< `load_at` where the condition holds. Elsewhere it touches no memory, and gives zero.
    SPV2IR_OP_STORE_IF = 243, ///< `store_at` where the condition holds. Elsewhere it touches no memory.
    SPV2IR_OP_ATOMIC_LOAD_AT = 244, ///< `atomic_load` from `pointer_at(base, offset)`.
    SPV2IR_OP_ATOMIC_STORE_AT = 245, ///< `atomic_store` to `pointer_at(base, offset)`.
    SPV2IR_OP_ATOMIC_AT = 246, ///< `atomic` on `pointer_at(base, offset)`.
    SPV2IR_OP_ATOMIC_COMPARE_EXCHANGE_AT = 247, ///< `atomic_compare_exchange` on `pointer_at(base, offset)`.
    SPV2IR_OP_SAMPLED_IMAGE = 248, ///< Pairs an image with a sampler.
    SPV2IR_OP_IMAGE_OF = 249, ///< The image of a pair.
    SPV2IR_OP_IMAGE_VIEW = 250, ///< The same image or pair, as a two-dimensional one. With an index, it is that plane alone, with no YCbCr conversion.
    SPV2IR_OP_TEX_SAMPLE = 251, ///< Samples at the level of detail that the coordinate's derivatives give.
    SPV2IR_OP_TEX_SAMPLE_LOD = 252, ///< Samples at a given level of detail, or with given derivatives.
    SPV2IR_OP_TEX_GATHER = 253, ///< One component, or the comparison, of each of four texels.
    SPV2IR_OP_TEX_FETCH = 254, ///< One texel of a sampled image.
    SPV2IR_OP_TEX_QUERY_LOD = 255, ///< The level that sampling would read, and the level of detail that it would compute.
    SPV2IR_OP_TEX_SAMPLE_WEIGHTED = 256, ///< Filters the texels around the coordinate with the kernel that `weights` holds.
    SPV2IR_OP_TEX_BOX_FILTER = 257, ///< Filters the texels of a box around the coordinate, each weighted by how much of it is covered.
    SPV2IR_OP_TEX_BLOCK_MATCH_SAD = 258, ///< The sum of the absolute differences between two blocks of texels.
    SPV2IR_OP_TEX_BLOCK_MATCH_SSD = 259, ///< The sum of the squared differences between two blocks of texels.
    SPV2IR_OP_IMAGE_LOAD = 260, ///< Reads a texel of a storage image or an input attachment.
    SPV2IR_OP_IMAGE_STORE = 261, ///< Writes a texel.
    SPV2IR_OP_IMAGE_SIZE = 262, ///< The size of a level, then the number of layers.
    SPV2IR_OP_IMAGE_OUTSIDE = 263, ///< What a read outside the image gives: zeros, with one for an alpha that its format lacks, after its view's swizzle.
    SPV2IR_OP_IMAGE_LEVELS = 264, ///< The number of levels.
    SPV2IR_OP_IMAGE_SAMPLES = 265, ///< The number of samples in a texel.
    SPV2IR_OP_IMAGE_CHANNEL_TYPE = 266, ///< The channel data type of a kernel's image, numbered as in SPIR-V.
    SPV2IR_OP_IMAGE_CHANNEL_ORDER = 267, ///< The channel order of a kernel's image, numbered as in SPIR-V.
    SPV2IR_OP_TEXELS_RESIDENT = 268, ///< All texels behind a residency code were resident.
    SPV2IR_OP_FRAGMENT_MASK_FETCH = 269, ///< Which stored fragment each sample of a texel uses, four bits a sample.
    SPV2IR_OP_FRAGMENT_FETCH = 270, ///< One stored fragment of a multisampled texel.
    SPV2IR_OP_SUBGROUP_ELECT = 271, ///< True in the first active invocation.
    SPV2IR_OP_SUBGROUP_ALL = 272, ///< `a` holds in every active invocation.
    SPV2IR_OP_SUBGROUP_ANY = 273, ///< `a` holds in some active invocation.
    SPV2IR_OP_WORKGROUP_ALL = 274, ///< `a` holds in every invocation of the workgroup.
    SPV2IR_OP_WORKGROUP_ANY = 275, ///< `a` holds in some invocation of the workgroup.
    SPV2IR_OP_SUBGROUP_ALL_EQUAL = 276, ///< `a` is equal in all active invocations.
    SPV2IR_OP_SUBGROUP_FIRST = 277, ///< `a` in the first active invocation.
    SPV2IR_OP_SUBGROUP_BROADCAST = 278, ///< `a` in the invocation `id`, which all agree on.
    SPV2IR_OP_WORKGROUP_BROADCAST = 279, ///< `a` in the invocation with this local id, of one to three components.
    SPV2IR_OP_SUBGROUP_BALLOT = 280, ///< A bit for each active invocation in which `a` holds.
    SPV2IR_OP_SUBGROUP_PARTITION = 281, ///< The ballot of the active invocations whose `a` equals this one's.
    SPV2IR_OP_INVERSE_BALLOT = 282, ///< This invocation's bit.
    SPV2IR_OP_BALLOT_BIT = 283, ///< The bit of the invocation `id`.
    SPV2IR_OP_BALLOT_COUNT = 284, ///< The number of set bits within the subgroup's size.
    SPV2IR_OP_BALLOT_LSB = 285, ///< The lowest set bit within the subgroup's size.
    SPV2IR_OP_BALLOT_MSB = 286, ///< The highest set bit within the subgroup's size.
    SPV2IR_OP_SUBGROUP_SHUFFLE = 287, ///< `a` in the invocation `n`.
    SPV2IR_OP_SUBGROUP_SHUFFLE_XOR = 288, ///< `a` in the invocation whose id is this one's xor `n`.
    SPV2IR_OP_SUBGROUP_SHUFFLE_UP = 289, ///< `a` in the invocation `n` before this one.
    SPV2IR_OP_SUBGROUP_SHUFFLE_DOWN = 290, ///< `a` in the invocation `n` after this one.
    SPV2IR_OP_QUAD_BROADCAST = 291, ///< `a` in the invocation `n` of this quad.
    SPV2IR_OP_SUBGROUP_ROTATE = 292, ///< `a` in the invocation `n` after this one, wrapping within the cluster.
    SPV2IR_OP_SUBGROUP_REDUCE = 293, ///< `a` combined over the active invocations.
    SPV2IR_OP_WORKGROUP_REDUCE = 294, ///< `a` combined over the workgroup.
    SPV2IR_OP_QUAD_SWAP = 295, ///< `a` in the quad's horizontal (0), vertical (1) or diagonal (2) neighbour.
    SPV2IR_OP_QUAD_ALL = 296, ///< `a` holds in every active invocation of this quad.
    SPV2IR_OP_QUAD_ANY = 297, ///< `a` holds in some active invocation of this quad.
    SPV2IR_OP_QUAD_SWIZZLE = 298, ///< `a` in the invocation of this quad that `sources` names for this one; 0 if it is inactive.
    SPV2IR_OP_MASKED_SWIZZLE = 299, ///< `a` in the invocation whose low five bits are `(id & x | y) ^ z`; 0 if it is inactive.
    SPV2IR_OP_WRITE_INVOCATION = 300, ///< `b` in the invocation `id`, and `a` in the others.
    SPV2IR_OP_DDX = 301, ///< The derivative along x, fine or coarse.
    SPV2IR_OP_DDY = 302, ///< The derivative along y, fine or coarse.
    SPV2IR_OP_FWIDTH = 303, ///< `fabs(ddx(a)) + fabs(ddy(a))`.
    SPV2IR_OP_DDX_FINE = 304, ///< The derivative along x in this row of the quad.
    SPV2IR_OP_DDY_FINE = 305, ///< The derivative along y in this column of the quad.
    SPV2IR_OP_FWIDTH_FINE = 306, ///< `fwidth` of the fine derivatives.
    SPV2IR_OP_DDX_COARSE = 307, ///< One derivative along x for the whole quad.
    SPV2IR_OP_DDY_COARSE = 308, ///< One derivative along y for the whole quad.
    SPV2IR_OP_FWIDTH_COARSE = 309, ///< `fwidth` of the coarse derivatives.
    SPV2IR_OP_INTERPOLATE_AT_CENTROID = 310, ///< An input at a covered point.
    SPV2IR_OP_INTERPOLATE_AT_SAMPLE = 311, ///< An input at the sample `n`.
    SPV2IR_OP_INTERPOLATE_AT_VERTEX = 312, ///< An input at the vertex `n`.
    SPV2IR_OP_INTERPOLATE_AT_OFFSET = 313, ///< An input at an offset from the pixel's centre.
    SPV2IR_OP_LOAD_INPUT = 314, ///< An input, `offset` locations or built-in elements on. `vertex` is 0 unless there is one for each vertex.
    SPV2IR_OP_INTERPOLATE_INPUT = 315, ///< `load_input` at the sample `at`, or, when that is two floats, at that distance from the pixel's centre.
    SPV2IR_OP_BARYCENTRIC_INPUT = 316, ///< The sum of an input's values at the primitive's vertices, each times one of three weights.
    SPV2IR_OP_LOAD_OUTPUT = 317, ///< An output, as `store_output` names it.
    SPV2IR_OP_STORE_OUTPUT = 318, ///< Writes an output, named as an input is. `vertex` may be a primitive, and the index is the source for blending.
    SPV2IR_OP_SYSTEM_VALUE = 319, ///< A built-in input. `element` is 0 unless it is an array or a matrix. `centroid` and `sample` say where it is evaluated.
    SPV2IR_OP_SYSTEM_VALUE_NOW = 320, ///< `system_value`, for one that can change while the invocation runs.
    SPV2IR_OP_DEMOTE = 321, ///< The invocation becomes a helper, whose later writes are dropped.
    SPV2IR_OP_IS_HELPER = 322, ///< The invocation is now a helper.
    SPV2IR_OP_BEGIN_INTERLOCK = 323, ///< Enters the fragment's critical section.
    SPV2IR_OP_END_INTERLOCK = 324, ///< Leaves the fragment's critical section.
    SPV2IR_OP_READ_COLOR = 325, ///< The colour attachment at this fragment.
    SPV2IR_OP_READ_DEPTH = 326, ///< The depth attachment at this fragment.
    SPV2IR_OP_READ_STENCIL = 327, ///< The stencil attachment at this fragment.
    SPV2IR_OP_EMIT_VERTEX = 328, ///< Emits the outputs as a vertex.
    SPV2IR_OP_END_PRIMITIVE = 329, ///< Ends the output primitive.
    SPV2IR_OP_SET_MESH_OUTPUTS = 330, ///< Sets how much the mesh shader makes.
    SPV2IR_OP_WRITE_PACKED_INDICES = 331, ///< Writes four bytes as the primitive indices from `offset`.
    SPV2IR_OP_ACCELERATION_STRUCTURE = 332, ///< The acceleration structure at a 64-bit address.
    SPV2IR_OP_TRACE_RAY = 333, ///< Traces a ray, and runs the shaders that it meets.
    SPV2IR_OP_EXECUTE_CALLABLE = 334, ///< Runs a callable shader.
    SPV2IR_OP_REPORT_INTERSECTION = 335, ///< Reports a hit, and tells whether it was accepted.
    SPV2IR_OP_RAY_QUERY_INITIALIZE = 336, ///< Starts a query.
    SPV2IR_OP_RAY_QUERY_PROCEED = 337, ///< Goes on to the next candidate, and tells whether there is one.
    SPV2IR_OP_RAY_QUERY_CONFIRM = 338, ///< Commits the candidate triangle.
    SPV2IR_OP_RAY_QUERY_TERMINATE = 339, ///< Ends the query.
    SPV2IR_OP_RAY_QUERY_GENERATE = 340, ///< Commits a hit in the candidate box.
    SPV2IR_OP_RAY_QUERY_GET = 341, ///< A property of the ray or of an intersection. A matrix comes as its columns.
    SPV2IR_OP_HIT_OBJECT_TRACE = 342, ///< Traces a ray, and records its hit or miss without running that shader.
    SPV2IR_OP_HIT_OBJECT_RECORD_MISS = 343, ///< Records a miss.
    SPV2IR_OP_HIT_OBJECT_RECORD_EMPTY = 344, ///< Records neither a hit nor a miss.
    SPV2IR_OP_HIT_OBJECT_RECORD_QUERY = 345, ///< Records a query's committed hit.
    SPV2IR_OP_HIT_OBJECT_SET_RECORD = 346, ///< Sets its index in the shader binding table.
    SPV2IR_OP_HIT_OBJECT_EXECUTE = 347, ///< Runs its closest-hit or miss shader, with `data` as the payload.
    SPV2IR_OP_HIT_OBJECT_ATTRIBUTES = 348, ///< Writes its attributes to `data`.
    SPV2IR_OP_HIT_OBJECT_GET = 349, ///< A property of the record.
    SPV2IR_OP_HIT_OBJECT_REORDER = 350, ///< Regroups invocations by their records.
    SPV2IR_OP_REORDER = 351, ///< Regroups invocations by the low bits of a hint.
    SPV2IR_OP_CMAT_LOAD = 352, ///< Reads a matrix whose rows or columns start `stride` pointees apart.
    SPV2IR_OP_CMAT_STORE = 353, ///< Writes a matrix in the same way.
    SPV2IR_OP_CMAT_MUL_ADD = 354, ///< `a * b + c`.
    SPV2IR_OP_CMAT_SPLAT = 355, ///< The scalar `a` in every component.
    SPV2IR_OP_CMAT_LENGTH = 356, ///< How many components of such a matrix an invocation holds.
    SPV2IR_OP_CMAT_EXTRACT = 357, ///< One of this invocation's components.
    SPV2IR_OP_CMAT_INSERT = 358, ///< The matrix with one of this invocation's components replaced.
    SPV2IR_OP_CMAT_MAP = 359, ///< Applies an ALU op to each component.
    SPV2IR_OP_CMAT_COORDINATE = 360, ///< The row and the column of one of this invocation's components.
    SPV2IR_OP_CMAT_CONVERT = 361, ///< An accumulator as an `a` or a `b`, or the reverse. `alu` converts each component on the way.
    SPV2IR_OP_CMAT_TRANSPOSE = 362, ///< The transpose of an accumulator, as an `a` or a `b`. `alu` converts each component on the way.
    SPV2IR_OP_CMAT_REDUCE = 363, ///< Combines parts of an accumulator with a function of two components, in any order. Each component of the result has the value of the part at its place.
    SPV2IR_OP_SCOPE = 364, ///< Runs its one region, which an `exit` may leave early.
    SPV2IR_OP_IF = 365, ///< Runs its first region when the condition holds, or else its second.
    SPV2IR_OP_SWITCH = 366, ///< Runs the case that lists the selector, or the default. The arguments are each case's parameters in turn.
    SPV2IR_OP_LOOP = 367, ///< Runs its body, with the arguments as its first parameters, and its continuing region in turn.
    SPV2IR_OP_EXIT = 368, ///< Leaves an enclosing construct, with `values` as its results.
    SPV2IR_OP_CONTINUE = 369, ///< Goes from an enclosing loop's body to its continuing region, with `values` as the parameters.
    SPV2IR_OP_FALLTHROUGH = 370, ///< Goes from a case of an enclosing switch to the next, with `values` as the parameters.
    SPV2IR_OP_REPEAT = 371, ///< Ends a continuing region, and runs the body again with `values` as its parameters.
    SPV2IR_OP_RETURN = 372, ///< Leaves the function, with `values` as its results.
    SPV2IR_OP_REPEAT_IF = 373, ///< Ends a continuing region: repeats when the condition holds, or else leaves. `values` are the body's parameters, then the loop's results.
    SPV2IR_OP_UNREACHABLE = 374, ///< Is never run.
    SPV2IR_OP_DISCARD = 375, ///< Drops the fragment. The invocation ends, or goes on as a helper.
    SPV2IR_OP_TERMINATE = 376, ///< Drops the fragment, and ends the invocation.
    SPV2IR_OP_IGNORE_INTERSECTION = 377, ///< Rejects the hit, and ends the invocation.
    SPV2IR_OP_TERMINATE_RAY = 378, ///< Accepts the hit as the ray's last, and ends the invocation.
    SPV2IR_OP_ABORT = 379, ///< Hands the client what `message` points to, and ends the invocation and, in time, all others.
    SPV2IR_OP_EMIT_MESH_TASKS = 380, ///< Launches a grid of mesh workgroups, and ends the invocation.
    SPV2IR_OP_CALL = 381, ///< Calls a function, by its split signature.
    SPV2IR_OP_ESCAPE = 382, ///< Names a value from a region that has ended. Every path to here defines it, and it is the last such value.
    SPV2IR_OP_ASSUME = 383, ///< The condition holds. With a `format`, it is an open constant: `specialize` refuses values that make it false, in those words, and removes the op.
    SPV2IR_OP_EXPECT = 384, ///< `a`, which probably equals `likely`.
    SPV2IR_OP_FREEZE = 385, ///< `a`, or, where that is undefined, one value that every use sees.
    SPV2IR_OP_CLOCK = 386, ///< The 64 bits of a counter that the scope shares.
    SPV2IR_OP_DEBUG_PRINTF = 387, ///< Prints a message for a debugger.
    SPV2IR_OP_PRINTF = 388, ///< OpenCL's `printf`.
    SPV2IR_OP_INTRINSIC = 389, ///< An op that a driver has declared, with the signature, attributes and properties of its declaration.
    SPV2IR_OP_HANDLE_ADDRESS = 390, ///< The device address of the descriptor of an image, a sampler or a combined image and sampler, where images are in memory.
    SPV2IR_OP_TILE_MUL_ADD = 391, ///< `a * b + c` as one matrix instruction of the whole subgroup, which never saturates. Each operand has an invocation's components of its tile, packed into 32-bit words.
    SPV2IR_OP_BITS_TO_F = 392, ///< The float of under 8 bits whose bits are the lowest of an integer.
    SPV2IR_OP_F_TO_BITS = 393, ///< The bits of a float of under 8 bits, widened with zeros.
    SPV2IR_OP_IN_BUFFER = 394, ///< The `stride` bytes at an unsigned offset all lie in the buffer with this start.
    SPV2IR_OP_MAX_ENUM = 2147483647,
} spv2ir_op;

/// The attributes, each with the type of its value.
typedef enum spv2ir_attr_key {
    SPV2IR_ATTR_KEY_NONE = 0,
    SPV2IR_ATTR_KEY_TARGET = 1, ///< 0; see spv2ir_inst_info
    SPV2IR_ATTR_KEY_CALLEE = 2, ///< 0; see spv2ir_inst_info
    SPV2IR_ATTR_KEY_INTRINSIC = 3, ///< 0; see spv2ir_inst_info
    SPV2IR_ATTR_KEY_IMMEDIATE = 4, ///< uint32_t
    SPV2IR_ATTR_KEY_ROLES = 5, ///< spv2ir_roles
    SPV2IR_ATTR_KEY_INDEX = 6, ///< uint32_t
    SPV2IR_ATTR_KEY_LANES = 7, ///< four bits for each component of the result, the first lowest
    SPV2IR_ATTR_KEY_STRIDE = 8, ///< uint32_t
    SPV2IR_ATTR_KEY_ROUNDING = 9, ///< spv2ir_rounding
    SPV2IR_ATTR_KEY_FAST_MATH = 10, ///< spv2ir_fast_math
    SPV2IR_ATTR_KEY_ACCESS = 11, ///< spv2ir_access
    SPV2IR_ATTR_KEY_ALIGN = 12, ///< uint32_t
    SPV2IR_ATTR_KEY_MEMORY_SCOPE = 13, ///< spv2ir_scope
    SPV2IR_ATTR_KEY_SOURCE_ACCESS = 14, ///< spv2ir_access
    SPV2IR_ATTR_KEY_SOURCE_ALIGN = 15, ///< uint32_t
    SPV2IR_ATTR_KEY_SOURCE_SCOPE = 16, ///< spv2ir_scope
    SPV2IR_ATTR_KEY_SCOPE = 17, ///< spv2ir_scope
    SPV2IR_ATTR_KEY_SEMANTICS = 18, ///< spv2ir_semantics
    SPV2IR_ATTR_KEY_FAILURE_SEMANTICS = 19, ///< spv2ir_semantics
    SPV2IR_ATTR_KEY_ATOMIC = 20, ///< spv2ir_atomic_op
    SPV2IR_ATTR_KEY_ALU = 21, ///< spv2ir_op
    SPV2IR_ATTR_KEY_SCAN = 22, ///< spv2ir_scan
    SPV2IR_ATTR_KEY_CLUSTER = 23, ///< uint32_t
    SPV2IR_ATTR_KEY_STREAM = 24, ///< uint32_t
    SPV2IR_ATTR_KEY_EXTEND = 25, ///< spv2ir_sign
    SPV2IR_ATTR_KEY_FORMAT = 26, ///< 0; see spv2ir_inst_info
    SPV2IR_ATTR_KEY_PROPERTY = 27, ///< spv2ir_ray_property
    SPV2IR_ATTR_KEY_HIT = 28, ///< spv2ir_hit
    SPV2IR_ATTR_KEY_ORDER = 29, ///< spv2ir_matrix_order
    SPV2IR_ATTR_KEY_MATRIX_OPERANDS = 30, ///< spv2ir_matrix_operands
    SPV2IR_ATTR_KEY_REDUCTION = 31, ///< spv2ir_matrix_reduction
    SPV2IR_ATTR_KEY_HINTS = 32, ///< spv2ir_hints
    SPV2IR_ATTR_KEY_DEPENDENCY_LENGTH = 33, ///< uint32_t
    SPV2IR_ATTR_KEY_MIN_ITERATIONS = 34, ///< uint32_t
    SPV2IR_ATTR_KEY_MAX_ITERATIONS = 35, ///< uint32_t
    SPV2IR_ATTR_KEY_ITERATION_MULTIPLE = 36, ///< uint32_t
    SPV2IR_ATTR_KEY_PEEL_COUNT = 37, ///< uint32_t
    SPV2IR_ATTR_KEY_PARTIAL_COUNT = 38, ///< uint32_t
    SPV2IR_ATTR_KEY_SET = 39, ///< uint32_t
    SPV2IR_ATTR_KEY_BINDING = 40, ///< uint32_t
    SPV2IR_ATTR_KEY_OFFSET = 41, ///< uint32_t
    SPV2IR_ATTR_KEY_LOCATION = 42, ///< uint32_t
    SPV2IR_ATTR_KEY_LOCATIONS = 43, ///< uint32_t
    SPV2IR_ATTR_KEY_COMPONENT = 44, ///< uint32_t
    SPV2IR_ATTR_KEY_BUILTIN = 45, ///< spv2ir_built_in
    SPV2IR_ATTR_KEY_QUALIFIERS = 46, ///< spv2ir_qualifier_flags
    SPV2IR_ATTR_KEY_XFB_BUFFER = 47, ///< uint32_t
    SPV2IR_ATTR_KEY_XFB_OFFSET = 48, ///< uint32_t
    SPV2IR_ATTR_KEY_XFB_STRIDE = 49, ///< uint32_t
    SPV2IR_ATTR_KEY_A_TILE = 50, ///< 0; spv2ir_inst_attr_text spells it as the profile does
    SPV2IR_ATTR_KEY_B_TILE = 51, ///< 0; spv2ir_inst_attr_text spells it as the profile does
    SPV2IR_ATTR_KEY_C_TILE = 52, ///< 0; spv2ir_inst_attr_text spells it as the profile does
    SPV2IR_ATTR_KEY_MAX_ENUM = 2147483647,
} spv2ir_attr_key;

/// A family of ops.
typedef enum spv2ir_op_class {
    SPV2IR_OP_CLASS_NONE = 0,
    SPV2IR_OP_CLASS_ALU = 1,
    SPV2IR_OP_CLASS_DEREF = 2,
    SPV2IR_OP_CLASS_MEMORY = 3,
    SPV2IR_OP_CLASS_TEXTURE = 4,
    SPV2IR_OP_CLASS_GROUP = 5,
    SPV2IR_OP_CLASS_STAGE = 6,
    SPV2IR_OP_CLASS_RAY = 7,
    SPV2IR_OP_CLASS_MATRIX = 8,
    SPV2IR_OP_CLASS_CONTROL = 9,
    SPV2IR_OP_CLASS_OTHER = 10,
    SPV2IR_OP_CLASS_MAX_ENUM = 2147483647,
} spv2ir_op_class;

/// The stage of an entry point.
typedef enum spv2ir_stage {
    SPV2IR_STAGE_NONE = 0,
    SPV2IR_STAGE_VERTEX = 1,
    SPV2IR_STAGE_TESS_CONTROL = 2,
    SPV2IR_STAGE_TESS_EVAL = 3,
    SPV2IR_STAGE_GEOMETRY = 4,
    SPV2IR_STAGE_FRAGMENT = 5,
    SPV2IR_STAGE_COMPUTE = 6,
    SPV2IR_STAGE_KERNEL = 7,
    SPV2IR_STAGE_TASK = 8,
    SPV2IR_STAGE_MESH = 9,
    SPV2IR_STAGE_RAY_GENERATION = 10,
    SPV2IR_STAGE_INTERSECTION = 11,
    SPV2IR_STAGE_ANY_HIT = 12,
    SPV2IR_STAGE_CLOSEST_HIT = 13,
    SPV2IR_STAGE_MISS = 14,
    SPV2IR_STAGE_CALLABLE = 15,
    SPV2IR_STAGE_MAX_ENUM = 2147483647,
} spv2ir_stage;

/// The family of APIs that a module is for.
typedef enum spv2ir_environment {
    SPV2IR_ENVIRONMENT_NONE = 0,
    SPV2IR_ENVIRONMENT_SHADER = 1,
    SPV2IR_ENVIRONMENT_KERNEL32 = 2,
    SPV2IR_ENVIRONMENT_KERNEL64 = 3,
    SPV2IR_ENVIRONMENT_MAX_ENUM = 2147483647,
} spv2ir_environment;

/// The rules by which invocations see each other's writes.
typedef enum spv2ir_memory_model {
    SPV2IR_MEMORY_MODEL_NONE = 0,
    SPV2IR_MEMORY_MODEL_GLSL = 1,
    SPV2IR_MEMORY_MODEL_VULKAN = 2,
    SPV2IR_MEMORY_MODEL_OPENCL = 3,
    SPV2IR_MEMORY_MODEL_MAX_ENUM = 2147483647,
} spv2ir_memory_model;

/// The element of a scalar or vector type.
typedef enum spv2ir_scalar {
    SPV2IR_SCALAR_NONE = 0,
    SPV2IR_SCALAR_BOOL = 1,
    SPV2IR_SCALAR_I8 = 2,
    SPV2IR_SCALAR_I16 = 3,
    SPV2IR_SCALAR_I32 = 4,
    SPV2IR_SCALAR_I64 = 5,
    SPV2IR_SCALAR_F16 = 6,
    SPV2IR_SCALAR_F32 = 7,
    SPV2IR_SCALAR_F64 = 8,
    SPV2IR_SCALAR_BF16 = 9,
    SPV2IR_SCALAR_E4M3 = 10,
    SPV2IR_SCALAR_E5M2 = 11,
    SPV2IR_SCALAR_E8M0 = 12,
    SPV2IR_SCALAR_MXINT8 = 13,
    SPV2IR_SCALAR_E2M3 = 14,
    SPV2IR_SCALAR_E3M2 = 15,
    SPV2IR_SCALAR_E2M1 = 16,
    SPV2IR_SCALAR_MAX_ENUM = 2147483647,
} spv2ir_scalar;

/// The signedness that an integer keeps in memory and in images.
typedef enum spv2ir_sign {
    SPV2IR_SIGN_NONE = 0,
    SPV2IR_SIGN_SIGNED = 1,
    SPV2IR_SIGN_UNSIGNED = 2,
    SPV2IR_SIGN_MAX_ENUM = 2147483647,
} spv2ir_sign;

/// An address space.
typedef enum spv2ir_space {
    SPV2IR_SPACE_NONE = 0,
    SPV2IR_SPACE_FUNCTION = 1,
    SPV2IR_SPACE_PRIVATE = 2,
    SPV2IR_SPACE_INPUT = 3,
    SPV2IR_SPACE_OUTPUT = 4,
    SPV2IR_SPACE_UNIFORM = 5,
    SPV2IR_SPACE_STORAGE = 6,
    SPV2IR_SPACE_RESOURCE = 7,
    SPV2IR_SPACE_PUSH_CONSTANT = 8,
    SPV2IR_SPACE_WORKGROUP = 9,
    SPV2IR_SPACE_GLOBAL = 10,
    SPV2IR_SPACE_CONSTANT = 11,
    SPV2IR_SPACE_GENERIC = 12,
    SPV2IR_SPACE_TEXEL = 13,
    SPV2IR_SPACE_ATOMIC_COUNTER = 14,
    SPV2IR_SPACE_TILE_IMAGE = 15,
    SPV2IR_SPACE_TASK_PAYLOAD = 16,
    SPV2IR_SPACE_RAY_PAYLOAD = 17,
    SPV2IR_SPACE_INCOMING_RAY_PAYLOAD = 18,
    SPV2IR_SPACE_CALLABLE_DATA = 19,
    SPV2IR_SPACE_INCOMING_CALLABLE_DATA = 20,
    SPV2IR_SPACE_HIT_ATTRIBUTE = 21,
    SPV2IR_SPACE_SHADER_RECORD = 22,
    SPV2IR_SPACE_HIT_OBJECT_ATTRIBUTE = 23,
    SPV2IR_SPACE_MAX_ENUM = 2147483647,
} spv2ir_space;

/// The operation of an atomic.
typedef enum spv2ir_atomic_op {
    SPV2IR_ATOMIC_OP_NONE = 0,
    SPV2IR_ATOMIC_OP_EXCHANGE = 1,
    SPV2IR_ATOMIC_OP_IADD = 2,
    SPV2IR_ATOMIC_OP_ISUB = 3,
    SPV2IR_ATOMIC_OP_UMIN = 4,
    SPV2IR_ATOMIC_OP_UMAX = 5,
    SPV2IR_ATOMIC_OP_SMIN = 6,
    SPV2IR_ATOMIC_OP_SMAX = 7,
    SPV2IR_ATOMIC_OP_AND = 8,
    SPV2IR_ATOMIC_OP_OR = 9,
    SPV2IR_ATOMIC_OP_XOR = 10,
    SPV2IR_ATOMIC_OP_FADD = 11,
    SPV2IR_ATOMIC_OP_FMIN = 12,
    SPV2IR_ATOMIC_OP_FMAX = 13,
    SPV2IR_ATOMIC_OP_MAX_ENUM = 2147483647,
} spv2ir_atomic_op;

/// Which earlier invocations a scan covers.
typedef enum spv2ir_scan {
    SPV2IR_SCAN_NONE = 0,
    SPV2IR_SCAN_INCLUSIVE = 1,
    SPV2IR_SCAN_EXCLUSIVE = 2,
    SPV2IR_SCAN_MAX_ENUM = 2147483647,
} spv2ir_scan;

/// Something that a ray query or a hit object knows.
typedef enum spv2ir_ray_property {
    SPV2IR_RAY_PROPERTY_NONE = 0,
    SPV2IR_RAY_PROPERTY_FLAGS = 1,
    SPV2IR_RAY_PROPERTY_T_MIN = 2,
    SPV2IR_RAY_PROPERTY_T = 3,
    SPV2IR_RAY_PROPERTY_TIME = 4,
    SPV2IR_RAY_PROPERTY_WORLD_ORIGIN = 5,
    SPV2IR_RAY_PROPERTY_WORLD_DIRECTION = 6,
    SPV2IR_RAY_PROPERTY_OBJECT_ORIGIN = 7,
    SPV2IR_RAY_PROPERTY_OBJECT_DIRECTION = 8,
    SPV2IR_RAY_PROPERTY_OBJECT_TO_WORLD = 9,
    SPV2IR_RAY_PROPERTY_WORLD_TO_OBJECT = 10,
    SPV2IR_RAY_PROPERTY_INTERSECTION_TYPE = 11,
    SPV2IR_RAY_PROPERTY_HIT_KIND = 12,
    SPV2IR_RAY_PROPERTY_INSTANCE_CUSTOM_INDEX = 13,
    SPV2IR_RAY_PROPERTY_INSTANCE_ID = 14,
    SPV2IR_RAY_PROPERTY_RECORD_OFFSET = 15,
    SPV2IR_RAY_PROPERTY_RECORD_INDEX = 16,
    SPV2IR_RAY_PROPERTY_RECORD_ADDRESS = 17,
    SPV2IR_RAY_PROPERTY_GEOMETRY_INDEX = 18,
    SPV2IR_RAY_PROPERTY_PRIMITIVE_INDEX = 19,
    SPV2IR_RAY_PROPERTY_BARYCENTRICS = 20,
    SPV2IR_RAY_PROPERTY_FRONT_FACE = 21,
    SPV2IR_RAY_PROPERTY_AABB_OPAQUE = 22,
    SPV2IR_RAY_PROPERTY_VERTEX_POSITIONS = 23,
    SPV2IR_RAY_PROPERTY_IS_EMPTY = 24,
    SPV2IR_RAY_PROPERTY_IS_HIT = 25,
    SPV2IR_RAY_PROPERTY_IS_MISS = 26,
    SPV2IR_RAY_PROPERTY_MAX_ENUM = 2147483647,
} spv2ir_ray_property;

/// What a stage takes or makes.
typedef enum spv2ir_primitive {
    SPV2IR_PRIMITIVE_NONE = 0,
    SPV2IR_PRIMITIVE_POINTS = 1,
    SPV2IR_PRIMITIVE_LINES = 2,
    SPV2IR_PRIMITIVE_LINES_ADJACENCY = 3,
    SPV2IR_PRIMITIVE_LINE_STRIP = 4,
    SPV2IR_PRIMITIVE_TRIANGLES = 5,
    SPV2IR_PRIMITIVE_TRIANGLES_ADJACENCY = 6,
    SPV2IR_PRIMITIVE_TRIANGLE_STRIP = 7,
    SPV2IR_PRIMITIVE_QUADS = 8,
    SPV2IR_PRIMITIVE_ISOLINES = 9,
    SPV2IR_PRIMITIVE_MAX_ENUM = 2147483647,
} spv2ir_primitive;

/// How tessellation divides an edge.
typedef enum spv2ir_spacing {
    SPV2IR_SPACING_NONE = 0,
    SPV2IR_SPACING_EQUAL = 1,
    SPV2IR_SPACING_FRACTIONAL_EVEN = 2,
    SPV2IR_SPACING_FRACTIONAL_ODD = 3,
    SPV2IR_SPACING_MAX_ENUM = 2147483647,
} spv2ir_spacing;

/// The order of a tessellated triangle's vertices.
typedef enum spv2ir_winding {
    SPV2IR_WINDING_NONE = 0,
    SPV2IR_WINDING_CW = 1,
    SPV2IR_WINDING_CCW = 2,
    SPV2IR_WINDING_MAX_ENUM = 2147483647,
} spv2ir_winding;

/// How a depth or a stencil value that is written compares with the original.
typedef enum spv2ir_bound {
    SPV2IR_BOUND_NONE = 0,
    SPV2IR_BOUND_UNCHANGED = 1,
    SPV2IR_BOUND_GREATER = 2,
    SPV2IR_BOUND_LESS = 3,
    SPV2IR_BOUND_MAX_ENUM = 2147483647,
} spv2ir_bound;

/// What a fragment shader's critical section covers.
typedef enum spv2ir_interlock {
    SPV2IR_INTERLOCK_NONE = 0,
    SPV2IR_INTERLOCK_PIXEL_ORDERED = 1,
    SPV2IR_INTERLOCK_PIXEL_UNORDERED = 2,
    SPV2IR_INTERLOCK_SAMPLE_ORDERED = 3,
    SPV2IR_INTERLOCK_SAMPLE_UNORDERED = 4,
    SPV2IR_INTERLOCK_SHADING_RATE_ORDERED = 5,
    SPV2IR_INTERLOCK_SHADING_RATE_UNORDERED = 6,
    SPV2IR_INTERLOCK_MAX_ENUM = 2147483647,
} spv2ir_interlock;

/// How compute invocations are grouped for derivatives.
typedef enum spv2ir_derivative_group {
    SPV2IR_DERIVATIVE_GROUP_NONE = 0,
    SPV2IR_DERIVATIVE_GROUP_QUADS = 1,
    SPV2IR_DERIVATIVE_GROUP_LINEAR = 2,
    SPV2IR_DERIVATIVE_GROUP_MAX_ENUM = 2147483647,
} spv2ir_derivative_group;

/// A version of Vulkan whose rules a module must keep.
typedef enum spv2ir_target_env {
    SPV2IR_TARGET_ENV_NONE = 0,
    SPV2IR_TARGET_ENV_VULKAN1_0 = 1,
    SPV2IR_TARGET_ENV_VULKAN1_1 = 2,
    SPV2IR_TARGET_ENV_VULKAN1_1SPV1_4 = 3,
    SPV2IR_TARGET_ENV_VULKAN1_2 = 4,
    SPV2IR_TARGET_ENV_VULKAN1_3 = 5,
    SPV2IR_TARGET_ENV_VULKAN1_4 = 6,
    SPV2IR_TARGET_ENV_MAX_ENUM = 2147483647,
} spv2ir_target_env;

/// An output, as `--emit` names it. The JSON is reflection.
typedef enum spv2ir_format {
    SPV2IR_FORMAT_NONE = 0,
    SPV2IR_FORMAT_IR = 1,
    SPV2IR_FORMAT_BINARY = 2,
    SPV2IR_FORMAT_SPIRV = 3,
    SPV2IR_FORMAT_LLVM = 4,
    SPV2IR_FORMAT_JSON = 5,
    SPV2IR_FORMAT_DOT = 6,
    SPV2IR_FORMAT_HTML = 7,
    SPV2IR_FORMAT_MAX_ENUM = 2147483647,
} spv2ir_format;

/// The meaning of a built-in variable. The numbers are SPIR-V's.
typedef enum spv2ir_built_in {
    SPV2IR_BUILT_IN_POSITION = 0,
    SPV2IR_BUILT_IN_POINT_SIZE = 1,
    SPV2IR_BUILT_IN_CLIP_DISTANCE = 3,
    SPV2IR_BUILT_IN_CULL_DISTANCE = 4,
    SPV2IR_BUILT_IN_VERTEX_ID = 5,
    SPV2IR_BUILT_IN_INSTANCE_ID = 6,
    SPV2IR_BUILT_IN_PRIMITIVE_ID = 7,
    SPV2IR_BUILT_IN_INVOCATION_ID = 8,
    SPV2IR_BUILT_IN_LAYER = 9,
    SPV2IR_BUILT_IN_VIEWPORT_INDEX = 10,
    SPV2IR_BUILT_IN_TESS_LEVEL_OUTER = 11,
    SPV2IR_BUILT_IN_TESS_LEVEL_INNER = 12,
    SPV2IR_BUILT_IN_TESS_COORD = 13,
    SPV2IR_BUILT_IN_PATCH_VERTICES = 14,
    SPV2IR_BUILT_IN_FRAG_COORD = 15,
    SPV2IR_BUILT_IN_POINT_COORD = 16,
    SPV2IR_BUILT_IN_FRONT_FACING = 17,
    SPV2IR_BUILT_IN_SAMPLE_ID = 18,
    SPV2IR_BUILT_IN_SAMPLE_POSITION = 19,
    SPV2IR_BUILT_IN_SAMPLE_MASK = 20,
    SPV2IR_BUILT_IN_FRAG_DEPTH = 22,
    SPV2IR_BUILT_IN_HELPER_INVOCATION = 23,
    SPV2IR_BUILT_IN_NUM_WORKGROUPS = 24,
    SPV2IR_BUILT_IN_WORKGROUP_SIZE = 25,
    SPV2IR_BUILT_IN_WORKGROUP_ID = 26,
    SPV2IR_BUILT_IN_LOCAL_INVOCATION_ID = 27,
    SPV2IR_BUILT_IN_GLOBAL_INVOCATION_ID = 28,
    SPV2IR_BUILT_IN_LOCAL_INVOCATION_INDEX = 29,
    SPV2IR_BUILT_IN_WORK_DIM = 30,
    SPV2IR_BUILT_IN_GLOBAL_SIZE = 31,
    SPV2IR_BUILT_IN_ENQUEUED_WORKGROUP_SIZE = 32,
    SPV2IR_BUILT_IN_GLOBAL_OFFSET = 33,
    SPV2IR_BUILT_IN_GLOBAL_LINEAR_ID = 34,
    SPV2IR_BUILT_IN_SUBGROUP_SIZE = 36,
    SPV2IR_BUILT_IN_SUBGROUP_MAX_SIZE = 37,
    SPV2IR_BUILT_IN_NUM_SUBGROUPS = 38,
    SPV2IR_BUILT_IN_NUM_ENQUEUED_SUBGROUPS = 39,
    SPV2IR_BUILT_IN_SUBGROUP_ID = 40,
    SPV2IR_BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID = 41,
    SPV2IR_BUILT_IN_VERTEX_INDEX = 42,
    SPV2IR_BUILT_IN_INSTANCE_INDEX = 43,
    SPV2IR_BUILT_IN_CORE_ID_ARM = 4160,
    SPV2IR_BUILT_IN_CORE_COUNT_ARM = 4161,
    SPV2IR_BUILT_IN_CORE_MAX_ID_ARM = 4162,
    SPV2IR_BUILT_IN_WARP_ID_ARM = 4163,
    SPV2IR_BUILT_IN_WARP_MAX_ID_ARM = 4164,
    SPV2IR_BUILT_IN_SUBGROUP_EQ_MASK = 4416,
    SPV2IR_BUILT_IN_SUBGROUP_GE_MASK = 4417,
    SPV2IR_BUILT_IN_SUBGROUP_GT_MASK = 4418,
    SPV2IR_BUILT_IN_SUBGROUP_LE_MASK = 4419,
    SPV2IR_BUILT_IN_SUBGROUP_LT_MASK = 4420,
    SPV2IR_BUILT_IN_BASE_VERTEX = 4424,
    SPV2IR_BUILT_IN_BASE_INSTANCE = 4425,
    SPV2IR_BUILT_IN_DRAW_INDEX = 4426,
    SPV2IR_BUILT_IN_PRIMITIVE_SHADING_RATE = 4432,
    SPV2IR_BUILT_IN_DEVICE_INDEX = 4438,
    SPV2IR_BUILT_IN_VIEW_INDEX = 4440,
    SPV2IR_BUILT_IN_SHADING_RATE = 4444,
    SPV2IR_BUILT_IN_BARY_COORD_NO_PERSP_AMD = 4992,
    SPV2IR_BUILT_IN_BARY_COORD_NO_PERSP_CENTROID_AMD = 4993,
    SPV2IR_BUILT_IN_BARY_COORD_NO_PERSP_SAMPLE_AMD = 4994,
    SPV2IR_BUILT_IN_BARY_COORD_SMOOTH_AMD = 4995,
    SPV2IR_BUILT_IN_BARY_COORD_SMOOTH_CENTROID_AMD = 4996,
    SPV2IR_BUILT_IN_BARY_COORD_SMOOTH_SAMPLE_AMD = 4997,
    SPV2IR_BUILT_IN_BARY_COORD_PULL_MODEL_AMD = 4998,
    SPV2IR_BUILT_IN_FRAG_STENCIL_REF = 5014,
    SPV2IR_BUILT_IN_SAMPLER_HEAP = 5122,
    SPV2IR_BUILT_IN_RESOURCE_HEAP = 5123,
    SPV2IR_BUILT_IN_VIEWPORT_MASK = 5253,
    SPV2IR_BUILT_IN_SECONDARY_POSITION = 5257,
    SPV2IR_BUILT_IN_SECONDARY_VIEWPORT_MASK = 5258,
    SPV2IR_BUILT_IN_POSITION_PER_VIEW = 5261,
    SPV2IR_BUILT_IN_VIEWPORT_MASK_PER_VIEW = 5262,
    SPV2IR_BUILT_IN_FULLY_COVERED = 5264,
    SPV2IR_BUILT_IN_TASK_COUNT = 5274,
    SPV2IR_BUILT_IN_PRIMITIVE_COUNT = 5275,
    SPV2IR_BUILT_IN_PRIMITIVE_INDICES = 5276,
    SPV2IR_BUILT_IN_CLIP_DISTANCE_PER_VIEW = 5277,
    SPV2IR_BUILT_IN_CULL_DISTANCE_PER_VIEW = 5278,
    SPV2IR_BUILT_IN_LAYER_PER_VIEW = 5279,
    SPV2IR_BUILT_IN_MESH_VIEW_COUNT = 5280,
    SPV2IR_BUILT_IN_MESH_VIEW_INDICES = 5281,
    SPV2IR_BUILT_IN_BARY_COORD = 5286,
    SPV2IR_BUILT_IN_BARY_COORD_NO_PERSP = 5287,
    SPV2IR_BUILT_IN_FRAG_SIZE = 5292,
    SPV2IR_BUILT_IN_FRAG_INVOCATION_COUNT = 5293,
    SPV2IR_BUILT_IN_PRIMITIVE_POINT_INDICES = 5294,
    SPV2IR_BUILT_IN_PRIMITIVE_LINE_INDICES = 5295,
    SPV2IR_BUILT_IN_PRIMITIVE_TRIANGLE_INDICES = 5296,
    SPV2IR_BUILT_IN_CULL_PRIMITIVE = 5299,
    SPV2IR_BUILT_IN_LAUNCH_ID = 5319,
    SPV2IR_BUILT_IN_LAUNCH_SIZE = 5320,
    SPV2IR_BUILT_IN_WORLD_RAY_ORIGIN = 5321,
    SPV2IR_BUILT_IN_WORLD_RAY_DIRECTION = 5322,
    SPV2IR_BUILT_IN_OBJECT_RAY_ORIGIN = 5323,
    SPV2IR_BUILT_IN_OBJECT_RAY_DIRECTION = 5324,
    SPV2IR_BUILT_IN_RAY_TMIN = 5325,
    SPV2IR_BUILT_IN_RAY_TMAX = 5326,
    SPV2IR_BUILT_IN_INSTANCE_CUSTOM_INDEX = 5327,
    SPV2IR_BUILT_IN_OBJECT_TO_WORLD = 5330,
    SPV2IR_BUILT_IN_WORLD_TO_OBJECT = 5331,
    SPV2IR_BUILT_IN_HIT_T = 5332,
    SPV2IR_BUILT_IN_HIT_KIND = 5333,
    SPV2IR_BUILT_IN_CURRENT_RAY_TIME = 5334,
    SPV2IR_BUILT_IN_HIT_TRIANGLE_VERTEX_POSITIONS = 5335,
    SPV2IR_BUILT_IN_INCOMING_RAY_FLAGS = 5351,
    SPV2IR_BUILT_IN_RAY_GEOMETRY_INDEX = 5352,
    SPV2IR_BUILT_IN_WARPS_PER_SM = 5374,
    SPV2IR_BUILT_IN_SM_COUNT = 5375,
    SPV2IR_BUILT_IN_WARP_ID = 5376,
    SPV2IR_BUILT_IN_SM_ID = 5377,
    SPV2IR_BUILT_IN_CULL_MASK = 6021,
    SPV2IR_BUILT_IN_MAX_ENUM = 2147483647,
} spv2ir_built_in;

/// A set of invocations. The numbers are SPIR-V's.
typedef enum spv2ir_scope {
    SPV2IR_SCOPE_CROSS_DEVICE = 0,
    SPV2IR_SCOPE_DEVICE = 1,
    SPV2IR_SCOPE_WORKGROUP = 2,
    SPV2IR_SCOPE_SUBGROUP = 3,
    SPV2IR_SCOPE_INVOCATION = 4,
    SPV2IR_SCOPE_QUEUE_FAMILY = 5,
    SPV2IR_SCOPE_SHADER_CALL = 6,
    SPV2IR_SCOPE_MAX_ENUM = 2147483647,
} spv2ir_scope;

/// A rounding direction. The numbers are SPIR-V's.
typedef enum spv2ir_rounding {
    SPV2IR_ROUNDING_NEAREST_EVEN = 0,
    SPV2IR_ROUNDING_TOWARD_ZERO = 1,
    SPV2IR_ROUNDING_UP = 2,
    SPV2IR_ROUNDING_DOWN = 3,
    SPV2IR_ROUNDING_MAX_ENUM = 2147483647,
} spv2ir_rounding;

/// One of a ray query's two intersections. The numbers are SPIR-V's.
typedef enum spv2ir_hit {
    SPV2IR_HIT_CANDIDATE = 0,
    SPV2IR_HIT_COMMITTED = 1,
    SPV2IR_HIT_MAX_ENUM = 2147483647,
} spv2ir_hit;

/// How a cooperative matrix lies in memory. The numbers are SPIR-V's.
typedef enum spv2ir_matrix_order {
    SPV2IR_MATRIX_ORDER_ROW_MAJOR = 0,
    SPV2IR_MATRIX_ORDER_COLUMN_MAJOR = 1,
    SPV2IR_MATRIX_ORDER_MAX_ENUM = 2147483647,
} spv2ir_matrix_order;

/// Which components of a cooperative matrix are combined. The numbers are SPIR-V's.
typedef enum spv2ir_matrix_reduction {
    SPV2IR_MATRIX_REDUCTION_ROW = 1,
    SPV2IR_MATRIX_REDUCTION_COLUMN = 2,
    SPV2IR_MATRIX_REDUCTION_WHOLE = 3,
    SPV2IR_MATRIX_REDUCTION_QUAD = 4,
    SPV2IR_MATRIX_REDUCTION_MAX_ENUM = 2147483647,
} spv2ir_matrix_reduction;

/// The place of a cooperative matrix in a product. The numbers are SPIR-V's.
typedef enum spv2ir_matrix_use {
    SPV2IR_MATRIX_USE_A = 0,
    SPV2IR_MATRIX_USE_B = 1,
    SPV2IR_MATRIX_USE_ACCUMULATOR = 2,
    SPV2IR_MATRIX_USE_MAX_ENUM = 2147483647,
} spv2ir_matrix_use;

/// The shape of an image. The numbers are SPIR-V's.
typedef enum spv2ir_dim {
    SPV2IR_DIM_D1 = 0,
    SPV2IR_DIM_D2 = 1,
    SPV2IR_DIM_D3 = 2,
    SPV2IR_DIM_CUBE = 3,
    SPV2IR_DIM_RECT = 4,
    SPV2IR_DIM_BUFFER = 5,
    SPV2IR_DIM_SUBPASS = 6,
    SPV2IR_DIM_TILE = 4173,
    SPV2IR_DIM_MAX_ENUM = 2147483647,
} spv2ir_dim;

/// How a storage image's texels are encoded. The numbers are SPIR-V's.
typedef enum spv2ir_image_format {
    SPV2IR_IMAGE_FORMAT_UNKNOWN = 0,
    SPV2IR_IMAGE_FORMAT_RGBA32F = 1,
    SPV2IR_IMAGE_FORMAT_RGBA16F = 2,
    SPV2IR_IMAGE_FORMAT_R32F = 3,
    SPV2IR_IMAGE_FORMAT_RGBA8 = 4,
    SPV2IR_IMAGE_FORMAT_RGBA8_SNORM = 5,
    SPV2IR_IMAGE_FORMAT_RG32F = 6,
    SPV2IR_IMAGE_FORMAT_RG16F = 7,
    SPV2IR_IMAGE_FORMAT_R11FG11FB10F = 8,
    SPV2IR_IMAGE_FORMAT_R16F = 9,
    SPV2IR_IMAGE_FORMAT_RGBA16 = 10,
    SPV2IR_IMAGE_FORMAT_RGB10A2 = 11,
    SPV2IR_IMAGE_FORMAT_RG16 = 12,
    SPV2IR_IMAGE_FORMAT_RG8 = 13,
    SPV2IR_IMAGE_FORMAT_R16 = 14,
    SPV2IR_IMAGE_FORMAT_R8 = 15,
    SPV2IR_IMAGE_FORMAT_RGBA16_SNORM = 16,
    SPV2IR_IMAGE_FORMAT_RG16_SNORM = 17,
    SPV2IR_IMAGE_FORMAT_RG8_SNORM = 18,
    SPV2IR_IMAGE_FORMAT_R16_SNORM = 19,
    SPV2IR_IMAGE_FORMAT_R8_SNORM = 20,
    SPV2IR_IMAGE_FORMAT_RGBA32I = 21,
    SPV2IR_IMAGE_FORMAT_RGBA16I = 22,
    SPV2IR_IMAGE_FORMAT_RGBA8I = 23,
    SPV2IR_IMAGE_FORMAT_R32I = 24,
    SPV2IR_IMAGE_FORMAT_RG32I = 25,
    SPV2IR_IMAGE_FORMAT_RG16I = 26,
    SPV2IR_IMAGE_FORMAT_RG8I = 27,
    SPV2IR_IMAGE_FORMAT_R16I = 28,
    SPV2IR_IMAGE_FORMAT_R8I = 29,
    SPV2IR_IMAGE_FORMAT_RGBA32UI = 30,
    SPV2IR_IMAGE_FORMAT_RGBA16UI = 31,
    SPV2IR_IMAGE_FORMAT_RGBA8UI = 32,
    SPV2IR_IMAGE_FORMAT_R32UI = 33,
    SPV2IR_IMAGE_FORMAT_RGB10A2UI = 34,
    SPV2IR_IMAGE_FORMAT_RG32UI = 35,
    SPV2IR_IMAGE_FORMAT_RG16UI = 36,
    SPV2IR_IMAGE_FORMAT_RG8UI = 37,
    SPV2IR_IMAGE_FORMAT_R16UI = 38,
    SPV2IR_IMAGE_FORMAT_R8UI = 39,
    SPV2IR_IMAGE_FORMAT_R64UI = 40,
    SPV2IR_IMAGE_FORMAT_R64I = 41,
    SPV2IR_IMAGE_FORMAT_MAX_ENUM = 2147483647,
} spv2ir_image_format;

/// What a kernel's literal sampler does outside the image. The numbers are SPIR-V's.
typedef enum spv2ir_sampler_addressing {
    SPV2IR_SAMPLER_ADDRESSING_NONE = 0,
    SPV2IR_SAMPLER_ADDRESSING_CLAMP_TO_EDGE = 1,
    SPV2IR_SAMPLER_ADDRESSING_CLAMP = 2,
    SPV2IR_SAMPLER_ADDRESSING_REPEAT = 3,
    SPV2IR_SAMPLER_ADDRESSING_REPEAT_MIRRORED = 4,
    SPV2IR_SAMPLER_ADDRESSING_MAX_ENUM = 2147483647,
} spv2ir_sampler_addressing;

/// The qualifiers of an instruction.
typedef uint32_t spv2ir_inst_flags;
#define SPV2IR_INST_FLAGS_EXACT 0x1u
#define SPV2IR_INST_FLAGS_RELAXED 0x2u
#define SPV2IR_INST_FLAGS_NO_SIGNED_WRAP 0x4u
#define SPV2IR_INST_FLAGS_NO_UNSIGNED_WRAP 0x8u
#define SPV2IR_INST_FLAGS_NON_UNIFORM 0x10u
#define SPV2IR_INST_FLAGS_SATURATE 0x20u
#define SPV2IR_INST_FLAGS_NATIVE 0x40u
#define SPV2IR_INST_FLAGS_COARSE 0x80u

/// What a pass may assume about an op.
typedef uint32_t spv2ir_properties;
#define SPV2IR_PROPERTIES_PURE 0x1u
#define SPV2IR_PROPERTIES_COMMUTATIVE 0x2u
#define SPV2IR_PROPERTIES_COMPONENTWISE 0x4u
#define SPV2IR_PROPERTIES_CONVERGENT 0x8u
#define SPV2IR_PROPERTIES_READS 0x10u
#define SPV2IR_PROPERTIES_WRITES 0x20u
#define SPV2IR_PROPERTIES_DIVERGENT 0x40u
#define SPV2IR_PROPERTIES_UNIFORM 0x80u
#define SPV2IR_PROPERTIES_TERMINATOR 0x100u
#define SPV2IR_PROPERTIES_CONSTRUCT 0x200u
#define SPV2IR_PROPERTIES_REPACKS 0x400u
#define SPV2IR_PROPERTIES_SPECULATABLE 0x800u

/// The optional operands of an instruction, which follow the fixed ones in this order.
typedef uint32_t spv2ir_roles;
#define SPV2IR_ROLES_PROJECTOR 0x1u
#define SPV2IR_ROLES_COMPARE 0x2u
#define SPV2IR_ROLES_COMPONENT 0x4u
#define SPV2IR_ROLES_BIAS 0x8u
#define SPV2IR_ROLES_LOD 0x10u
#define SPV2IR_ROLES_DDX 0x20u
#define SPV2IR_ROLES_DDY 0x40u
#define SPV2IR_ROLES_OFFSET 0x80u
#define SPV2IR_ROLES_OFFSETS 0x100u
#define SPV2IR_ROLES_SAMPLE 0x200u
#define SPV2IR_ROLES_MIN_LOD 0x400u
#define SPV2IR_ROLES_PARTITION 0x800u
#define SPV2IR_ROLES_PAYLOAD 0x1000u
#define SPV2IR_ROLES_TIME 0x2000u
#define SPV2IR_ROLES_HINT 0x4000u
#define SPV2IR_ROLES_HINT_BITS 0x8000u
#define SPV2IR_ROLES_HIT_KIND 0x10000u
#define SPV2IR_ROLES_VIEW 0x20000u

/// What a float op may assume or do.
typedef uint32_t spv2ir_fast_math;
#define SPV2IR_FAST_MATH_NO_NAN 0x1u
#define SPV2IR_FAST_MATH_NO_INF 0x2u
#define SPV2IR_FAST_MATH_NO_SIGNED_ZERO 0x4u
#define SPV2IR_FAST_MATH_RECIPROCAL 0x8u
#define SPV2IR_FAST_MATH_CONTRACT 0x10u
#define SPV2IR_FAST_MATH_REASSOCIATE 0x20u
#define SPV2IR_FAST_MATH_TRANSFORM 0x40u

/// What the source asks of a construct.
typedef uint32_t spv2ir_hints;
#define SPV2IR_HINTS_FLATTEN 0x1u
#define SPV2IR_HINTS_DONT_FLATTEN 0x2u
#define SPV2IR_HINTS_UNROLL 0x4u
#define SPV2IR_HINTS_DONT_UNROLL 0x8u
#define SPV2IR_HINTS_INDEPENDENT 0x10u

/// How memory is accessed.
typedef uint32_t spv2ir_access;
#define SPV2IR_ACCESS_VOLATILE 0x1u
#define SPV2IR_ACCESS_COHERENT 0x2u
#define SPV2IR_ACCESS_RESTRICT 0x4u
#define SPV2IR_ACCESS_ALIASED 0x8u
#define SPV2IR_ACCESS_READ_ONLY 0x10u
#define SPV2IR_ACCESS_WRITE_ONLY 0x20u
#define SPV2IR_ACCESS_NONTEMPORAL 0x40u
#define SPV2IR_ACCESS_NON_PRIVATE 0x80u
#define SPV2IR_ACCESS_MAKE_AVAILABLE 0x100u
#define SPV2IR_ACCESS_MAKE_VISIBLE 0x200u
#define SPV2IR_ACCESS_WIDENED 0x400u
#define SPV2IR_ACCESS_CHECKED 0x800u

/// What an atomic or a barrier orders.
typedef uint32_t spv2ir_semantics;
#define SPV2IR_SEMANTICS_ACQUIRE 0x1u
#define SPV2IR_SEMANTICS_RELEASE 0x2u
#define SPV2IR_SEMANTICS_SEQUENTIAL 0x4u
#define SPV2IR_SEMANTICS_BUFFER 0x8u
#define SPV2IR_SEMANTICS_SUBGROUP 0x10u
#define SPV2IR_SEMANTICS_WORKGROUP 0x20u
#define SPV2IR_SEMANTICS_GLOBAL 0x40u
#define SPV2IR_SEMANTICS_ATOMIC_COUNTER 0x80u
#define SPV2IR_SEMANTICS_IMAGE 0x100u
#define SPV2IR_SEMANTICS_OUTPUT 0x200u
#define SPV2IR_SEMANTICS_MAKE_AVAILABLE 0x400u
#define SPV2IR_SEMANTICS_MAKE_VISIBLE 0x800u
#define SPV2IR_SEMANTICS_VOLATILE 0x1000u

/// How a cooperative matrix product treats integers.
typedef uint32_t spv2ir_matrix_operands;
#define SPV2IR_MATRIX_OPERANDS_A_SIGNED 0x1u
#define SPV2IR_MATRIX_OPERANDS_B_SIGNED 0x2u
#define SPV2IR_MATRIX_OPERANDS_C_SIGNED 0x4u
#define SPV2IR_MATRIX_OPERANDS_RESULT_SIGNED 0x8u
#define SPV2IR_MATRIX_OPERANDS_SATURATING 0x10u

/// Interpolation, precision and the other qualifiers of a declaration.
typedef uint32_t spv2ir_qualifier_flags;
#define SPV2IR_QUALIFIER_FLAGS_FLAT 0x1u
#define SPV2IR_QUALIFIER_FLAGS_NO_PERSPECTIVE 0x2u
#define SPV2IR_QUALIFIER_FLAGS_CENTROID 0x4u
#define SPV2IR_QUALIFIER_FLAGS_SAMPLE 0x8u
#define SPV2IR_QUALIFIER_FLAGS_PER_VERTEX 0x10u
#define SPV2IR_QUALIFIER_FLAGS_EXPLICIT_INTERPOLATION 0x20u
#define SPV2IR_QUALIFIER_FLAGS_PATCH 0x40u
#define SPV2IR_QUALIFIER_FLAGS_PER_PRIMITIVE 0x80u
#define SPV2IR_QUALIFIER_FLAGS_PER_VIEW 0x100u
#define SPV2IR_QUALIFIER_FLAGS_PER_TASK 0x200u
#define SPV2IR_QUALIFIER_FLAGS_INVARIANT 0x400u
#define SPV2IR_QUALIFIER_FLAGS_RELAXED 0x800u
#define SPV2IR_QUALIFIER_FLAGS_RESTRICT_POINTER 0x1000u
#define SPV2IR_QUALIFIER_FLAGS_ALIASED_POINTER 0x2000u
#define SPV2IR_QUALIFIER_FLAGS_BY_VALUE 0x4000u
#define SPV2IR_QUALIFIER_FLAGS_STRUCT_RETURN 0x8000u
#define SPV2IR_QUALIFIER_FLAGS_NO_CAPTURE 0x10000u
#define SPV2IR_QUALIFIER_FLAGS_ZERO_EXTEND 0x20000u
#define SPV2IR_QUALIFIER_FLAGS_SIGN_EXTEND 0x40000u
#define SPV2IR_QUALIFIER_FLAGS_PASSTHROUGH 0x80000u
#define SPV2IR_QUALIFIER_FLAGS_OVERRIDE_COVERAGE 0x100000u
#define SPV2IR_QUALIFIER_FLAGS_VIEWPORT_RELATIVE 0x200000u
#define SPV2IR_QUALIFIER_FLAGS_WEIGHT_TEXTURE 0x400000u
#define SPV2IR_QUALIFIER_FLAGS_BLOCK_MATCH_TEXTURE 0x800000u

/// What is known of an image beyond its shape.
typedef uint32_t spv2ir_image_flags;
#define SPV2IR_IMAGE_FLAGS_ARRAYED 0x1u
#define SPV2IR_IMAGE_FLAGS_MULTISAMPLED 0x2u
#define SPV2IR_IMAGE_FLAGS_DEPTH 0x4u
#define SPV2IR_IMAGE_FLAGS_SAMPLED 0x8u
#define SPV2IR_IMAGE_FLAGS_STORAGE 0x10u
#define SPV2IR_IMAGE_FLAGS_READABLE 0x20u
#define SPV2IR_IMAGE_FLAGS_WRITABLE 0x40u

/// What kind of struct a type is.
typedef uint32_t spv2ir_struct_flags;
#define SPV2IR_STRUCT_FLAGS_BLOCK 0x1u
#define SPV2IR_STRUCT_FLAGS_PACKED 0x2u

/// The execution modes that take no value.
typedef uint32_t spv2ir_modes;
#define SPV2IR_MODES_ORIGIN_LOWER_LEFT 0x1u
#define SPV2IR_MODES_PIXEL_CENTER_INTEGER 0x2u
#define SPV2IR_MODES_EARLY_FRAGMENT_TESTS 0x4u
#define SPV2IR_MODES_EARLY_AND_LATE_FRAGMENT_TESTS 0x8u
#define SPV2IR_MODES_POST_DEPTH_COVERAGE 0x10u
#define SPV2IR_MODES_DEPTH_REPLACING 0x20u
#define SPV2IR_MODES_STENCIL_REPLACING 0x40u
#define SPV2IR_MODES_POINT_MODE 0x80u
#define SPV2IR_MODES_TRANSFORM_FEEDBACK 0x100u
#define SPV2IR_MODES_CONTRACTION_OFF 0x200u
#define SPV2IR_MODES_SUBGROUP_UNIFORM_CONTROL_FLOW 0x400u
#define SPV2IR_MODES_MAXIMAL_RECONVERGENCE 0x800u
#define SPV2IR_MODES_QUAD_DERIVATIVES 0x1000u
#define SPV2IR_MODES_FULL_QUADS 0x2000u
#define SPV2IR_MODES_NON_COHERENT_COLOR_READS 0x4000u
#define SPV2IR_MODES_NON_COHERENT_DEPTH_READS 0x8000u
#define SPV2IR_MODES_NON_COHERENT_STENCIL_READS 0x10000u
#define SPV2IR_MODES_WIDE_INDEXING 0x20000u
#define SPV2IR_MODES_NV_MESH 0x40000u
#define SPV2IR_MODES_INITIALIZER 0x80000u
#define SPV2IR_MODES_FINALIZER 0x100000u

/// How an entry point treats floats of one width.
typedef uint32_t spv2ir_float_controls;
#define SPV2IR_FLOAT_CONTROLS_PRESERVE_DENORMS 0x1u
#define SPV2IR_FLOAT_CONTROLS_FLUSH_DENORMS 0x2u
#define SPV2IR_FLOAT_CONTROLS_PRESERVE_SPECIALS 0x4u
#define SPV2IR_FLOAT_CONTROLS_ROUND_TO_EVEN 0x8u
#define SPV2IR_FLOAT_CONTROLS_ROUND_TO_ZERO 0x10u

/// The ways in which code uses a variable.
typedef uint32_t spv2ir_uses;
#define SPV2IR_USES_READ 0x1u
#define SPV2IR_USES_WRITE 0x2u
#define SPV2IR_USES_ATOMIC 0x4u
#define SPV2IR_USES_SAMPLE 0x8u
#define SPV2IR_USES_COMPARE 0x10u
#define SPV2IR_USES_QUERY 0x20u

/// In a field of type `uint32_t`, it says that there is no such number.
#define SPV2IR_NONE 4294967295

/// Checks all of SPIR-V's rules, and looks for more than one error.
#define SPV2IR_SHADER_STRICT 1

/// Leaves the constants that are not set open, for `spv2ir_specialize` or for SPIR-V output.
#define SPV2IR_SHADER_OPEN_SPEC_CONSTANTS 2

/// The same, and refuses the shader if one of them cannot stay open.
#define SPV2IR_SHADER_REQUIRE_OPEN_SPEC_CONSTANTS 4

/// Gives each pointer the storage class of its variable, whatever its type says.
#define SPV2IR_SHADER_FIX_STORAGE_CLASS 8

/// This and the flags below loosen the rules of `target_env`, as spirv-val's flags of these names do.
#define SPV2IR_SHADER_RELAX_BLOCK_LAYOUT 16

#define SPV2IR_SHADER_UNIFORM_BUFFER_STANDARD_LAYOUT 32

#define SPV2IR_SHADER_SCALAR_BLOCK_LAYOUT 64

#define SPV2IR_SHADER_WORKGROUP_SCALAR_BLOCK_LAYOUT 128

#define SPV2IR_SHADER_SKIP_BLOCK_LAYOUT 256

#define SPV2IR_SHADER_ALLOW_LOCALSIZEID 512

#define SPV2IR_SHADER_ALLOW_OFFSET_TEXTURE_OPERAND 1024

#define SPV2IR_SHADER_ALLOW_VULKAN_32_BIT_BITWISE 2048

/// LLVM for AMD GPUs under HSA.
#define SPV2IR_LLVM_AMDGPU 1

/// LLVM for NVIDIA GPUs.
#define SPV2IR_LLVM_NVPTX 2

/// LLVM for a 64-bit CPU.
#define SPV2IR_LLVM_HOST 3

/// LLVM with no matrix instructions, which runs on every GPU of its target.
#define SPV2IR_MATRIX_UNIT_NONE 1

/// NVIDIA's matrix instructions from Turing on.
#define SPV2IR_MATRIX_UNIT_SM_75 2

/// NVIDIA's matrix instructions from Ampere on.
#define SPV2IR_MATRIX_UNIT_SM_80 3

/// The matrix instructions of AMD's RDNA 3.
#define SPV2IR_MATRIX_UNIT_GFX11 4

/// IR text notes each instruction's word offset in the SPIR-V.
#define SPV2IR_EMIT_ORIGINS 1

/// SPIR-V may declare capabilities, extensions or a version that the input lacked.
#define SPV2IR_EMIT_ADD_FEATURES 2

/// In LLVM, the launch of an OpenCL kernel can give a global offset.
#define SPV2IR_EMIT_GLOBAL_OFFSET 4

/// The outcome of a call. After an error, the call's outputs are zero, except for its diagnostics.
typedef enum spv2ir_status {
    /// It succeeded.
    SPV2IR_OK = 0,
    /// The input was refused, and the diagnostics say why.
    SPV2IR_ERROR_REFUSED = 1,
    /// A pointer or a handle that is needed is null.
    SPV2IR_ERROR_NULL = 2,
    /// A handle is stale, belongs to another module or callback, or is of another kind.
    SPV2IR_ERROR_HANDLE = 3,
    /// An index is past the end of its list. A loop over a list can end on this.
    SPV2IR_ERROR_INDEX = 4,
    /// An enum, a flag, a size or a name is not one that this release knows, an array is misaligned,
    /// or a string is not UTF-8.
    SPV2IR_ERROR_ARGUMENT = 5,
    /// Another call is changing the object, or is using what this one would change or destroy.
    SPV2IR_ERROR_BUSY = 6,
    /// A pass has failed on the module, which can now only be destroyed.
    SPV2IR_ERROR_BROKEN = 7,
    /// The descriptor callback failed, or gave a value that is not its builder's.
    SPV2IR_ERROR_CALLBACK = 8,
    /// spv2ir has a bug, and has described it on standard error.
    SPV2IR_ERROR_INTERNAL = 9,
} spv2ir_status;

/// What kind of problem a diagnostic reports.
typedef enum spv2ir_diagnostic_kind {
    /// It is of a kind that this header does not name.
    SPV2IR_DIAGNOSTIC_OTHER = 0,
    /// The input is not in its format.
    SPV2IR_DIAGNOSTIC_MALFORMED = 1,
    /// The module breaks a rule.
    SPV2IR_DIAGNOSTIC_INVALID = 2,
    /// The module uses something that is not translated, or that the GPU or the output lacks.
    SPV2IR_DIAGNOSTIC_UNSUPPORTED = 3,
    /// The module passes a limit.
    SPV2IR_DIAGNOSTIC_LIMIT = 4,
    /// What the caller gave is wrong, or does not fit the module.
    SPV2IR_DIAGNOSTIC_OPTIONS = 5,
    /// Modules or stages do not fit each other.
    SPV2IR_DIAGNOSTIC_LINK = 6,
    /// spv2ir has a bug.
    SPV2IR_DIAGNOSTIC_INTERNAL = 7,
} spv2ir_diagnostic_kind;

/// What a type is.
typedef enum spv2ir_type_kind {
    /// It is of a kind that this header does not name.
    SPV2IR_TYPE_OTHER = 0,
    /// A scalar or a vector.
    SPV2IR_TYPE_NUMERIC = 1,
    SPV2IR_TYPE_POINTER = 2,
    /// A column of a row-major matrix: a vector whose components lie `stride` bytes apart.
    SPV2IR_TYPE_STRIDED = 3,
    SPV2IR_TYPE_MATRIX = 4,
    SPV2IR_TYPE_ARRAY = 5,
    SPV2IR_TYPE_STRUCT = 6,
    SPV2IR_TYPE_IMAGE = 7,
    SPV2IR_TYPE_SAMPLER = 8,
    SPV2IR_TYPE_SAMPLED_IMAGE = 9,
    SPV2IR_TYPE_ACCELERATION_STRUCTURE = 10,
    /// A buffer's descriptor in a descriptor heap.
    SPV2IR_TYPE_BUFFER = 11,
    SPV2IR_TYPE_RAY_QUERY = 12,
    SPV2IR_TYPE_HIT_OBJECT = 13,
    SPV2IR_TYPE_EVENT = 14,
    SPV2IR_TYPE_COOPERATIVE_MATRIX = 15,
} spv2ir_type_kind;

/// What defines a value. All but a result and a parameter are visible everywhere.
typedef enum spv2ir_value_kind {
    /// It is of a kind that this header does not name.
    SPV2IR_VALUE_OTHER = 0,
    /// A result of `inst`.
    SPV2IR_VALUE_RESULT = 1,
    /// A parameter of `region`.
    SPV2IR_VALUE_PARAM = 2,
    /// The pointer to a variable, which `spv2ir_variable_get` describes.
    SPV2IR_VALUE_VARIABLE = 3,
    /// A constant scalar or vector. `bits` has its first component, and `spv2ir_constant_bits` each.
    SPV2IR_VALUE_BITS = 4,
    /// Any value of the type.
    SPV2IR_VALUE_UNDEF = 5,
    /// A null pointer or handle, or an aggregate that is zero throughout.
    SPV2IR_VALUE_ZERO = 6,
    /// An initializer, whose children `spv2ir_constant_part` gives.
    SPV2IR_VALUE_AGGREGATE = 7,
    /// An array or a matrix whose children are all part 0.
    SPV2IR_VALUE_REPEAT = 8,
    /// The address that is `(int64_t)bits` bytes into the variable that is part 0.
    SPV2IR_VALUE_ADDRESS = 9,
    /// The pointer whose address is `bits`.
    SPV2IR_VALUE_ABSOLUTE = 10,
    /// A kernel's literal sampler. Bit 0 of `bits` says that coordinates are normalized, bit 1 that it
    /// filters linearly, and `bits >> 2` is a `spv2ir_sampler_addressing`.
    SPV2IR_VALUE_SAMPLER = 11,
    /// It depends on a specialization constant that is still open.
    SPV2IR_VALUE_OPEN = 12,
} spv2ir_value_kind;

/// How a block ends.
typedef enum spv2ir_terminator {
    /// It has no successor. `source` is a `return`, an `unreachable`, or an op that ends the invocation.
    SPV2IR_TERMINATOR_END = 0,
    /// It goes to `next`.
    SPV2IR_TERMINATOR_JUMP = 1,
    /// It goes to the block of its one case if the bool `selector` holds, and otherwise to `next`.
    SPV2IR_TERMINATOR_BRANCH = 2,
    /// It goes to the block of the case that equals the integer `selector`, and otherwise to `next`.
    SPV2IR_TERMINATOR_SWITCH = 3,
} spv2ir_terminator;

/// What a descriptor is. Those that Vulkan has are numbered as in `VkDescriptorType`.
typedef enum spv2ir_descriptor_kind {
    SPV2IR_DESCRIPTOR_SAMPLER = 0,
    SPV2IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    SPV2IR_DESCRIPTOR_SAMPLED_IMAGE = 2,
    SPV2IR_DESCRIPTOR_STORAGE_IMAGE = 3,
    SPV2IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    SPV2IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    SPV2IR_DESCRIPTOR_UNIFORM_BUFFER = 6,
    SPV2IR_DESCRIPTOR_STORAGE_BUFFER = 7,
    SPV2IR_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    SPV2IR_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
    SPV2IR_DESCRIPTOR_SAMPLE_WEIGHT_IMAGE = 1000440000,
    SPV2IR_DESCRIPTOR_BLOCK_MATCH_IMAGE = 1000440001,
    /// One of OpenGL's atomic counters.
    SPV2IR_DESCRIPTOR_ATOMIC_COUNTER = -1,
    /// A heap of descriptors.
    SPV2IR_DESCRIPTOR_HEAP = -2,
    /// It is of a kind that this header does not name.
    SPV2IR_DESCRIPTOR_OTHER = -3,
} spv2ir_descriptor_kind;

/// A SPIR-V module, and how to translate it. Start it with `SPV2IR_INIT`; only the code is needed.
typedef struct spv2ir_shader {
    size_t struct_size;
    /// The words, in either byte order and with any alignment.
    const void *code;
    /// In bytes, as in `VkShaderModuleCreateInfo`.
    size_t code_size;
    /// Takes only the entry points of this name. Null takes any.
    const char *entry_point;
    /// A `VkSpecializationInfo`, a `spv2ir_specialization`, or null.
    const void *specialization;
    /// The numbers of the SPIR-V capabilities that the device has. Any other gets a warning. Null
    /// allows all.
    const uint32_t *capabilities;
    size_t capability_count;
    /// The most bytes that the IR may take, now and in later passes. 0 is 256 MiB.
    size_t memory_limit;
    /// Takes only the entry points of this stage. `SPV2IR_STAGE_NONE` takes any.
    spv2ir_stage stage;
    /// Adds the rules of this version of Vulkan to those of `SPV2IR_SHADER_STRICT`.
    spv2ir_target_env target_env;
    /// Any of `SPV2IR_SHADER_*`.
    uint32_t flags;
    /// The bytes of an image, a sampler and a buffer in a descriptor heap. Three zeros are 64, 32 and 64.
    uint32_t descriptor_sizes[3];
} spv2ir_shader;

/// A module of IR. The caller owns it, and ends it with `spv2ir_module_destroy`.
typedef struct spv2ir_module {
    uint64_t id;
} spv2ir_module;

/// A list of errors and warnings. The caller owns it, and ends it with `spv2ir_diagnostics_destroy`.
typedef struct spv2ir_diagnostics {
    uint64_t id;
} spv2ir_diagnostics;

/// An output. The caller owns it, and ends it with `spv2ir_bytes_destroy`.
typedef struct spv2ir_bytes {
    uint64_t id;
} spv2ir_bytes;

/// An error or a warning. A string that is unknown is empty, and a number that is unknown is 0.
typedef struct spv2ir_diagnostic {
    /// What is wrong.
    const char *message;
    /// The name of the broken rule in the Vulkan specification.
    const char *vuid;
    /// The function that the instruction is in.
    const char *function;
    /// The source file that the module's debug information gives.
    const char *source_file;
    /// Where the instruction is in the SPIR-V.
    size_t word_offset;
    /// The place in a text that was read, counted from 1.
    size_t line;
    size_t column;
    /// The place in `source_file`.
    uint32_t source_line;
    uint32_t source_column;
    enum spv2ir_diagnostic_kind kind;
    /// 1 for an error, and 0 for a warning.
    uint32_t is_error;
} spv2ir_diagnostic;

/// What a GPU has and lacks, with a pipeline layout. It never changes. The caller owns it, and ends
/// it with `spv2ir_profile_destroy`.
typedef struct spv2ir_profile {
    uint64_t id;
} spv2ir_profile;

/// Where a driver keeps the descriptors of one binding.
typedef struct spv2ir_binding {
    uint32_t set;
    uint32_t binding;
    /// The number of its descriptors, or `SPV2IR_NONE` if that varies.
    uint32_t count;
    /// Where its first descriptor lies in the set, in any unit of the driver's.
    uint32_t offset;
    /// The distance from one of its descriptors to the next, in the same unit.
    uint32_t stride;
    /// 1 for a dynamic buffer, and otherwise 0.
    uint32_t is_dynamic;
    /// The place of a dynamic buffer's first descriptor among the layout's dynamic offsets.
    uint32_t dynamic_index;
} spv2ir_binding;

/// A pipeline layout. Start it with `SPV2IR_INIT`.
typedef struct spv2ir_layout {
    size_t struct_size;
    /// The bindings of all its sets.
    const struct spv2ir_binding *bindings;
    uint32_t binding_count;
    /// The byte of the push constants from which each dynamic buffer has its offset and its range.
    uint32_t dynamic_offsets_at;
} spv2ir_layout;

/// Writes instructions for a descriptor callback. It is stale once the callback returns.
typedef struct spv2ir_builder {
    uint64_t id;
} spv2ir_builder;

/// An SSA value of a module: a result, a parameter, a constant, or the pointer to a variable. Its `id`
/// is at most `spv2ir_module_info::value_count`, so it can index a table.
typedef struct spv2ir_value {
    uint64_t id;
    uint64_t check;
} spv2ir_value;

/// A type of a module.
typedef struct spv2ir_type {
    uint64_t id;
    uint64_t check;
} spv2ir_type;

/// A use of a descriptor. Its handles are for the callback's builder alone. A later release may add
/// fields at the end.
typedef struct spv2ir_descriptor {
    /// Its `i32` place in the binding's array.
    struct spv2ir_value index;
    /// The type that is wanted: a handle, or a pointer to the start of a buffer.
    struct spv2ir_type type;
    /// The kind of that type, which is `SPV2IR_TYPE_POINTER` for a buffer.
    enum spv2ir_type_kind type_kind;
    /// The space of a buffer.
    spv2ir_space space;
    uint32_t set;
    uint32_t binding;
    /// The stage of the module's first entry point.
    spv2ir_stage stage;
    /// Whether the index may differ between invocations.
    uint32_t is_non_uniform;
} spv2ir_descriptor;

/// Writes code that gives a descriptor, and returns 0. Any other number makes the call that runs it
/// fail with `SPV2IR_ERROR_CALLBACK`. The type of `*result` says what it is:
///
/// - `i32`: the descriptor's place in its set.
/// - `i64`: the buffer's address.
/// - `i32x3`: the halves of the buffer's address, and its size, which bounds each access.
/// - `descriptor->type`: the handle, or the start of the buffer.
/// - If it stays null, the layout places the descriptor.
///
/// It runs on the caller's thread, and must not throw or `longjmp`. It owns none of its arguments.
typedef int (*spv2ir_descriptor_callback)(void *user_data,
                                          struct spv2ir_builder builder,
                                          const struct spv2ir_descriptor *descriptor,
                                          struct spv2ir_value *result);

/// A driver's own parts of `spv2ir_prepare`. Start it with `SPV2IR_INIT`.
typedef struct spv2ir_prepare_options {
    size_t struct_size;
    /// Writes each descriptor. Null leaves `descriptor` ops.
    spv2ir_descriptor_callback descriptor_callback;
    /// What the callback gets first.
    void *user_data;
    /// The modules that hold libclc, for a kernel's math.
    const struct spv2ir_module *libraries;
    size_t library_count;
} spv2ir_prepare_options;

/// An attribute. `spv2ir_attr_key` says what the value of each key is.
typedef struct spv2ir_attr {
    uint64_t value;
    spv2ir_attr_key key;
    /// It is 0.
    uint32_t reserved;
} spv2ir_attr;

/// An instruction that has one result. Start it with `SPV2IR_INIT`.
typedef struct spv2ir_new_inst {
    size_t struct_size;
    const struct spv2ir_value *operands;
    size_t operand_count;
    /// Any but `lanes`, `format`, tiles, and those that name a part of the module.
    const struct spv2ir_attr *attrs;
    size_t attr_count;
    /// The type of the result. It may be null if it follows from the first operand.
    struct spv2ir_type type;
    /// Any op but a construct, a jump, a call, `local`, `escape` and `intrinsic`.
    spv2ir_op op;
    spv2ir_inst_flags flags;
} spv2ir_new_inst;

/// A use of a driver's own op, which has one result. Start it with `SPV2IR_INIT`.
typedef struct spv2ir_new_intrinsic {
    size_t struct_size;
    /// What `spv2ir_inst_info::intrinsic` will give.
    const char *name;
    const struct spv2ir_value *operands;
    size_t operand_count;
    /// The type of the result.
    struct spv2ir_type type;
    /// What passes may assume, such as `SPV2IR_PROPERTIES_PURE`.
    spv2ir_properties properties;
    /// A number of the driver's, which becomes the attribute `index`.
    uint32_t index;
} spv2ir_new_intrinsic;

/// An instruction of a module.
typedef struct spv2ir_inst {
    uint64_t id;
    uint64_t check;
} spv2ir_inst;

/// A run of instructions that takes parameters and ends in a terminator.
typedef struct spv2ir_region {
    uint64_t id;
    uint64_t check;
} spv2ir_region;

/// A value. A field that its kind lacks is 0.
typedef struct spv2ir_value_info {
    struct spv2ir_type type;
    struct spv2ir_inst inst;
    struct spv2ir_region region;
    /// The content of a constant. A component is zero-extended.
    uint64_t bits;
    enum spv2ir_value_kind kind;
    /// The element of its type, that element's width and their number, if it is a scalar or a vector.
    spv2ir_scalar scalar;
    uint32_t bit_size;
    uint32_t components;
} spv2ir_value_info;

/// The options of each format. Start it with `SPV2IR_INIT`.
typedef struct spv2ir_emit_options {
    size_t struct_size;
    /// Any of `SPV2IR_EMIT_*`.
    uint32_t flags;
    /// As in a SPIR-V header, so `0x10300` is 1.3. 0 is the input's.
    uint32_t spirv_version;
    /// One of `SPV2IR_LLVM_*`, which LLVM output needs.
    uint32_t llvm_target;
    /// The size of a subgroup in LLVM. 0 is the target's default.
    uint32_t subgroup_size;
    /// One of `SPV2IR_MATRIX_UNIT_*`. 0 is the LLVM target's default: `SM_80`, `GFX11` or none.
    uint32_t matrix_unit;
    /// It must be 0.
    uint32_t reserved;
} spv2ir_emit_options;

/// The SHA-256 of all that prepared code depends on: the words, the options, the profile and this
/// release.
typedef struct spv2ir_key {
    uint8_t bytes[32];
} spv2ir_key;

/// An op's row in the table that `docs/ops.md` shows.
typedef struct spv2ir_op_info {
    spv2ir_op_class op_class;
    spv2ir_properties properties;
    /// The number of its fixed operands.
    uint32_t operand_count;
    /// The optional operands that may follow those.
    spv2ir_roles roles;
} spv2ir_op_info;

/// A function of a module.
typedef struct spv2ir_function {
    uint64_t id;
    uint64_t check;
} spv2ir_function;

/// A copy between values. A null handle stands for a spare register, which breaks cycles.
typedef struct spv2ir_copy {
    struct spv2ir_value to;
    struct spv2ir_value from;
} spv2ir_copy;

/// Where a block goes when its selector has a value.
typedef struct spv2ir_case {
    /// It is zero-extended.
    uint64_t value;
    size_t block;
} spv2ir_case;

/// A basic block. Blocks are numbered from 0, the entry. Every block is reachable, no edge is critical,
/// and only a loop's back edge leads to an earlier block. An `escape` is a plain copy.
typedef struct spv2ir_block_info {
    /// None is a construct or a terminator.
    const struct spv2ir_inst *insts;
    size_t inst_count;
    /// The values that it receives, all at once.
    const struct spv2ir_value *phis;
    size_t phi_count;
    /// Phi `i` takes `phi_sources[i * predecessor_count + j]` from `predecessors[j]`.
    const struct spv2ir_value *phi_sources;
    const size_t *predecessors;
    size_t predecessor_count;
    const size_t *successors;
    size_t successor_count;
    /// What gives the phis of its successors their values, in an order that is safe, just before it ends.
    const struct spv2ir_copy *copies;
    size_t copy_count;
    const struct spv2ir_case *cases;
    size_t case_count;
    /// Where it goes when no case holds.
    size_t next;
    struct spv2ir_value selector;
    /// The construct or terminator that it ends with. It is null if the block only splits an edge.
    struct spv2ir_inst source;
    /// The `loop` whose first block it is, or null.
    struct spv2ir_inst heads;
    /// The last other block on every path to it. The entry has `SIZE_MAX`.
    size_t immediate_dominator;
    /// The first block of the innermost loop around it, or `SIZE_MAX`.
    size_t loop_header;
    uint32_t loop_depth;
    enum spv2ir_terminator terminator;
} spv2ir_block_info;

/// A copy between a driver's registers. `SPV2IR_NONE` stands for a spare one.
typedef struct spv2ir_move {
    uint32_t to;
    uint32_t from;
} spv2ir_move;

/// A region.
typedef struct spv2ir_region_info {
    /// Its first instruction, and its terminator.
    struct spv2ir_inst first;
    struct spv2ir_inst last;
    /// The construct that it is part of. It is null for a function's body.
    struct spv2ir_inst construct;
    size_t param_count;
    /// The values of a switch's selector that lead to it, zero-extended.
    const uint64_t *cases;
    size_t case_count;
    /// Its place among its construct's regions.
    uint32_t position;
    /// Whether every other value of the selector leads to it.
    uint32_t is_default;
} spv2ir_region_info;

/// An instruction. A handle that it lacks is null, and a string that it lacks is empty.
typedef struct spv2ir_inst_info {
    spv2ir_op op;
    spv2ir_inst_flags flags;
    /// Its op's, or its declaration's for an intrinsic.
    spv2ir_properties properties;
    /// The optional operands that follow the fixed ones.
    spv2ir_roles roles;
    size_t operand_count;
    size_t result_count;
    size_t attr_count;
    size_t region_count;
    /// Its first result.
    struct spv2ir_value result;
    /// The region that it is in, and its neighbours there.
    struct spv2ir_region parent;
    struct spv2ir_inst prev;
    struct spv2ir_inst next;
    /// The construct that a jump refers to.
    struct spv2ir_inst target;
    /// The function that it calls.
    struct spv2ir_function callee;
    /// The name of the driver's own op that it is.
    const char *intrinsic;
    /// The format string of a `printf`.
    const char *format;
    /// Where it came from, in the source and in the SPIR-V. A number that is unknown is 0.
    const char *source_file;
    uint32_t source_line;
    uint32_t source_column;
    size_t word_offset;
} spv2ir_inst_info;

/// A module as a whole.
typedef struct spv2ir_module_info {
    size_t entry_point_count;
    size_t function_count;
    size_t variable_count;
    size_t inst_count;
    /// The largest `id` that a `spv2ir_value` can have.
    size_t value_count;
    spv2ir_environment environment;
    spv2ir_memory_model memory_model;
} spv2ir_module_info;

/// An entry point, with its execution modes. A number or an enum that it does not give is 0.
typedef struct spv2ir_entry_point_info {
    const char *name;
    struct spv2ir_function function;
    spv2ir_stage stage;
    spv2ir_modes modes;
    uint32_t workgroup_size[3];
    uint32_t workgroup_size_hint[3];
    /// The size that it requires of a subgroup, and their number in a workgroup.
    uint32_t subgroup_size;
    uint32_t subgroups;
    /// How many times a geometry shader runs for each primitive.
    uint32_t invocations;
    spv2ir_primitive input_primitive;
    spv2ir_primitive output_primitive;
    uint32_t output_vertices;
    uint32_t output_primitives;
    /// The two counts, once clip and cull distances have been merged.
    uint32_t clip_distances;
    uint32_t cull_distances;
    spv2ir_spacing spacing;
    spv2ir_winding winding;
    spv2ir_bound depth;
    spv2ir_bound stencil_front;
    spv2ir_bound stencil_back;
    spv2ir_interlock interlock;
    spv2ir_derivative_group derivative_group;
    /// For floats of 16, 32 and 64 bits.
    spv2ir_float_controls float_controls[3];
    /// The default of float ops of each of those widths, or `SPV2IR_NONE` if it sets none.
    spv2ir_fast_math fast_math[3];
} spv2ir_entry_point_info;

/// A function. Its parameters are those of its body.
typedef struct spv2ir_function_info {
    const char *name;
    /// The name by which it is imported or exported, or empty.
    const char *symbol;
    /// Null if it is imported.
    struct spv2ir_region body;
    size_t param_count;
    size_t result_count;
} spv2ir_function_info;

/// A variable, or a member of a struct. A `uint32_t` that is not declared is `SPV2IR_NONE`.
typedef struct spv2ir_variable_info {
    const char *name;
    /// The name by which a variable is imported or exported, or empty.
    const char *symbol;
    /// What it holds. It is null for a descriptor heap.
    struct spv2ir_type type;
    /// The constant that a variable starts with, or null.
    struct spv2ir_value initializer;
    /// The space of a variable.
    spv2ir_space space;
    /// Whether another module defines it.
    uint32_t is_imported;
    /// `SPV2IR_BUILT_IN_MAX_ENUM` if it is none.
    spv2ir_built_in builtin;
    uint32_t set;
    uint32_t binding;
    uint32_t attachment;
    uint32_t location;
    uint32_t component;
    uint32_t blend_index;
    /// The bytes before a member in its struct, or before a variable in its feedback record.
    uint32_t offset;
    uint32_t xfb_buffer;
    uint32_t xfb_stride;
    uint32_t stream;
    uint32_t align;
    spv2ir_access access;
    spv2ir_qualifier_flags flags;
} spv2ir_variable_info;

/// The values that are live before a block's phis and after its terminator, each sorted by `id`.
typedef struct spv2ir_liveness_info {
    const struct spv2ir_value *live_in;
    size_t live_in_count;
    const struct spv2ir_value *live_out;
    size_t live_out_count;
} spv2ir_liveness_info;

/// The blocks from a value's definition to the last in which it may be live.
typedef struct spv2ir_live_range {
    size_t first;
    size_t last;
} spv2ir_live_range;

/// A type. A field that its kind lacks is 0. Two types of a module are the same if their `id` is.
typedef struct spv2ir_type_info {
    /// A pointer's pointee, an array's element, a matrix's column, an image's texel, a strided
    /// vector's plain type, or a cooperative matrix's component.
    struct spv2ir_type inner;
    /// The bytes that it takes in memory, and their alignment.
    uint64_t size;
    uint32_t align;
    enum spv2ir_type_kind kind;
    /// For a scalar or a vector. A bool has one bit.
    spv2ir_scalar scalar;
    uint32_t bits;
    uint32_t components;
    spv2ir_sign sign;
    /// For a pointer or a buffer.
    spv2ir_space space;
    /// The number of elements, members or columns. It is `SPV2IR_NONE` if only known at run time.
    uint32_t length;
    /// The bytes from one element, column or row to the next.
    uint32_t stride;
    uint32_t is_row_major;
    spv2ir_struct_flags struct_flags;
    /// For an image, with or without a sampler.
    spv2ir_dim dim;
    spv2ir_image_format format;
    spv2ir_image_flags image_flags;
    /// For a cooperative matrix.
    uint32_t rows;
    spv2ir_scope scope;
    spv2ir_matrix_use matrix_use;
    uint32_t reserved;
} spv2ir_type_info;

/// The locations from `start` up to, but without, `end`.
typedef struct spv2ir_locations {
    uint32_t start;
    uint32_t end;
} spv2ir_locations;

/// A set of locations and built-ins. Both arrays are sorted.
typedef struct spv2ir_slots {
    const struct spv2ir_locations *runs;
    size_t run_count;
    const spv2ir_built_in *builtins;
    size_t builtin_count;
} spv2ir_slots;

/// What the code of an entry point uses. Where the analysis cannot tell, it reports too much.
typedef struct spv2ir_usage_info {
    /// The bytes of workgroup memory, without what a kernel's arguments bring.
    uint64_t shared_size;
    /// The bytes that one invocation needs for its private variables and its deepest calls.
    uint64_t scratch_size;
    /// Each comes after all that it calls, so the entry point's own is last.
    const struct spv2ir_function *functions;
    size_t function_count;
    /// The variables that it names, and how it uses each. A `descriptor` op names those of its binding.
    const struct spv2ir_value *variables;
    const spv2ir_uses *uses;
    size_t variable_count;
    struct spv2ir_slots inputs_read;
    struct spv2ir_slots outputs_written;
    struct spv2ir_slots outputs_read;
} spv2ir_usage_info;

/// A description of a module's interface, which outlives the module. The caller owns it, and ends it
/// with `spv2ir_reflection_destroy`.
typedef struct spv2ir_reflection {
    uint64_t id;
} spv2ir_reflection;

/// An entry point, as an application sees it.
typedef struct spv2ir_reflected_entry_point {
    const char *name;
    /// The bytes of workgroup memory that it uses.
    uint64_t workgroup_memory;
    /// Where its push constants start and end, in bytes. Both are 0 if it declares none.
    uint64_t push_constants_start;
    uint64_t push_constants_end;
    /// Three zeros if it has none.
    uint32_t workgroup_size[3];
    spv2ir_stage stage;
} spv2ir_reflected_entry_point;

/// A binding that an entry point declares. A `uint32_t` that does not apply is `SPV2IR_NONE`.
typedef struct spv2ir_reflected_descriptor {
    const char *name;
    /// The bytes of a buffer, without a last array of unknown length. It is 0 for anything else.
    uint64_t size;
    uint32_t set;
    uint32_t binding;
    /// The number of descriptors, unless that varies.
    uint32_t count;
    /// The input attachment that it reads.
    uint32_t attachment;
    enum spv2ir_descriptor_kind kind;
    spv2ir_uses uses;
    /// Whether the entry point's code names it.
    uint32_t is_used;
    uint32_t reserved;
} spv2ir_reflected_descriptor;

/// An input or an output of a stage, or a member of such a block.
typedef struct spv2ir_reflected_variable {
    const char *name;
    /// The name of the member, or empty.
    const char *member;
    /// `SPV2IR_BUILT_IN_MAX_ENUM` if it is none.
    spv2ir_built_in builtin;
    /// Its first location, or `SPV2IR_NONE`.
    uint32_t location;
    uint32_t location_count;
    uint32_t component;
    uint32_t blend_index;
    spv2ir_qualifier_flags flags;
    /// The element of a scalar, a vector or a matrix, or of an array of those.
    spv2ir_scalar scalar;
    spv2ir_sign sign;
    /// The number of components of the vector, or of a column.
    uint32_t components;
    /// Whether the entry point's code uses it.
    uint32_t is_used;
} spv2ir_reflected_variable;

/// A specialization constant.
typedef struct spv2ir_reflected_constant {
    const char *name;
    /// The value in effect of a bool or an integer. A signed one is extended with its sign.
    uint64_t integer;
    /// The value in effect of a float.
    double real;
    uint32_t id;
    /// The bytes that it takes in Vulkan's specialization data.
    uint32_t size;
    spv2ir_scalar scalar;
    spv2ir_sign sign;
} spv2ir_reflected_constant;

/// It has the layout of `VkSpecializationMapEntry`.
typedef struct spv2ir_specialization_entry {
    uint32_t constant_id;
    uint32_t offset;
    size_t size;
} spv2ir_specialization_entry;

/// It has the layout of `VkSpecializationInfo`. An id that the module lacks is ignored.
typedef struct spv2ir_specialization {
    uint32_t entry_count;
    const struct spv2ir_specialization_entry *entries;
    size_t data_size;
    const void *data;
} spv2ir_specialization;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/// Checks a SPIR-V module, which may be any bytes, and translates it. On success the diagnostics are
/// its warnings.
///
/// Ownership: the caller owns `*module` and `*diagnostics`. Nothing in `*shader` is kept.
enum spv2ir_status spv2ir_translate(const struct spv2ir_shader *shader,
                                    struct spv2ir_module *module,
                                    struct spv2ir_diagnostics *diagnostics);

/// Assembles SPIR-V text into words in the host's order.
///
/// Ownership: the caller owns `*code` and `*diagnostics`. The text is not kept.
enum spv2ir_status spv2ir_assemble(const char *text,
                                   size_t size,
                                   struct spv2ir_bytes *code,
                                   struct spv2ir_diagnostics *diagnostics);

/// Writes SPIR-V as text. `code_size` is in bytes.
///
/// Ownership: the caller owns `*text` and `*diagnostics`. The code is not kept.
enum spv2ir_status spv2ir_disassemble(const void *code,
                                      size_t code_size,
                                      struct spv2ir_bytes *text,
                                      struct spv2ir_diagnostics *diagnostics);

/// Gives one diagnostic of a list.
///
/// Ownership: the list lends the strings.
enum spv2ir_status spv2ir_diagnostics_get(struct spv2ir_diagnostics diagnostics,
                                          size_t index,
                                          struct spv2ir_diagnostic *info,
                                          size_t info_size);

/// Frees a list of diagnostics.
///
/// Ownership: it ends the handle, and the strings that the list has lent.
enum spv2ir_status spv2ir_diagnostics_destroy(struct spv2ir_diagnostics diagnostics);

/// Reads IR text. `memory_limit` is in bytes, or 0 for the default.
///
/// Ownership: the caller owns `*module` and `*diagnostics`. The text is not kept.
enum spv2ir_status spv2ir_module_from_text(const char *text,
                                           size_t size,
                                           size_t memory_limit,
                                           struct spv2ir_module *module,
                                           struct spv2ir_diagnostics *diagnostics);

/// Loads what `SPV2IR_FORMAT_BINARY` wrote. It is safe on any bytes, and a cache should treat a
/// refusal as a miss. `memory_limit` is in bytes, or 0 for the default.
///
/// Ownership: the caller owns `*module` and `*diagnostics`. The data is not kept.
enum spv2ir_status spv2ir_module_from_binary(const void *data,
                                             size_t size,
                                             size_t memory_limit,
                                             struct spv2ir_module *module,
                                             struct spv2ir_diagnostics *diagnostics);

/// Copies a module. The handles of the original's parts mean nothing to the copy.
///
/// Ownership: the caller owns `*copy`.
enum spv2ir_status spv2ir_module_clone(struct spv2ir_module module, struct spv2ir_module *copy);

/// Checks a module against the rules of the IR, as a test of a descriptor callback may want to.
///
/// Ownership: the caller owns `*diagnostics`.
enum spv2ir_status spv2ir_module_verify(struct spv2ir_module module,
                                        struct spv2ir_diagnostics *diagnostics);

/// Frees a module.
///
/// Ownership: it ends the handle, the handles of its parts, and all that the module has lent.
enum spv2ir_status spv2ir_module_destroy(struct spv2ir_module module);

/// Makes the shipped profile `"default"`, `"minimal"` or `"vector"`.
///
/// Ownership: the caller owns `*profile`.
enum spv2ir_status spv2ir_profile_named(const char *name, struct spv2ir_profile *profile);

/// Reads a profile in the JSON of `docs/profiles.md`. A field that is left out has its default.
///
/// Ownership: the caller owns `*profile` and `*diagnostics`. The text is not kept.
enum spv2ir_status spv2ir_profile_from_json(const char *json,
                                            size_t size,
                                            struct spv2ir_profile *profile,
                                            struct spv2ir_diagnostics *diagnostics);

/// Writes a profile as JSON, with every field.
///
/// Ownership: the caller owns `*json`.
enum spv2ir_status spv2ir_profile_to_json(struct spv2ir_profile profile, struct spv2ir_bytes *json);

/// Makes a profile that is `base` with this layout.
///
/// Ownership: the caller owns `*profile`, and still owns `base`. Nothing in `*layout` is kept.
enum spv2ir_status spv2ir_profile_with_layout(struct spv2ir_profile base,
                                              const struct spv2ir_layout *layout,
                                              struct spv2ir_profile *profile);

/// Whether `spv2ir_prepare` can leave an op under this profile. A driver can so prove that its
/// instruction selection is complete before it sees a shader.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_profile_has_op(struct spv2ir_profile profile,
                                         spv2ir_environment environment,
                                         spv2ir_op op,
                                         bool *has);

/// Frees a profile.
///
/// Ownership: it ends the handle. Modules and other profiles do not depend on it.
enum spv2ir_status spv2ir_profile_destroy(struct spv2ir_profile profile);

/// Does what `-O` does. It changes the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the module.
enum spv2ir_status spv2ir_optimize(struct spv2ir_module module,
                                   struct spv2ir_diagnostics *diagnostics);

/// Runs one pass, by the name that `--passes` takes. It changes the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the module.
enum spv2ir_status spv2ir_run_pass(struct spv2ir_module module,
                                   const char *name,
                                   struct spv2ir_diagnostics *diagnostics);

/// Gives each open specialization constant its value, or else its default. `specialization` is a
/// `VkSpecializationInfo`, a `spv2ir_specialization`, or null. It changes the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the module. The values are not kept.
enum spv2ir_status spv2ir_specialize(struct spv2ir_module module,
                                     const void *specialization,
                                     struct spv2ir_diagnostics *diagnostics);

/// Copies into a module what it imports from libraries. It changes that module alone.
///
/// Ownership: the caller owns `*diagnostics`, and still owns all the modules.
enum spv2ir_status spv2ir_link(struct spv2ir_module module,
                               const struct spv2ir_module *libraries,
                               size_t library_count,
                               struct spv2ir_diagnostics *diagnostics);

/// Links the stages of a graphics pipeline, which may come in any order. It changes them all.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the modules.
enum spv2ir_status spv2ir_link_stages(const struct spv2ir_module *modules,
                                      size_t count,
                                      struct spv2ir_diagnostics *diagnostics);

/// Optimizes a module, and lowers it to what the profile's GPU has. `options` may be null. It changes
/// the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the rest. Nothing is kept after the call.
enum spv2ir_status spv2ir_prepare(struct spv2ir_module module,
                                  struct spv2ir_profile profile,
                                  const struct spv2ir_prepare_options *options,
                                  struct spv2ir_diagnostics *diagnostics);

/// Prepares the stages of a graphics pipeline together, and links them halfway. Each has one entry
/// point, and they may come in any order. `options` may be null. It changes them all.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the rest. Nothing is kept after the call.
enum spv2ir_status spv2ir_prepare_pipeline(const struct spv2ir_module *modules,
                                           size_t count,
                                           struct spv2ir_profile profile,
                                           const struct spv2ir_prepare_options *options,
                                           struct spv2ir_diagnostics *diagnostics);

/// The type of a scalar, or of a vector of up to 16 components.
///
/// Ownership: the handle is the builder's.
enum spv2ir_status spv2ir_build_type(struct spv2ir_builder builder,
                                     spv2ir_scalar scalar,
                                     uint32_t components,
                                     struct spv2ir_type *type);

/// The type of a pointer into a space, with no pointee.
///
/// Ownership: the handle is the builder's.
enum spv2ir_status spv2ir_build_pointer_type(struct spv2ir_builder builder,
                                             spv2ir_space space,
                                             struct spv2ir_type *type);

/// The scalar constant that has the low bits of `bits`.
///
/// Ownership: the handle is the builder's.
enum spv2ir_status spv2ir_build_constant(struct spv2ir_builder builder,
                                         spv2ir_scalar scalar,
                                         uint64_t bits,
                                         struct spv2ir_value *result);

/// Writes an op with no attributes, whose result's type follows from its first operand. It writes
/// nothing if the result is already known, and refuses operands that do not suit the op.
///
/// Ownership: the handle is the builder's. The array is not kept.
enum spv2ir_status spv2ir_build_op(struct spv2ir_builder builder,
                                   spv2ir_op op,
                                   const struct spv2ir_value *operands,
                                   size_t operand_count,
                                   struct spv2ir_value *result);

/// As `spv2ir_build_op`, with a type, attributes and flags.
///
/// Ownership: the handle is the builder's. Nothing in `*inst` is kept.
enum spv2ir_status spv2ir_build_inst(struct spv2ir_builder builder,
                                     const struct spv2ir_new_inst *inst,
                                     struct spv2ir_value *result);

/// Writes a use of an intrinsic, and declares the intrinsic if the module lacks it.
///
/// Ownership: the handle is the builder's. Nothing in `*intrinsic` is kept.
enum spv2ir_status spv2ir_build_intrinsic(struct spv2ir_builder builder,
                                          const struct spv2ir_new_intrinsic *intrinsic,
                                          struct spv2ir_value *result);

/// As `spv2ir_value_get`, for a value of the builder's. It tells whether an index is constant, for
/// example. `inst` and `region` stay null.
///
/// Ownership: the handle of the type is the builder's.
enum spv2ir_status spv2ir_builder_value_get(struct spv2ir_builder builder,
                                            struct spv2ir_value value,
                                            struct spv2ir_value_info *info,
                                            size_t info_size);

/// Writes a module in a format. `options` may be null. SPIR-V is little-endian.
///
/// Ownership: the caller owns `*output` and `*diagnostics`.
enum spv2ir_status spv2ir_emit(struct spv2ir_module module,
                               spv2ir_format format,
                               const struct spv2ir_emit_options *options,
                               struct spv2ir_bytes *output,
                               struct spv2ir_diagnostics *diagnostics);

/// Gives the content of an output, which is aligned for `uint32_t`. A NUL follows it, and is not
/// counted. `size` may be null.
///
/// Ownership: the output lends `*data`.
enum spv2ir_status spv2ir_bytes_get(struct spv2ir_bytes bytes, const char **data, size_t *size);

/// Frees an output.
///
/// Ownership: it ends the handle, and the data that the output has lent.
enum spv2ir_status spv2ir_bytes_destroy(struct spv2ir_bytes bytes);

/// The key of what `spv2ir_translate` and `spv2ir_prepare` make of a shader.
///
/// Ownership: nothing is kept.
enum spv2ir_status spv2ir_key_of_module(const struct spv2ir_shader *shader,
                                        struct spv2ir_profile profile,
                                        struct spv2ir_key *key);

/// The key of what `spv2ir_prepare_pipeline` makes of these stages, in this order.
///
/// Ownership: nothing is kept.
enum spv2ir_status spv2ir_key_of_pipeline(const struct spv2ir_shader *const *shaders,
                                          size_t count,
                                          struct spv2ir_profile profile,
                                          struct spv2ir_key *key);

/// A key that also depends on what spv2ir cannot see, such as the driver's version or the state that
/// its callback reads. `key` and `extended` may be the same.
///
/// Ownership: nothing is kept.
enum spv2ir_status spv2ir_key_with(const struct spv2ir_key *key,
                                   const void *data,
                                   size_t size,
                                   struct spv2ir_key *extended);

/// The release of the library. `SPV2IR_VERSION` is that of the header.
///
/// Ownership: the string is static.
const char *spv2ir_version(void);

/// A few words that say what a `spv2ir_status` means, or null for any other number.
///
/// Ownership: the string is static.
const char *spv2ir_status_text(int status);

/// The word for an op in IR text, or null. Ops are numbered from 1 with no gaps, so a loop can run
/// until this is null.
///
/// Ownership: the string is static.
const char *spv2ir_op_name(spv2ir_op op);

/// The word for an attribute in IR text, or null.
///
/// Ownership: the string is static.
const char *spv2ir_attr_key_name(spv2ir_attr_key key);

/// The word for a stage in IR text, or null.
///
/// Ownership: the string is static.
const char *spv2ir_stage_name(spv2ir_stage stage);

/// Describes an op.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_op_get(spv2ir_op op, struct spv2ir_op_info *info, size_t info_size);

/// Gives the number of a function's basic blocks. An imported function has none.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_function_block_count(struct spv2ir_module module,
                                               struct spv2ir_function function,
                                               size_t *count);

/// Gives a basic block of a function.
///
/// Ownership: the module lends the handles and the arrays.
enum spv2ir_status spv2ir_function_block(struct spv2ir_module module,
                                         struct spv2ir_function function,
                                         size_t block,
                                         struct spv2ir_block_info *info,
                                         size_t info_size);

/// Orders copies that happen all at once, so that none overwrites what a later one reads. It is for
/// phis after registers have been allocated. No destination may be given twice. `steps` has room for
/// `count + count / 2`, and may be `copies`.
///
/// Ownership: both arrays are the caller's.
enum spv2ir_status spv2ir_order_copies(const struct spv2ir_move *copies,
                                       size_t count,
                                       struct spv2ir_move *steps,
                                       size_t *step_count);

/// Describes a region.
///
/// Ownership: the module lends the handles and the array.
enum spv2ir_status spv2ir_region_get(struct spv2ir_module module,
                                     struct spv2ir_region region,
                                     struct spv2ir_region_info *info,
                                     size_t info_size);

/// Gives a value that a region receives.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_region_param(struct spv2ir_module module,
                                       struct spv2ir_region region,
                                       size_t index,
                                       struct spv2ir_value *param);

/// Describes an instruction.
///
/// Ownership: the module lends the handles and the strings.
enum spv2ir_status spv2ir_inst_get(struct spv2ir_module module,
                                   struct spv2ir_inst inst,
                                   struct spv2ir_inst_info *info,
                                   size_t info_size);

/// Gives an operand: the fixed ones come first, and then those of its roles.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_inst_operand(struct spv2ir_module module,
                                       struct spv2ir_inst inst,
                                       size_t index,
                                       struct spv2ir_value *operand);

/// Gives the optional operand that has one role, or `SPV2IR_ERROR_INDEX` if the instruction lacks it.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_inst_find_operand(struct spv2ir_module module,
                                            struct spv2ir_inst inst,
                                            spv2ir_roles role,
                                            struct spv2ir_value *operand);

/// Gives a result.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_inst_result(struct spv2ir_module module,
                                      struct spv2ir_inst inst,
                                      size_t index,
                                      struct spv2ir_value *result);

/// Gives a region of a construct: a scope's body, an if's two arms, a switch's cases, or a loop's body
/// and continuing region.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_inst_region(struct spv2ir_module module,
                                      struct spv2ir_inst inst,
                                      size_t index,
                                      struct spv2ir_region *region);

/// Gives an attribute. A backend that meets one that it does not know should refuse the instruction.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_inst_attr(struct spv2ir_module module,
                                    struct spv2ir_inst inst,
                                    size_t index,
                                    struct spv2ir_attr *attr);

/// Gives the value of the attribute that has this key. If the instruction lacks it, the status is
/// `SPV2IR_ERROR_INDEX` and the value is 0.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_inst_find_attr(struct spv2ir_module module,
                                         struct spv2ir_inst inst,
                                         spv2ir_attr_key key,
                                         uint64_t *value);

/// Spells an attribute as IR text does, such as `builtin=position`.
///
/// Ownership: the module lends `*text`.
enum spv2ir_status spv2ir_inst_attr_text(struct spv2ir_module module,
                                         struct spv2ir_inst inst,
                                         size_t index,
                                         const char **text);

/// Spells an instruction as IR text does. It takes time in the size of the module, so keep it for an
/// error message.
///
/// Ownership: the module lends `*text`.
enum spv2ir_status spv2ir_inst_text(struct spv2ir_module module,
                                    struct spv2ir_inst inst,
                                    const char **text);

/// Describes a module.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_module_get(struct spv2ir_module module,
                                     struct spv2ir_module_info *info,
                                     size_t info_size);

/// Gives an entry point.
///
/// Ownership: the module lends the name and the handle.
enum spv2ir_status spv2ir_module_entry_point(struct spv2ir_module module,
                                             size_t index,
                                             struct spv2ir_entry_point_info *info,
                                             size_t info_size);

/// Gives a function.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_module_function(struct spv2ir_module module,
                                          size_t index,
                                          struct spv2ir_function *function);

/// Describes a function.
///
/// Ownership: the module lends the names and the handle.
enum spv2ir_status spv2ir_function_get(struct spv2ir_module module,
                                       struct spv2ir_function function,
                                       struct spv2ir_function_info *info,
                                       size_t info_size);

/// Gives the type of a value that a function returns.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_function_result(struct spv2ir_module module,
                                          struct spv2ir_function function,
                                          size_t index,
                                          struct spv2ir_type *type);

/// Gives a variable, as the value that points to it.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_module_variable(struct spv2ir_module module,
                                          size_t index,
                                          struct spv2ir_value *variable);

/// Describes a value of the kind `SPV2IR_VALUE_VARIABLE`.
///
/// Ownership: the module lends the names and the handles.
enum spv2ir_status spv2ir_variable_get(struct spv2ir_module module,
                                       struct spv2ir_value variable,
                                       struct spv2ir_variable_info *info,
                                       size_t info_size);

/// Gives a member of a struct. Any other type has none.
///
/// Ownership: the module lends the name and the handle.
enum spv2ir_status spv2ir_type_member(struct spv2ir_module module,
                                      struct spv2ir_type type,
                                      size_t index,
                                      struct spv2ir_variable_info *info,
                                      size_t info_size);

/// Gives the exact live values of a block. The first call for a function costs the total size of all
/// its sets, and `spv2ir_value_live_range` is cheaper.
///
/// Ownership: the module lends the arrays.
enum spv2ir_status spv2ir_function_liveness(struct spv2ir_module module,
                                            struct spv2ir_function function,
                                            size_t block,
                                            struct spv2ir_liveness_info *info,
                                            size_t info_size);

/// Gives what a linear-scan allocator needs, or `SPV2IR_ERROR_INDEX` for a value that the function's
/// blocks do not define.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_value_live_range(struct spv2ir_module module,
                                           struct spv2ir_function function,
                                           struct spv2ir_value value,
                                           struct spv2ir_live_range *range);

/// Describes a type.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_type_get(struct spv2ir_module module,
                                   struct spv2ir_type type,
                                   struct spv2ir_type_info *info,
                                   size_t info_size);

/// Spells a type as IR text does, for a message.
///
/// Ownership: the module lends `*text`.
enum spv2ir_status spv2ir_type_text(struct spv2ir_module module,
                                    struct spv2ir_type type,
                                    const char **text);

/// Gives what an entry point uses.
///
/// Ownership: the module lends the arrays.
enum spv2ir_status spv2ir_usage_get(struct spv2ir_module module,
                                    size_t entry_point,
                                    struct spv2ir_usage_info *info,
                                    size_t info_size);

/// Gives where a variable or a `local` lies in an entry point's workgroup memory or scratch memory, or
/// `SPV2IR_ERROR_INDEX` if it is in neither.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_usage_offset(struct spv2ir_module module,
                                       size_t entry_point,
                                       struct spv2ir_value pointer,
                                       uint64_t *offset);

/// Describes a value.
///
/// Ownership: the module lends the handles.
enum spv2ir_status spv2ir_value_get(struct spv2ir_module module,
                                    struct spv2ir_value value,
                                    struct spv2ir_value_info *info,
                                    size_t info_size);

/// Gives a component of a constant scalar or vector, zero-extended. Any other value has none.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_constant_bits(struct spv2ir_module module,
                                        struct spv2ir_value value,
                                        size_t index,
                                        uint64_t *bits);

/// Gives a value that a constant is made of, or points into.
///
/// Ownership: the module lends the handle.
enum spv2ir_status spv2ir_constant_part(struct spv2ir_module module,
                                        struct spv2ir_value value,
                                        size_t index,
                                        struct spv2ir_value *part);

/// Whether all active invocations of a subgroup agree on a value. A branch is uniform if its selector is.
///
/// Ownership: nothing changes hands.
enum spv2ir_status spv2ir_value_is_uniform(struct spv2ir_module module,
                                           struct spv2ir_value value,
                                           bool *is_uniform);

/// Describes a module's interface. Lowering replaces variables, so do this before `spv2ir_prepare`.
/// `SPV2IR_FORMAT_JSON` has the same facts, and also the members of structs and a kernel's arguments.
///
/// Ownership: the caller owns `*reflection` and `*diagnostics`.
enum spv2ir_status spv2ir_reflect(struct spv2ir_module module,
                                  struct spv2ir_reflection *reflection,
                                  struct spv2ir_diagnostics *diagnostics);

/// Gives an entry point, in the module's order.
///
/// Ownership: the reflection lends the name.
enum spv2ir_status spv2ir_reflection_entry_point(struct spv2ir_reflection reflection,
                                                 size_t index,
                                                 struct spv2ir_reflected_entry_point *info,
                                                 size_t info_size);

/// Gives a descriptor of an entry point.
///
/// Ownership: the reflection lends the name.
enum spv2ir_status spv2ir_reflection_descriptor(struct spv2ir_reflection reflection,
                                                size_t entry_point,
                                                size_t index,
                                                struct spv2ir_reflected_descriptor *info,
                                                size_t info_size);

/// Gives an input of an entry point for `SPV2IR_SPACE_INPUT`, or an output for `SPV2IR_SPACE_OUTPUT`.
///
/// Ownership: the reflection lends the names.
enum spv2ir_status spv2ir_reflection_variable(struct spv2ir_reflection reflection,
                                              size_t entry_point,
                                              spv2ir_space space,
                                              size_t index,
                                              struct spv2ir_reflected_variable *info,
                                              size_t info_size);

/// Gives a specialization constant, in the order of the ids.
///
/// Ownership: the reflection lends the name.
enum spv2ir_status spv2ir_reflection_constant(struct spv2ir_reflection reflection,
                                              size_t index,
                                              struct spv2ir_reflected_constant *info,
                                              size_t info_size);

/// Frees a reflection.
///
/// Ownership: it ends the handle, and the names that the reflection has lent.
enum spv2ir_status spv2ir_reflection_destroy(struct spv2ir_reflection reflection);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPV2IR_H */

// Constants fold in the same way whatever modes the caller's floats are in, and those modes stay.

#include "support.h"

#ifdef __SSE__
#include <xmmintrin.h>
// Flushing, rounding toward zero, and traps on invalid operations, division by zero and overflow.
static const unsigned MODES[] = {0x9fc0, 0x7f80, 0x1900};
#define GET_MODES() (_mm_getcsr() & 0xffc0)
#define SET_MODES(modes) _mm_setcsr(modes)
#else
#include <fenv.h>
static const unsigned MODES[] = {FE_TOWARDZERO};
#define GET_MODES() ((unsigned)fegetround())
#define SET_MODES(modes) fesetround((int)(modes))
#endif

static void folds_to(const char *code, const char *result) {
    spv2ir_module module = parse(code);
    OK(spv2ir_optimize(module, NULL));
    CHECK(ir_has(module, result));
    OK(spv2ir_module_destroy(module));
}

int main(void) {
    for (size_t i = 0; i < COUNT(MODES); i++) {
        SET_MODES(MODES[i]);
        folds_to("fn @f() -> f64 export=\"f\" { %a = fmul f64 1e-300, 1e-10\n return %a }",
                 "return f64 1e-310");
        folds_to("fn @f() -> f32 export=\"f\" { %a = fdiv f32 1.0, 3.0\n return %a }",
                 "return f32 0.33333334");
        folds_to("fn @f() -> f32 export=\"f\" { %a = fdiv f32 1.0, 0.0\n return %a }",
                 "return f32 inf");
        CHECK(GET_MODES() == MODES[i]);
    }
    return 0;
}

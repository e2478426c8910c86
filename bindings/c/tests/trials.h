// Good and bad arguments of each kind, and the macro that tries a call with each bad one.
#ifndef TRIALS_H
#define TRIALS_H

#include "support.h"

typedef struct {
    spv2ir_module module;
    spv2ir_profile profile;
    spv2ir_diagnostics diagnostics;
    spv2ir_bytes bytes;
    spv2ir_reflection reflection;
    spv2ir_builder builder;
    spv2ir_function function;
    spv2ir_region region;
    spv2ir_inst inst;
    spv2ir_value value;
    spv2ir_type type;
    const void *in;
    void *out;
    size_t size;
    size_t index;
    uint32_t number;
} arguments;

// The arguments to spoil. A call that is not `ONLY_BAD` must also succeed with none spoilt.
enum {
    MODULE = 1 << 0,
    PROFILE = 1 << 1,
    DIAGNOSTICS = 1 << 2,
    BYTES = 1 << 3,
    REFLECTION = 1 << 4,
    BUILDER = 1 << 5,
    FUNCTION = 1 << 6,
    REGION = 1 << 7,
    INST = 1 << 8,
    VALUE = 1 << 9,
    TYPE = 1 << 10,
    IN = 1 << 11,
    OUT = 1 << 12,
    SIZE = 1 << 13,
    INDEX = 1 << 14,
    NUMBER = 1 << 15,
    ONLY_BAD = 1 << 16,
    INFO = OUT | SIZE,
};

// `stale` has handles that have ended, and `foreign` the parts of another module and a broken
// module.
static arguments a, good, stale, foreign, null, mixed_up, garbage;
static uint64_t output[64];

#define FIELD(name) offsetof(arguments, name), sizeof good.name

static const struct {
    unsigned which;
    size_t offset, size;
} FIELDS[] = {
    {MODULE, FIELD(module)},
    {PROFILE, FIELD(profile)},
    {DIAGNOSTICS, FIELD(diagnostics)},
    {BYTES, FIELD(bytes)},
    {REFLECTION, FIELD(reflection)},
    {BUILDER, FIELD(builder)},
    {FUNCTION, FIELD(function)},
    {REGION, FIELD(region)},
    {INST, FIELD(inst)},
    {VALUE, FIELD(value)},
    {TYPE, FIELD(type)},
    {IN, FIELD(in)},
    {OUT, FIELD(out)},
    {SIZE, FIELD(size)},
    {INDEX, FIELD(index)},
    {NUMBER, FIELD(number)},
};

enum { PARTS = FUNCTION | REGION | INST | VALUE | TYPE, HANDLES = IN - 1 };

static const struct {
    const arguments *from;
    unsigned suits;
    spv2ir_status status;
} FAULTS[] = {
    {&null, HANDLES | IN | OUT, SPV2IR_ERROR_NULL},
    {&null, SIZE, SPV2IR_ERROR_ARGUMENT},
    {&stale, HANDLES, SPV2IR_ERROR_HANDLE},
    {&mixed_up, HANDLES, SPV2IR_ERROR_HANDLE},
    {&foreign, PARTS, SPV2IR_ERROR_HANDLE},
    {&foreign, MODULE, SPV2IR_ERROR_BROKEN},
    {&garbage, HANDLES, SPV2IR_ERROR_HANDLE},
    {&garbage, SIZE | NUMBER, SPV2IR_ERROR_ARGUMENT},
    {&garbage, INDEX, SPV2IR_ERROR_INDEX},
};

enum { TRIALS = COUNT(FIELDS) * COUNT(FAULTS) + 1 };

// Sets `a` and the status that it should give, unless this trial does not apply. The last spoils
// nothing.
static bool start_trial(unsigned which, size_t trial, spv2ir_status *expected) {
    a = good;
    memset(output, 0xee, sizeof output);
    if (trial == TRIALS - 1) {
        *expected = SPV2IR_OK;
        return !(which & ONLY_BAD);
    }
    size_t field = trial / COUNT(FAULTS), fault = trial % COUNT(FAULTS), at = FIELDS[field].offset;
    memcpy((char *)&a + at, (const char *)FAULTS[fault].from + at, FIELDS[field].size);
    *expected = FAULTS[fault].status;
    return which & FIELDS[field].which & FAULTS[fault].suits;
}

static void end_trial(unsigned which, spv2ir_status status, spv2ir_status expected,
                      const char *call) {
    if (status != expected)
        fprintf(stderr, "expected: %s\nfound: %s\n", spv2ir_status_text(expected),
                spv2ir_status_text(status));
    check(status == expected, call, __FILE__, 0);
    if (status != SPV2IR_OK && which & OUT && a.out && a.size == good.size)
        check(*(const char *)output == 0, call, "the output is not zero", 0);
    // If the output is a new object, one of these frees it.
    spv2ir_module_destroy((spv2ir_module){output[0]});
    spv2ir_profile_destroy((spv2ir_profile){output[0]});
    spv2ir_bytes_destroy((spv2ir_bytes){output[0]});
    spv2ir_reflection_destroy((spv2ir_reflection){output[0]});
}

#define MISUSE(which, call)                                                                        \
    do {                                                                                           \
        spv2ir_status expected;                                                                    \
        for (size_t trial = 0; trial < TRIALS; trial++)                                            \
            if (start_trial((which), trial, &expected))                                            \
                end_trial((which), (call), expected, #call);                                       \
        puts(#call);                                                                               \
    } while (0)

#define GIVES(expected, call) (CHECK((call) == (expected)), puts(#call))

static void find_parts(arguments *with) {
    spv2ir_inst_info loop, call;
    spv2ir_variable_info data;
    with->inst = find(with->module, SPV2IR_OP_LOOP, &loop);
    find(with->module, SPV2IR_OP_CALL, &call);
    with->function = call.callee;
    OK(spv2ir_inst_region(with->module, with->inst, 0, &with->region));
    OK(spv2ir_module_variable(with->module, 0, &with->value));
    OK(spv2ir_variable_get(with->module, with->value, &data, sizeof data));
    with->type = data.type;
}

static void make_objects(arguments *with) {
    spv2ir_module quad = translate_file(QUAD);
    OK(spv2ir_reflect(quad, &with->reflection, NULL));
    OK(spv2ir_module_destroy(quad));
    OK(spv2ir_profile_named("default", &with->profile));
    assemble_file(QUAD, &with->bytes);
    spv2ir_module_from_text("?", 1, 0, &quad, &with->diagnostics);
}

static void destroy_objects(const arguments *of) {
    OK(spv2ir_module_destroy(of->module));
    OK(spv2ir_profile_destroy(of->profile));
    OK(spv2ir_diagnostics_destroy(of->diagnostics));
    OK(spv2ir_bytes_destroy(of->bytes));
    OK(spv2ir_reflection_destroy(of->reflection));
}

static void set_up(void) {
    // The stale parts are the good module's own, from before a pass ran on it.
    good.module = stale.module = parse(TOUR);
    find_parts(&stale);
    OK(spv2ir_specialize(good.module, NULL, NULL));
    stale.module = parse(TOUR);
    make_objects(&stale);
    destroy_objects(&stale);
    stale.builder.id = stale.module.id;
    find_parts(&good);
    make_objects(&good);
    good.out = output;
    good.size = sizeof output;

    foreign.module = parse(TOUR);
    find_parts(&foreign);
    spv2ir_diagnostics why;
    CHECK(spv2ir_link_stages(&foreign.module, 1, &why) == SPV2IR_ERROR_REFUSED);
    CHECK(is_error(why, SPV2IR_DIAGNOSTIC_LINK, "stages"));

    memset(&garbage, 0xff, sizeof garbage);
    garbage.inst = (spv2ir_inst){good.inst.id + 1, good.inst.check};
    mixed_up.module.id = mixed_up.builder.id = mixed_up.diagnostics.id = good.profile.id;
    mixed_up.profile.id = mixed_up.bytes.id = mixed_up.reflection.id = good.module.id;
    mixed_up.function = (spv2ir_function){good.inst.id, good.inst.check};
    mixed_up.region = (spv2ir_region){good.inst.id, good.inst.check};
    mixed_up.value = (spv2ir_value){good.inst.id, good.inst.check};
    mixed_up.type = (spv2ir_type){good.value.id, good.value.check};
    mixed_up.inst = (spv2ir_inst){good.value.id, good.value.check};
}

#endif

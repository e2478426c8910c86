// Calls each function with one bad argument at a time, and expects the right error. It prints each
// call, so that .ci/checks/c can tell if a function is missing.

#include "trials.h"

static void misuse_names(void) {
    GIVES(NULL, spv2ir_status_text(-1));
    GIVES(NULL, spv2ir_op_name(SPV2IR_OP_NONE));
    GIVES(NULL, spv2ir_op_name(SPV2IR_OP_MAX_ENUM));
    GIVES(NULL, spv2ir_attr_key_name(SPV2IR_ATTR_KEY_MAX_ENUM));
    GIVES(NULL, spv2ir_stage_name(SPV2IR_STAGE_MAX_ENUM));
    good.number = SPV2IR_OP_IADD;
    MISUSE(NUMBER | INFO, spv2ir_op_get(a.number, a.out, a.size));
}

static void misuse_shaders(void) {
    spv2ir_bytes code;
    const spv2ir_shader plain = assemble_file(QUAD, &code);
    good.in = &plain;
    MISUSE(IN | OUT, spv2ir_translate(a.in, a.out, NULL));
    MISUSE(IN | PROFILE | OUT, spv2ir_key_of_module(a.in, a.profile, a.out));
    MISUSE(IN | PROFILE | OUT,
           spv2ir_key_of_pipeline((const spv2ir_shader *[]){a.in}, 1, a.profile, a.out));
    GIVES(SPV2IR_ERROR_NULL, spv2ir_key_of_pipeline(NULL, 1, good.profile, good.out));
    MISUSE(IN | OUT, spv2ir_key_with(a.in, "", 0, a.out));
    GIVES(SPV2IR_ERROR_NULL, spv2ir_key_with(good.in, NULL, 1, good.out));
    good.in = plain.code;
    MISUSE(IN | OUT, spv2ir_disassemble(a.in, plain.code_size, a.out, NULL));
    GIVES(SPV2IR_ERROR_REFUSED, spv2ir_disassemble(good.in, 7, good.out, NULL));

    const spv2ir_specialization_entry outside = {0, 2, 4}, huge = {0, 2, SIZE_MAX};
    const spv2ir_specialization values[] = {{1, &outside, 4, "abcd"}, {1, &huge, 4, "abcd"}};
    spv2ir_shader bad[10];
    for (size_t i = 0; i < COUNT(bad); i++)
        bad[i] = plain;
    bad[0].struct_size = 0;
    bad[1].struct_size = SIZE_MAX;
    bad[2].stage = SPV2IR_STAGE_MAX_ENUM;
    bad[3].target_env = SPV2IR_TARGET_ENV_MAX_ENUM;
    bad[4].flags = 1u << 31;
    bad[5].entry_point = "\xff";
    bad[6].code_size = SIZE_MAX;
    bad[7].specialization = &values[0];
    bad[8].specialization = &values[1];
    bad[9].struct_size = sizeof plain - 1;
    for (size_t i = 0; i < COUNT(bad); i++)
        GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_translate(&bad[i], good.out, NULL));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_specialize(good.module, &values[0], NULL));
    bad[0] = plain;
    for (bad[0].code_size = 0; bad[0].code_size < 40; bad[0].code_size++)
        GIVES(SPV2IR_ERROR_REFUSED, spv2ir_translate(&bad[0], good.out, NULL));
    bad[0].code = NULL;
    GIVES(SPV2IR_ERROR_NULL, spv2ir_translate(&bad[0], good.out, NULL));
    OK(spv2ir_bytes_destroy(code));
}

static void misuse_inputs_and_profiles(void) {
    good.in = "OpNop";
    MISUSE(IN | OUT, spv2ir_assemble(a.in, 5, a.out, NULL));
    MISUSE(IN | OUT | ONLY_BAD, spv2ir_module_from_binary(a.in, 5, 0, a.out, NULL));
    good.in = TOUR;
    MISUSE(IN | OUT, spv2ir_module_from_text(a.in, sizeof TOUR - 1, 0, a.out, NULL));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_module_from_text("\xff", 1, 0, good.out, NULL));
    good.in = "{}";
    MISUSE(IN | OUT, spv2ir_profile_from_json(a.in, 2, a.out, NULL));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_profile_named(good.in, good.out));
    good.in = "vector";
    MISUSE(IN | OUT, spv2ir_profile_named(a.in, a.out));
    MISUSE(PROFILE | OUT, spv2ir_profile_to_json(a.profile, a.out));
    good.number = 1;
    MISUSE(PROFILE | NUMBER | OUT,
           spv2ir_profile_has_op(a.profile, a.number, SPV2IR_OP_IADD, a.out));
    MISUSE(NUMBER, spv2ir_profile_has_op(a.profile, SPV2IR_ENVIRONMENT_SHADER, a.number, a.out));
    static spv2ir_layout layout = {.struct_size = sizeof layout};
    good.in = &layout;
    MISUSE(PROFILE | IN | OUT, spv2ir_profile_with_layout(a.profile, a.in, a.out));
    layout.binding_count = 1;
    GIVES(SPV2IR_ERROR_NULL, spv2ir_profile_with_layout(good.profile, &layout, good.out));
}

// None of these gets as far as its pass, so the good module and its parts stay as they are.
static void misuse_passes(void) {
    const spv2ir_module twice[] = {good.module, good.module};
    const spv2ir_prepare_options unset = {0};
    good.in = "inline";
    MISUSE(MODULE | ONLY_BAD, spv2ir_optimize(a.module, NULL));
    MISUSE(MODULE | IN | ONLY_BAD, spv2ir_run_pass(a.module, a.in, NULL));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_run_pass(good.module, "nope", NULL));
    MISUSE(MODULE | ONLY_BAD, spv2ir_specialize(a.module, NULL, NULL));
    MISUSE(MODULE | ONLY_BAD, spv2ir_link(a.module, NULL, 0, NULL));
    MISUSE(MODULE | ONLY_BAD, spv2ir_link(good.module, &a.module, 1, NULL));
    GIVES(SPV2IR_ERROR_BUSY, spv2ir_link(good.module, twice, 1, NULL));
    MISUSE(MODULE | ONLY_BAD,
           spv2ir_link_stages((spv2ir_module[]){good.module, a.module}, 2, NULL));
    GIVES(SPV2IR_ERROR_BUSY, spv2ir_link_stages(twice, 2, NULL));
    GIVES(SPV2IR_ERROR_NULL, spv2ir_link_stages(NULL, 2, NULL));
    MISUSE(MODULE | PROFILE | ONLY_BAD, spv2ir_prepare(a.module, a.profile, NULL, NULL));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_prepare(good.module, good.profile, &unset, NULL));
    MISUSE(MODULE | PROFILE | ONLY_BAD,
           spv2ir_prepare_pipeline(&a.module, 1, a.profile, NULL, NULL));
    GIVES(SPV2IR_ERROR_BUSY, spv2ir_prepare_pipeline(twice, 2, good.profile, NULL, NULL));
    CHECK(spv2ir_prepare_pipeline(NULL, 0, good.profile, NULL, NULL) != SPV2IR_ERROR_INTERNAL);
}

static void misuse_outputs(void) {
    good.number = SPV2IR_FORMAT_IR;
    MISUSE(MODULE | NUMBER | OUT, spv2ir_emit(a.module, a.number, NULL, a.out, NULL));
    GIVES(SPV2IR_ERROR_REFUSED, spv2ir_emit(good.module, SPV2IR_FORMAT_LLVM, NULL, good.out, NULL));
    const spv2ir_emit_options bad[] = {
        {.struct_size = sizeof *bad, .flags = 8},
        {.struct_size = sizeof *bad, .spirv_version = 13},
        {.struct_size = sizeof *bad, .llvm_target = 99},
        {.struct_size = sizeof *bad, .llvm_target = SPV2IR_LLVM_HOST, .matrix_unit = 99},
        {.struct_size = sizeof *bad, .reserved = 1},
    };
    for (size_t i = 0; i < COUNT(bad); i++)
        GIVES(SPV2IR_ERROR_ARGUMENT,
              spv2ir_emit(good.module, SPV2IR_FORMAT_IR, &bad[i], good.out, NULL));
    MISUSE(BYTES | OUT, spv2ir_bytes_get(a.bytes, a.out, NULL));
    size_t size = 1;
    CHECK(spv2ir_bytes_get(good.bytes, NULL, &size) == SPV2IR_ERROR_NULL && size == 0);
    MISUSE(DIAGNOSTICS | INDEX | INFO,
           spv2ir_diagnostics_get(a.diagnostics, a.index, a.out, a.size));
    MISUSE(MODULE | OUT, spv2ir_module_clone(a.module, a.out));
    MISUSE(MODULE, spv2ir_module_verify(a.module, NULL));
    MISUSE(MODULE | OUT, spv2ir_reflect(a.module, a.out, NULL));
    const unsigned each = REFLECTION | INDEX | INFO;
    good.number = SPV2IR_SPACE_OUTPUT;
    MISUSE(each, spv2ir_reflection_entry_point(a.reflection, a.index, a.out, a.size));
    MISUSE(each, spv2ir_reflection_constant(a.reflection, a.index, a.out, a.size));
    MISUSE(each, spv2ir_reflection_descriptor(a.reflection, a.index, 0, a.out, a.size));
    MISUSE(each, spv2ir_reflection_descriptor(a.reflection, 0, a.index, a.out, a.size));
    MISUSE(each | NUMBER,
           spv2ir_reflection_variable(a.reflection, 0, a.number, a.index, a.out, a.size));
}

static void misuse_declarations(void) {
    MISUSE(MODULE | INFO, spv2ir_module_get(a.module, a.out, a.size));
    MISUSE(MODULE | INDEX | INFO, spv2ir_module_entry_point(a.module, a.index, a.out, a.size));
    MISUSE(MODULE | INDEX | OUT, spv2ir_module_function(a.module, a.index, a.out));
    MISUSE(MODULE | INDEX | OUT, spv2ir_module_variable(a.module, a.index, a.out));
    MISUSE(MODULE | INDEX | INFO, spv2ir_usage_get(a.module, a.index, a.out, a.size));
    MISUSE(MODULE | VALUE | INFO, spv2ir_variable_get(a.module, a.value, a.out, a.size));
    MISUSE(MODULE | TYPE | INFO, spv2ir_type_get(a.module, a.type, a.out, a.size));
    MISUSE(MODULE | TYPE | OUT, spv2ir_type_text(a.module, a.type, a.out));
    MISUSE(MODULE | TYPE | INDEX | INFO,
           spv2ir_type_member(a.module, a.type, a.index, a.out, a.size));
    const unsigned each = MODULE | FUNCTION | OUT;
    MISUSE(each | SIZE, spv2ir_function_get(a.module, a.function, a.out, a.size));
    MISUSE(each | INDEX, spv2ir_function_result(a.module, a.function, a.index, a.out));
    MISUSE(each, spv2ir_function_block_count(a.module, a.function, a.out));
    MISUSE(each | INDEX | SIZE,
           spv2ir_function_block(a.module, a.function, a.index, a.out, a.size));
    MISUSE(each | INDEX | SIZE,
           spv2ir_function_liveness(a.module, a.function, a.index, a.out, a.size));
    MISUSE(each | VALUE | ONLY_BAD, spv2ir_value_live_range(a.module, a.function, a.value, a.out));
}

static void misuse_code(void) {
    spv2ir_inst_info fetch;
    unsigned each = MODULE | REGION | OUT;
    MISUSE(each | SIZE, spv2ir_region_get(a.module, a.region, a.out, a.size));
    MISUSE(each | INDEX, spv2ir_region_param(a.module, a.region, a.index, a.out));
    each = MODULE | INST | OUT;
    MISUSE(each | SIZE, spv2ir_inst_get(a.module, a.inst, a.out, a.size));
    MISUSE(each, spv2ir_inst_text(a.module, a.inst, a.out));
    MISUSE(each | INDEX, spv2ir_inst_operand(a.module, a.inst, a.index, a.out));
    MISUSE(each | INDEX, spv2ir_inst_result(a.module, a.inst, a.index, a.out));
    MISUSE(each | INDEX, spv2ir_inst_region(a.module, a.inst, a.index, a.out));
    good.inst = find(good.module, SPV2IR_OP_TEX_FETCH, &fetch);
    MISUSE(each | INDEX, spv2ir_inst_attr(a.module, a.inst, a.index, a.out));
    MISUSE(each | INDEX, spv2ir_inst_attr_text(a.module, a.inst, a.index, a.out));
    good.number = SPV2IR_ATTR_KEY_ROLES;
    MISUSE(each | NUMBER, spv2ir_inst_find_attr(a.module, a.inst, a.number, a.out));
    good.number = SPV2IR_ROLES_LOD;
    MISUSE(each | NUMBER, spv2ir_inst_find_operand(a.module, a.inst, a.number, a.out));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_inst_find_operand(good.module, good.inst, 0, good.out));

    each = MODULE | VALUE | OUT;
    MISUSE(each | SIZE, spv2ir_value_get(a.module, a.value, a.out, a.size));
    MISUSE(each, spv2ir_value_is_uniform(a.module, a.value, a.out));
    MISUSE(each | INDEX | ONLY_BAD, spv2ir_constant_bits(a.module, a.value, a.index, a.out));
    MISUSE(each | INDEX | ONLY_BAD, spv2ir_constant_part(a.module, a.value, a.index, a.out));
    MISUSE(each | INDEX | ONLY_BAD, spv2ir_usage_offset(a.module, a.index, a.value, a.out));
    GIVES(SPV2IR_ERROR_HANDLE, spv2ir_variable_get(good.module, fetch.result, good.out, good.size));

    static const spv2ir_move copies[] = {{1, 2}, {1, 3}, {2, 1}};
    spv2ir_move steps[4];
    good.in = copies;
    MISUSE(IN | OUT, spv2ir_order_copies(a.in, 3, steps, a.out));
    GIVES(SPV2IR_ERROR_NULL, spv2ir_order_copies(copies, 3, NULL, good.out));
}

static void misuse_instructions(spv2ir_builder b) {
    spv2ir_value operands[] = {good.value, good.value};
    spv2ir_attr attrs[] = {{1, SPV2IR_ATTR_KEY_ALIGN, 0}, {1, SPV2IR_ATTR_KEY_ALIGN, 0}};
    const spv2ir_new_inst add = {sizeof add, operands, 2, attrs, 0, good.type, SPV2IR_OP_IADD, 0};
    spv2ir_new_inst bad[] = {add, add, add, add, add};
    good.in = &add;
    MISUSE(BUILDER | IN | OUT, spv2ir_build_inst(a.builder, a.in, a.out));
    bad[0].op = SPV2IR_OP_RETURN;
    bad[1].op = SPV2IR_OP_FADD;
    bad[2].operand_count = 1;
    bad[3].attr_count = 1;
    bad[4].attr_count = 2;
    for (size_t i = 0; i < COUNT(bad); i++)
        GIVES(SPV2IR_ERROR_REFUSED, spv2ir_build_inst(b, &bad[i], good.out));
    const spv2ir_attr unknown[] = {{99, SPV2IR_ATTR_KEY_SCOPE, 0}, {1, SPV2IR_ATTR_KEY_TARGET, 0}};
    for (size_t i = 0; i < COUNT(unknown); i++) {
        bad[3].attrs = &unknown[i];
        GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_build_inst(b, &bad[3], good.out));
    }
    bad[0].flags = UINT32_MAX;
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_build_inst(b, &bad[0], good.out));

    spv2ir_new_intrinsic own = {sizeof own, "own", &a.value, 1, good.type, 0, 0};
    good.in = &own;
    MISUSE(BUILDER | VALUE | IN | OUT, spv2ir_build_intrinsic(a.builder, a.in, a.out));
    own.properties = SPV2IR_PROPERTIES_TERMINATOR;
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_build_intrinsic(b, &own, good.out));
    good.in = NULL;
}

// Every op, with up to three integers, is written or refused.
static void try_each_op(spv2ir_builder b) {
    const spv2ir_value operands[] = {good.value, good.value, good.value};
    for (uint32_t op = 1; spv2ir_op_name(op); op++) {
        for (size_t count = 0; count <= COUNT(operands); count++) {
            spv2ir_new_inst inst = {sizeof inst, operands, count, NULL, 0, good.type, op, 0};
            CHECK(spv2ir_build_op(b, op, operands, count, good.out) <= SPV2IR_ERROR_REFUSED);
            CHECK(spv2ir_build_inst(b, &inst, good.out) <= SPV2IR_ERROR_REFUSED);
        }
    }
}

// The first call keeps its handles, and the second uses them.
static int misuse_builder(void *calls, spv2ir_builder b, const spv2ir_descriptor *descriptor,
                          spv2ir_value *result) {
    if (++*(int *)calls == 1) {
        stale.builder = b;
        stale.value = descriptor->index;
        return 0;
    }
    good.builder = b;
    good.value = descriptor->index;
    good.number = SPV2IR_SCALAR_I32;
    OK(spv2ir_build_type(b, SPV2IR_SCALAR_I32, 1, &good.type));
    MISUSE(BUILDER | NUMBER | OUT, spv2ir_build_type(a.builder, a.number, 4, a.out));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_build_type(b, SPV2IR_SCALAR_I32, 0, good.out));
    GIVES(SPV2IR_ERROR_ARGUMENT, spv2ir_build_type(b, SPV2IR_SCALAR_I32, 17, good.out));
    MISUSE(BUILDER | NUMBER | OUT, spv2ir_build_pointer_type(a.builder, a.number, a.out));
    MISUSE(BUILDER | NUMBER | OUT, spv2ir_build_constant(a.builder, a.number, UINT64_MAX, a.out));
    MISUSE(BUILDER | VALUE | INFO, spv2ir_builder_value_get(a.builder, a.value, a.out, a.size));
    good.number = SPV2IR_OP_INEG;
    MISUSE(BUILDER | NUMBER | VALUE | OUT,
           spv2ir_build_op(a.builder, a.number, &a.value, 1, a.out));
    misuse_instructions(b);
    try_each_op(b);

    GIVES(SPV2IR_ERROR_BUSY, spv2ir_module_get(good.module, good.out, good.size));
    GIVES(SPV2IR_ERROR_BUSY, spv2ir_optimize(good.module, NULL));
    GIVES(SPV2IR_ERROR_BUSY, spv2ir_module_destroy(good.module));
    GIVES(SPV2IR_ERROR_BUSY, spv2ir_profile_destroy(good.profile));
    spv2ir_module other = translate_file(QUAD);
    CHECK(spv2ir_prepare(other, good.profile, NULL, NULL) == 0 &&
          spv2ir_module_destroy(other) == 0);
    *result = stale.value;
    return 0;
}

static int negate_as_float(void *unused, spv2ir_builder b, const spv2ir_descriptor *descriptor,
                           spv2ir_value *result) {
    (void)unused;
    return spv2ir_build_op(b, SPV2IR_OP_FNEG, &descriptor->index, 1, result);
}

static void misuse_callbacks(void) {
    static int calls = 0;
    spv2ir_diagnostics why;
    spv2ir_prepare_options options = {sizeof options, misuse_builder, &calls, NULL, 0};
    GIVES(SPV2IR_ERROR_CALLBACK, spv2ir_prepare(good.module, good.profile, &options, &why));
    CHECK(calls == 2 && is_error(why, SPV2IR_DIAGNOSTIC_OPTIONS, "not its builder's"));
    GIVES(SPV2IR_ERROR_BROKEN, spv2ir_module_get(good.module, good.out, good.size));
    GIVES(SPV2IR_ERROR_HANDLE, spv2ir_build_constant(good.builder, SPV2IR_SCALAR_I32, 0, good.out));

    spv2ir_module module = translate_file(QUAD);
    options.descriptor_callback = negate_as_float;
    GIVES(SPV2IR_ERROR_CALLBACK, spv2ir_prepare(module, good.profile, &options, &why));
    CHECK(is_error(why, SPV2IR_DIAGNOSTIC_OPTIONS,
                   "binding 1 returned 1, after its builder refused `fneg`"));
    OK(spv2ir_module_destroy(module));
}

static void misuse_destroying(void) {
    MISUSE(PROFILE | ONLY_BAD, spv2ir_profile_destroy(a.profile));
    MISUSE(DIAGNOSTICS | ONLY_BAD, spv2ir_diagnostics_destroy(a.diagnostics));
    MISUSE(BYTES | ONLY_BAD, spv2ir_bytes_destroy(a.bytes));
    MISUSE(REFLECTION | ONLY_BAD, spv2ir_reflection_destroy(a.reflection));
    GIVES(SPV2IR_ERROR_NULL, spv2ir_module_destroy(null.module));
    GIVES(SPV2IR_ERROR_HANDLE, spv2ir_module_destroy(mixed_up.module));
    GIVES(SPV2IR_OK, spv2ir_module_destroy(foreign.module));
    GIVES(SPV2IR_ERROR_HANDLE, spv2ir_module_destroy(foreign.module));
    destroy_objects(&good);
}

int main(void) {
    set_up();
    misuse_names();
    misuse_shaders();
    misuse_inputs_and_profiles();
    misuse_passes();
    misuse_outputs();
    misuse_declarations();
    misuse_code();
    misuse_callbacks();
    misuse_destroying();
    return 0;
}

// Translation, the passes, the outputs and the cache give the right results.

#include <vulkan/vulkan_core.h>

#include "support.h"

static spv2ir_profile gpu;

static void vulkans_specialization_is_taken_as_it_is(void) {
    const float data[] = {9, 0.75f};
    const VkSpecializationMapEntry entries[] = {{44, 0, 4}, {0, 4, 4}};
    const VkSpecializationInfo info = {2, entries, sizeof data, data};
    spv2ir_bytes code;
    spv2ir_module fixed, open;
    spv2ir_shader shader = assemble_file(QUAD, &code);
    shader.flags = SPV2IR_SHADER_OPEN_SPEC_CONSTANTS;
    OK(spv2ir_translate(&shader, &open, NULL));
    CHECK(ir_has(open, " open ") && !ir_has(open, "0.75"));
    OK(spv2ir_specialize(open, &info, NULL));
    shader.specialization = &info;
    OK(spv2ir_translate(&shader, &fixed, NULL));
    CHECK(ir_has(open, "0.75") && ir_has(fixed, "0.75"));
    OK(spv2ir_module_destroy(open));
    OK(spv2ir_module_destroy(fixed));
    OK(spv2ir_bytes_destroy(code));
    CHECK((int)SPV2IR_DESCRIPTOR_INPUT_ATTACHMENT == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
    CHECK((int)SPV2IR_DESCRIPTOR_BLOCK_MATCH_IMAGE == VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM);
}

static void specialization_takes_each_size_at_any_offset(void) {
    const char text[] =
        "OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64\n"
        "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
        "OpExecutionMode %main LocalSize 1 1 1\n"
        "OpDecorate %a SpecId 0 OpDecorate %b SpecId 1 OpDecorate %c SpecId 2\n"
        "OpDecorate %d SpecId 3 %bool = OpTypeBool\n"
        "%i8 = OpTypeInt 8 1 %i16 = OpTypeInt 16 1 %u64 = OpTypeInt 64 0\n"
        "%a = OpSpecConstant %i8 1 %b = OpSpecConstant %i16 1 %c = OpSpecConstant %u64 1\n"
        "%d = OpSpecConstantFalse %bool %void = OpTypeVoid %type = OpTypeFunction %void\n"
        "%main = OpFunction %void None %type %start = OpLabel OpReturn OpFunctionEnd";
    const struct __attribute__((packed)) {
        int8_t a;
        int16_t b;
        uint64_t c;
        VkBool32 d;
    } data = {-2, -300, 0x123456789abcdef0, 256};
    const VkSpecializationMapEntry entries[] = {
        {3, 11, 4}, {2, 3, 8}, {9, 0, 15}, {1, 1, 2}, {0, 0, 1}};
    const VkSpecializationInfo info = {COUNT(entries), entries, sizeof data, &data};
    const uint64_t wanted[] = {(uint64_t)data.a, (uint64_t)data.b, data.c, 1};
    spv2ir_bytes code;
    spv2ir_module module;
    spv2ir_reflection reflection;
    spv2ir_diagnostics list;
    spv2ir_shader shader = assemble(text, sizeof text - 1, &code);
    shader.specialization = &info;
    OK(spv2ir_translate(&shader, &module, NULL));
    OK(spv2ir_reflect(module, &reflection, NULL));
    for (size_t i = 0; i < COUNT(wanted); i++) {
        spv2ir_reflected_constant constant;
        OK(spv2ir_reflection_constant(reflection, i, &constant, sizeof constant));
        CHECK(constant.integer == wanted[i]);
    }
    OK(spv2ir_reflection_destroy(reflection));
    OK(spv2ir_module_destroy(module));
    const VkSpecializationInfo too_short = {1, &(VkSpecializationMapEntry){2, 3, 4}, 7, &data};
    shader.specialization = &too_short;
    CHECK(spv2ir_translate(&shader, &module, &list) == SPV2IR_ERROR_REFUSED);
    CHECK(is_error(list, SPV2IR_DIAGNOSTIC_OPTIONS, "does not take 4 bytes"));
    OK(spv2ir_bytes_destroy(code));
}

static void options_choose_and_refuse(void) {
    spv2ir_bytes code;
    spv2ir_module module;
    spv2ir_diagnostics list;
    spv2ir_diagnostic first;
    const spv2ir_shader plain = assemble_file(GRADIENT, &code);
    spv2ir_shader shader = plain;
    shader.entry_point = "other";
    CHECK(spv2ir_translate(&shader, &module, &list) == SPV2IR_ERROR_REFUSED);
    CHECK(SPV2IR_IS_NULL(module) && is_error(list, SPV2IR_DIAGNOSTIC_OPTIONS, "other"));

    shader = plain;
    shader.memory_limit = 1;
    CHECK(spv2ir_translate(&shader, &module, &list) == SPV2IR_ERROR_REFUSED);
    CHECK(is_error(list, SPV2IR_DIAGNOSTIC_LIMIT, "limit"));

    // Its code is misaligned, and the device lacks its capability.
    const uint32_t capabilities[] = {6};
    char *shifted = malloc(plain.code_size + 1);
    CHECK(shifted != NULL);
    shader = plain;
    shader.code = memcpy(shifted + 1, plain.code, plain.code_size);
    shader.stage = SPV2IR_STAGE_FRAGMENT;
    shader.capabilities = capabilities;
    shader.capability_count = 1;
    OK(spv2ir_translate(&shader, &module, &list));
    free(shifted);
    OK(spv2ir_diagnostics_get(list, 0, &first, sizeof first));
    CHECK(!first.is_error && first.word_offset == 5 && strstr(first.message, "Shader"));
    OK(spv2ir_diagnostics_destroy(list));
    OK(spv2ir_module_destroy(module));
    OK(spv2ir_bytes_destroy(code));
}

static void diagnostics_have_their_place_and_their_vuid(void) {
    const char text[] =
        "OpCapability Shader OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"\n"
        "%void = OpTypeVoid %type = OpTypeFunction %void\n"
        "%main = OpFunction %void None %type %start = OpLabel OpReturn OpFunctionEnd";
    spv2ir_bytes code;
    spv2ir_module module;
    spv2ir_diagnostics list;
    spv2ir_diagnostic first;
    spv2ir_shader shader = assemble(text, sizeof text - 1, &code);
    shader.target_env = SPV2IR_TARGET_ENV_VULKAN1_3;
    CHECK(spv2ir_translate(&shader, &module, &list) == SPV2IR_ERROR_REFUSED);
    OK(spv2ir_diagnostics_get(list, 0, &first, sizeof first));
    CHECK(strstr(first.vuid, "VUID-StandaloneSpirv-") &&
          is_error(list, SPV2IR_DIAGNOSTIC_INVALID, ""));
    OK(spv2ir_bytes_destroy(code));

    CHECK(spv2ir_assemble("\n  OpNope", 9, &code, &list) == SPV2IR_ERROR_REFUSED);
    OK(spv2ir_diagnostics_get(list, 0, &first, sizeof first));
    CHECK(first.line == 2 && first.column == 3 &&
          is_error(list, SPV2IR_DIAGNOSTIC_MALFORMED, "OpNope"));
}

static void a_profile_is_read_and_written(void) {
    const char json[] = "{\"arithmetic\": {\"division\": false}}";
    spv2ir_profile profile;
    spv2ir_diagnostics list;
    spv2ir_bytes written;
    const char *text;
    bool has;
    OK(spv2ir_profile_from_json(json, sizeof json - 1, &profile, NULL));
    CHECK(spv2ir_profile_has_op(gpu, SPV2IR_ENVIRONMENT_SHADER, SPV2IR_OP_UDIV, &has) == 0 && has);
    CHECK(spv2ir_profile_has_op(profile, SPV2IR_ENVIRONMENT_SHADER, SPV2IR_OP_UDIV, &has) == 0 &&
          !has);
    OK(spv2ir_profile_to_json(profile, &written));
    CHECK(spv2ir_bytes_get(written, &text, NULL) == SPV2IR_OK &&
          strstr(text, "\"division\": false"));
    OK(spv2ir_bytes_destroy(written));
    OK(spv2ir_profile_destroy(profile));
    CHECK(spv2ir_profile_from_json("{\"nope\": 1}", 11, &profile, &list) == SPV2IR_ERROR_REFUSED);
    CHECK(is_error(list, SPV2IR_DIAGNOSTIC_OPTIONS, "nope"));
}

static void a_pipeline_takes_its_layout_and_loses_an_unread_output(void) {
    const spv2ir_binding bindings[] = {{0, 0, 1, 0, 16, 0, 0}, {0, 1, 1, 64, 16, 0, 0}};
    spv2ir_layout layout;
    spv2ir_profile profile;
    spv2ir_diagnostics list;
    SPV2IR_INIT(layout);
    layout.bindings = bindings;
    layout.binding_count = 2;
    OK(spv2ir_profile_with_layout(gpu, &layout, &profile));
    spv2ir_module stages[] = {translate_file(QUAD), translate_file(GRADIENT)}, copies[2];
    for (size_t i = 0; i < 2; i++)
        OK(spv2ir_module_clone(stages[i], &copies[i]));
    OK(spv2ir_prepare_pipeline(stages, 2, profile, NULL, &list));
    CHECK(SPV2IR_IS_NULL(list) && ir_has(stages[0], "binding=1 offset=64 stride=16"));
    CHECK(!ir_has(stages[0], " sin ") && ir_has(copies[0], " sin "));
    OK(spv2ir_link_stages(copies, 2, NULL));
    CHECK(!ir_has(copies[0], " sin "));
    for (size_t i = 0; i < 2; i++)
        CHECK(spv2ir_module_destroy(stages[i]) == 0 && spv2ir_module_destroy(copies[i]) == 0);
    OK(spv2ir_profile_destroy(profile));
}

static void passes_run_and_libraries_link(void) {
    spv2ir_module library = parse("fn @six() -> i32 export=\"six\" { return 6 }");
    spv2ir_module module = parse("fn @six() -> i32 import=\"six\"\n"
                                 "fn @f() -> i32 export=\"f\" {\n"
                                 "  %a: i32 = call @six()\n  %b = imul %a, 7\n  return %b }");
    OK(spv2ir_link(module, &library, 1, NULL));
    OK(spv2ir_run_pass(module, "inline", NULL));
    CHECK(!ir_has(module, "call "));
    OK(spv2ir_optimize(module, NULL));
    CHECK(ir_has(module, "return i32 42"));
    OK(spv2ir_module_destroy(module));
    OK(spv2ir_module_destroy(library));
}

// Loads the address of a buffer from a table in global memory, which is at `*user_data`.
static int write_address(void *user_data, spv2ir_builder b, const spv2ir_descriptor *descriptor,
                         spv2ir_value *result) {
    spv2ir_value terms[2];
    spv2ir_value_info info;
    spv2ir_new_inst widen;
    CHECK(descriptor->set == 0 && descriptor->binding == 1 &&
          descriptor->stage == SPV2IR_STAGE_VERTEX);
    CHECK(descriptor->space == SPV2IR_SPACE_UNIFORM && !descriptor->is_non_uniform);
    SPV2IR_INIT(widen);
    widen.op = SPV2IR_OP_UCONVERT;
    widen.operands = &descriptor->index;
    widen.operand_count = 1;
    OK(spv2ir_build_type(b, SPV2IR_SCALAR_I64, 1, &widen.type));
    OK(spv2ir_build_inst(b, &widen, &terms[0]));
    OK(spv2ir_build_constant(b, SPV2IR_SCALAR_I64, *(const uint64_t *)user_data, &terms[1]));
    OK(spv2ir_build_op(b, SPV2IR_OP_IADD, terms, 2, &terms[0]));
    OK(spv2ir_builder_value_get(b, terms[0], &info, sizeof info));
    CHECK(info.kind == SPV2IR_VALUE_BITS && info.bit_size == 64);

    spv2ir_new_inst cast = widen, load = widen;
    const spv2ir_attr align = {8, SPV2IR_ATTR_KEY_ALIGN, 0};
    cast.op = SPV2IR_OP_INT_TO_PTR;
    cast.operands = load.operands = terms;
    OK(spv2ir_build_pointer_type(b, SPV2IR_SPACE_GLOBAL, &cast.type));
    OK(spv2ir_build_inst(b, &cast, &terms[0]));
    OK(spv2ir_build_constant(b, SPV2IR_SCALAR_I64, 24, &terms[1]));
    load.op = SPV2IR_OP_LOAD_AT;
    load.operand_count = 2;
    load.attrs = &align;
    load.attr_count = 1;
    return spv2ir_build_inst(b, &load, result);
}

static void a_callback_writes_a_descriptor(void) {
    uint64_t table = 4096;
    spv2ir_module module = translate_file(QUAD);
    spv2ir_prepare_options options;
    SPV2IR_INIT(options);
    options.descriptor_callback = write_address;
    options.user_data = &table;
    OK(spv2ir_prepare(module, gpu, &options, NULL));
    OK(spv2ir_module_verify(module, NULL));
    CHECK(ir_has(module, "i64 = load_at") && ir_has(module, "i64 24") &&
          !ir_has(module, "descriptor"));
    OK(spv2ir_module_destroy(module));
}

static void each_output_is_written(void) {
    spv2ir_module module = translate_file(GRADIENT);
    spv2ir_emit_options options;
    spv2ir_bytes code, assembly;
    const char *words, *text;
    size_t size;
    SPV2IR_INIT(options);
    CHECK(output_has(module, SPV2IR_FORMAT_JSON, NULL, "\"combined_image_sampler\""));
    CHECK(output_has(module, SPV2IR_FORMAT_DOT, NULL, "digraph"));
    CHECK(output_has(module, SPV2IR_FORMAT_HTML, NULL, "tex_sample"));
    options.spirv_version = 0x10400;
    options.flags = SPV2IR_EMIT_ADD_FEATURES;
    OK(spv2ir_emit(module, SPV2IR_FORMAT_SPIRV, &options, &code, NULL));
    OK(spv2ir_bytes_get(code, &words, &size));
    OK(spv2ir_disassemble(words, size, &assembly, NULL));
    OK(spv2ir_bytes_get(assembly, &text, &size));
    CHECK(size == strlen(text) && strstr(text, "1.4") && strstr(text, "OpImageSampleImplicitLod"));
    CHECK(spv2ir_bytes_destroy(code) == 0 && spv2ir_bytes_destroy(assembly) == 0);
    OK(spv2ir_module_destroy(module));

    module = parse("entry compute \"main\" @main workgroup_size=1x1x1\nfn @main() { return }");
    options.llvm_target = SPV2IR_LLVM_NVPTX;
    CHECK(output_has(module, SPV2IR_FORMAT_LLVM, &options, "nvptx64"));
    OK(spv2ir_module_destroy(module));
}

static void llvm_has_the_chosen_matrix_instructions(void) {
    spv2ir_module module = parse(
        "var @tile: workgroup [256 x f16]\n"
        "entry compute \"main\" @main workgroup_size=32x1x1\n"
        "fn @main() {\n"
        "  %p: ptr<workgroup f16> = index @tile, i32 0\n"
        "  %a: cmat<16 x 16 x f16 subgroup a> = cmat_load %p, i32 16 order=row_major\n"
        "  %b: cmat<16 x 16 x f16 subgroup b> = cmat_load %p, i32 16 order=row_major\n"
        "  %c: cmat<16 x 16 x f16 subgroup accumulator> = cmat_load %p, i32 16 order=row_major\n"
        "  %d: cmat<16 x 16 x f16 subgroup accumulator> = cmat_mul_add %a, %b, %c\n"
        "  cmat_store %p, %d, i32 16 order=row_major\n"
        "  return\n"
        "}\n");
    spv2ir_emit_options options;
    SPV2IR_INIT(options);
    options.llvm_target = SPV2IR_LLVM_NVPTX;
    CHECK(output_has(module, SPV2IR_FORMAT_LLVM, &options, "m16n8k16"));
    options.matrix_unit = SPV2IR_MATRIX_UNIT_SM_75;
    CHECK(output_has(module, SPV2IR_FORMAT_LLVM, &options, "m16n8k8"));
    options.matrix_unit = SPV2IR_MATRIX_UNIT_NONE;
    CHECK(!output_has(module, SPV2IR_FORMAT_LLVM, &options, "mma"));
    OK(spv2ir_module_destroy(module));
}

static void the_binary_form_loads_unless_it_is_damaged(void) {
    spv2ir_module module = parse(TOUR), loaded;
    spv2ir_bytes binary;
    spv2ir_diagnostics list;
    const char *data;
    size_t size;
    OK(spv2ir_emit(module, SPV2IR_FORMAT_BINARY, NULL, &binary, NULL));
    OK(spv2ir_bytes_get(binary, &data, &size));
    CHECK(spv2ir_module_from_binary(data, size - 1, 0, &loaded, &list) == SPV2IR_ERROR_REFUSED);
    CHECK(is_error(list, SPV2IR_DIAGNOSTIC_MALFORMED, "damaged"));
    OK(spv2ir_module_from_binary(data, size, 0, &loaded, NULL));
    CHECK(ir_has(loaded, "case 7, 9:"));
    CHECK(spv2ir_module_destroy(module) == 0 && spv2ir_module_destroy(loaded) == 0);
    OK(spv2ir_bytes_destroy(binary));
}

static void a_key_follows_all_that_it_is_made_of(void) {
    spv2ir_bytes code;
    spv2ir_profile minimal;
    spv2ir_key keys[7], again;
    spv2ir_shader shader = assemble_file(QUAD, &code), named = shader;
    const spv2ir_shader *pair[] = {&shader, &named}, *swapped[] = {&named, &shader};
    named.entry_point = "main";
    OK(spv2ir_profile_named("minimal", &minimal));
    OK(spv2ir_key_of_module(&shader, gpu, &keys[0]));
    OK(spv2ir_key_of_module(&named, gpu, &keys[1]));
    OK(spv2ir_key_of_module(&shader, minimal, &keys[2]));
    OK(spv2ir_key_of_pipeline(pair, 2, gpu, &keys[3]));
    OK(spv2ir_key_of_pipeline(swapped, 2, gpu, &keys[4]));
    OK(spv2ir_key_with(&keys[0], "a", 1, &keys[5]));
    OK(spv2ir_key_with(&keys[0], "b", 1, &keys[6]));
    for (size_t i = 0; i < COUNT(keys); i++)
        for (size_t j = 0; j < i; j++)
            CHECK(memcmp(&keys[i], &keys[j], sizeof again) != 0);
    OK(spv2ir_key_of_module(&shader, gpu, &again));
    OK(spv2ir_key_with(&again, "a", 1, &again));
    CHECK(memcmp(&again, &keys[5], sizeof again) == 0);
    OK(spv2ir_profile_destroy(minimal));
    OK(spv2ir_bytes_destroy(code));
}

// Valgrind sees any access past the exact sizes.
static void structs_of_older_and_newer_headers_work(void) {
    spv2ir_bytes code;
    spv2ir_module module;
    struct {
        spv2ir_shader known;
        uint64_t added;
    } newer = {assemble_file(QUAD, &code), 1};
    newer.known.struct_size = sizeof newer;
    CHECK(spv2ir_translate(&newer.known, &module, NULL) == SPV2IR_ERROR_ARGUMENT);
    newer.added = 0;
    OK(spv2ir_translate(&newer.known, &module, NULL));
    OK(spv2ir_module_destroy(module));

    size_t size = newer.known.struct_size = offsetof(spv2ir_shader, entry_point);
    void *older = malloc(size);
    CHECK(older != NULL);
    OK(spv2ir_translate(memcpy(older, &newer, size), &module, NULL));
    OK(spv2ir_module_get(module, older, size));
    CHECK(*(const size_t *)older == 1);
    free(older);

    struct {
        spv2ir_module_info known;
        uint64_t added;
    } info = {.added = 1};
    OK(spv2ir_module_get(module, &info.known, sizeof info));
    CHECK(info.known.entry_point_count == 1 && info.added == 0);
    OK(spv2ir_module_destroy(module));
    OK(spv2ir_bytes_destroy(code));
}

int main(void) {
    OK(spv2ir_profile_named("default", &gpu));
    vulkans_specialization_is_taken_as_it_is();
    specialization_takes_each_size_at_any_offset();
    options_choose_and_refuse();
    diagnostics_have_their_place_and_their_vuid();
    a_profile_is_read_and_written();
    a_pipeline_takes_its_layout_and_loses_an_unread_output();
    passes_run_and_libraries_link();
    a_callback_writes_a_descriptor();
    each_output_is_written();
    llvm_has_the_chosen_matrix_instructions();
    the_binary_form_loads_unless_it_is_damaged();
    a_key_follows_all_that_it_is_made_of();
    structs_of_older_and_newer_headers_work();
    OK(spv2ir_profile_destroy(gpu));
    return 0;
}

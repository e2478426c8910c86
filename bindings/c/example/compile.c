// The compile half of a Vulkan driver for an imaginary scalar GPU. It turns the stages of a
// pipeline into pseudo-assembly, with a virtual register for each value. It is also valid C++.
//
//     cc compile.c $(pkg-config --cflags --libs spv2ir) -o compile
//     ./compile shader.vert.spv shader.frag.spv

#include <inttypes.h>
#include <spv2ir.h>
#include <stdio.h>
#include <stdlib.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        spv2ir_status outcome = (call);                                                            \
        if (outcome != SPV2IR_OK)                                                                  \
            return outcome;                                                                        \
    } while (0)

enum { MAX_STAGES = 5 };

static const char GPU[] = "{\"arithmetic\": {\"division\": false},"
                          " \"robustness\": {\"spaces\": [\"uniform\", \"storage\"]}}";

// The driver keeps buffers in a table, with a row for each set and a column for each binding.
typedef struct {
    uint32_t columns;
    uint32_t descriptors_per_binding;
} table;

// Prints and frees the errors or the warnings of a call, and passes its status on.
static spv2ir_status report(spv2ir_status status, spv2ir_diagnostics diagnostics) {
    spv2ir_diagnostic it;
    for (size_t i = 0; spv2ir_diagnostics_get(diagnostics, i, &it, sizeof it) == SPV2IR_OK; i++)
        fprintf(stderr, "%s: %s\n", it.is_error ? "error" : "warning", it.message);
    spv2ir_diagnostics_destroy(diagnostics);
    return status;
}

// Reads a buffer's address and size from the table. Images stay `descriptor` ops.
static int read_table(void *user_data, spv2ir_builder b, const spv2ir_descriptor *descriptor,
                      spv2ir_value *result) {
    if (descriptor->type_kind != SPV2IR_TYPE_POINTER)
        return SPV2IR_OK;
    const table *buffers = (const table *)user_data;
    uint32_t cell = descriptor->set * buffers->columns + descriptor->binding;
    uint32_t first = cell * buffers->descriptors_per_binding;
    spv2ir_value terms[2], entry;
    terms[0] = descriptor->index;
    TRY(spv2ir_build_constant(b, SPV2IR_SCALAR_I32, first, &terms[1]));
    TRY(spv2ir_build_op(b, SPV2IR_OP_IADD, terms, 2, &entry));

    spv2ir_new_intrinsic read;
    SPV2IR_INIT(read);
    read.name = "table_entry";
    read.operands = &entry;
    read.operand_count = 1;
    read.properties = SPV2IR_PROPERTIES_PURE;
    TRY(spv2ir_build_type(b, SPV2IR_SCALAR_I32, 3, &read.type));
    return spv2ir_build_intrinsic(b, &read, result);
}

// A constant is an immediate. A value that a whole subgroup shares gets a scalar register.
static spv2ir_status print_operand(spv2ir_module module, spv2ir_value value) {
    if (SPV2IR_IS_NULL(value)) {
        printf(" spare");
        return SPV2IR_OK;
    }
    spv2ir_value_info info;
    TRY(spv2ir_value_get(module, value, &info, sizeof info));
    if (info.kind == SPV2IR_VALUE_RESULT || info.kind == SPV2IR_VALUE_PARAM) {
        bool is_uniform;
        TRY(spv2ir_value_is_uniform(module, value, &is_uniform));
        printf(" %c%" PRIu64, is_uniform ? 's' : 'v', value.id);
    } else if (info.kind == SPV2IR_VALUE_BITS) {
        uint64_t bits;
        for (size_t i = 0; spv2ir_constant_bits(module, value, i, &bits) == SPV2IR_OK; i++)
            printf("%s0x%" PRIx64, i == 0 ? " #" : ":", bits);
    } else if (info.kind == SPV2IR_VALUE_VARIABLE) {
        spv2ir_variable_info variable;
        TRY(spv2ir_variable_get(module, value, &variable, sizeof variable));
        printf(" [%" PRIu64 " %s]", value.id, variable.name);
    } else {
        printf(" %s", info.kind == SPV2IR_VALUE_UNDEF ? "any" : "constant");
    }
    return SPV2IR_OK;
}

static spv2ir_status print_inst(spv2ir_module module, spv2ir_inst inst) {
    spv2ir_inst_info info;
    TRY(spv2ir_inst_get(module, inst, &info, sizeof info));
    printf("  %s", info.op == SPV2IR_OP_INTRINSIC ? info.intrinsic : spv2ir_op_name(info.op));
    spv2ir_value value;
    for (size_t i = 0; i < info.result_count; i++) {
        TRY(spv2ir_inst_result(module, inst, i, &value));
        TRY(print_operand(module, value));
    }
    for (size_t i = 0; i < info.operand_count; i++) {
        TRY(spv2ir_inst_operand(module, inst, i, &value));
        TRY(print_operand(module, value));
    }
    // A real encoder calls spv2ir_inst_attr, and puts each attribute in its own bits.
    for (size_t i = 0; i < info.attr_count && info.op != SPV2IR_OP_INTRINSIC; i++) {
        const char *text;
        TRY(spv2ir_inst_attr_text(module, inst, i, &text));
        printf(" %s", text);
    }
    printf("\n");
    return SPV2IR_OK;
}

static spv2ir_status print_block(spv2ir_module module, const spv2ir_block_info *block) {
    for (size_t i = 0; i < block->inst_count; i++)
        TRY(print_inst(module, block->insts[i]));
    // No edge is critical, so the copies for a phi can end each block that leads to it.
    for (size_t i = 0; i < block->copy_count; i++) {
        printf("  move");
        TRY(print_operand(module, block->copies[i].to));
        TRY(print_operand(module, block->copies[i].from));
        printf("\n");
    }
    if (block->terminator == SPV2IR_TERMINATOR_END)
        return print_inst(module, block->source);
    for (size_t i = 0; i < block->case_count; i++) {
        printf("  jump_if_equal");
        TRY(print_operand(module, block->selector));
        printf(" #0x%" PRIx64 " b%zu\n", block->cases[i].value, block->cases[i].block);
    }
    printf("  jump b%zu\n", block->next);
    return SPV2IR_OK;
}

// Walks a prepared stage, in which every call has been inlined.
static spv2ir_status print_stage(spv2ir_module module) {
    spv2ir_entry_point_info entry;
    spv2ir_usage_info usage;
    size_t block_count;
    TRY(spv2ir_module_entry_point(module, 0, &entry, sizeof entry));
    TRY(spv2ir_usage_get(module, 0, &usage, sizeof usage));
    TRY(spv2ir_function_block_count(module, entry.function, &block_count));
    printf("%s: ; %" PRIu64 " bytes of scratch\n", spv2ir_stage_name(entry.stage),
           usage.scratch_size);
    for (size_t i = 0; i < block_count; i++) {
        spv2ir_block_info block;
        spv2ir_liveness_info live;
        TRY(spv2ir_function_block(module, entry.function, i, &block, sizeof block));
        TRY(spv2ir_function_liveness(module, entry.function, i, &live, sizeof live));
        printf("b%zu: ; %zu live\n", i, live.live_in_count);
        TRY(print_block(module, &block));
    }
    return SPV2IR_OK;
}

// Returns memory that the caller frees, or null.
static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
    if (data)
        *size = fread(data, 1, (size_t)length, file);
    fclose(file);
    return data;
}

static spv2ir_status translate_file(const char *path, spv2ir_module *module) {
    spv2ir_shader shader;
    SPV2IR_INIT(shader);
    void *code = read_file(path, &shader.code_size);
    if (!code) {
        perror(path);
        return SPV2IR_ERROR_REFUSED;
    }
    // A driver also gives the stage, the entry point and the VkSpecializationInfo.
    shader.code = code;
    spv2ir_diagnostics diagnostics;
    spv2ir_status status = spv2ir_translate(&shader, module, &diagnostics);
    free(code);
    return report(status, diagnostics);
}

static spv2ir_status compile(spv2ir_profile gpu, char **paths, size_t count,
                             spv2ir_module *stages) {
    for (size_t i = 0; i < count; i++)
        TRY(translate_file(paths[i], &stages[i]));
    table buffers = {16, 1024};
    spv2ir_prepare_options options;
    SPV2IR_INIT(options);
    options.descriptor_callback = read_table;
    options.user_data = &buffers;
    spv2ir_diagnostics diagnostics;
    spv2ir_status status =
        count == 1 ? spv2ir_prepare(stages[0], gpu, &options, &diagnostics)
                   : spv2ir_prepare_pipeline(stages, count, gpu, &options, &diagnostics);
    TRY(report(status, diagnostics));
    for (size_t i = 0; i < count; i++)
        TRY(print_stage(stages[i]));
    return SPV2IR_OK;
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 1 + MAX_STAGES) {
        fprintf(stderr, "usage: compile VERTEX.spv FRAGMENT.spv, or any stage alone\n");
        return 2;
    }
    spv2ir_profile gpu;
    spv2ir_module stages[MAX_STAGES] = {{0}};
    spv2ir_status status = spv2ir_profile_from_json(GPU, sizeof GPU - 1, &gpu, NULL);
    if (status == SPV2IR_OK)
        status = compile(gpu, argv + 1, (size_t)argc - 1, stages);
    if (status != SPV2IR_OK)
        fprintf(stderr, "compile: %s\n", spv2ir_status_text(status));
    // Destroying a null handle does no harm.
    for (size_t i = 0; i < MAX_STAGES; i++)
        spv2ir_module_destroy(stages[i]);
    spv2ir_profile_destroy(gpu);
    return status == SPV2IR_OK ? 0 : 1;
}

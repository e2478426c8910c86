// What the tests share. They run at the root of the repository.
#ifndef SUPPORT_H
#define SUPPORT_H

#include <spv2ir.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
        exit(1);
    }
}

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == SPV2IR_OK)
#define EQUAL(a, b) CHECK(strcmp((a), (b)) == 0)
#define COUNT(array) (sizeof(array) / sizeof *(array))

// The caller frees it.
static inline char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    check(file && fseek(file, 0, SEEK_END) == 0, "opening it", path, 0);
    *size = (size_t)ftell(file);
    char *data = malloc(*size + 1);
    CHECK(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, *size, file) == *size);
    fclose(file);
    return data;
}

static inline spv2ir_module parse(const char *text) {
    spv2ir_module module;
    spv2ir_diagnostics errors;
    spv2ir_diagnostic error;
    spv2ir_module_from_text(text, strlen(text), 0, &module, &errors);
    if (spv2ir_diagnostics_get(errors, 0, &error, sizeof error) == SPV2IR_OK)
        check(false, error.message, "IR text", (int)error.line);
    return module;
}

// A shader whose code `*code` owns.
static inline spv2ir_shader assemble(const char *text, size_t size, spv2ir_bytes *code) {
    spv2ir_shader shader;
    const char *words;
    SPV2IR_INIT(shader);
    OK(spv2ir_assemble(text, size, code, NULL));
    OK(spv2ir_bytes_get(*code, &words, &shader.code_size));
    shader.code = words;
    return shader;
}

static inline spv2ir_shader assemble_file(const char *path, spv2ir_bytes *code) {
    size_t size;
    char *text = read_file(path, &size);
    spv2ir_shader shader = assemble(text, size, code);
    free(text);
    return shader;
}

#define QUAD "examples/shaders/quad.spvasm"
#define GRADIENT "examples/shaders/gradient.spvasm"

static inline spv2ir_module translate_file(const char *path) {
    spv2ir_bytes code;
    spv2ir_module module;
    spv2ir_shader shader = assemble_file(path, &code);
    OK(spv2ir_translate(&shader, &module, NULL));
    OK(spv2ir_bytes_destroy(code));
    return module;
}

static inline bool output_has(spv2ir_module module, spv2ir_format format,
                              const spv2ir_emit_options *options, const char *wanted) {
    spv2ir_bytes bytes;
    const char *text;
    OK(spv2ir_emit(module, format, options, &bytes, NULL));
    OK(spv2ir_bytes_get(bytes, &text, NULL));
    bool has = strstr(text, wanted) != NULL;
    OK(spv2ir_bytes_destroy(bytes));
    return has;
}

static inline bool ir_has(spv2ir_module module, const char *wanted) {
    return output_has(module, SPV2IR_FORMAT_IR, NULL, wanted);
}

// Checks the first error of a list, and frees the list.
static inline bool is_error(spv2ir_diagnostics list, spv2ir_diagnostic_kind kind,
                            const char *words) {
    spv2ir_diagnostic first;
    OK(spv2ir_diagnostics_get(list, 0, &first, sizeof first));
    bool matches = first.is_error && first.kind == kind && strstr(first.message, words);
    if (!matches)
        fprintf(stderr, "the diagnostic has kind %d: %s\n", (int)first.kind, first.message);
    OK(spv2ir_diagnostics_destroy(list));
    return matches;
}

// A module with a little of everything.
static const char TOUR[] =
    "struct $Data block {\n  count: u32 offset=0\n  values: [f32 stride=4] offset=16\n}\n"
    "const &pair = [2 x u32] {i32 5, i32 6}\n"
    "var @data: storage $Data set=1 binding=2\n"
    "var @table: private [2 x u32] = &pair\n"
    "var @tile: workgroup [8 x f32]\n"
    "var @lane: input u32 builtin=local_invocation_index\n"
    "var @picture: resource image<d2 f32 sampled> set=0 binding=3\n"
    "entry compute \"main\" @main workgroup_size=8x2x1\n"
    "fn @twice(%x: i32) -> i32 { %y = imul %x, 2\n  return %y }\n"
    "fn @main() {\n"
    "  %id: i32 = load @lane\n"
    "  %first: ptr<storage u32> = member @data index=0\n"
    "  %count: i32 = load %first access=coherent\n"
    "  %image: image<d2 f32 sampled> = load @picture\n"
    "  %texel: f32x4 = tex_fetch %image, i32x2 (3, 4), lod: %count\n"
    "  %last: i32 = loop ^0 (%a: i32 = %id, %b: i32 = %count) {\n"
    "    switch %a {\n"
    "    case 7, 9:\n"
    "      exit ^0 %b\n"
    "    default:\n"
    "    }\n"
    "  } continuing {\n"
    "    repeat %b, %a\n"
    "  }\n"
    "  %place: i32 = call @twice(%last)\n"
    "  %cell: ptr<workgroup f32> = index @tile, %place\n"
    "  %red: f32 = extract %texel index=0\n"
    "  store %cell, %red\n"
    "  return\n"
    "}\n";

// The first instruction of the entry point's body that has this op.
static inline spv2ir_inst find(spv2ir_module module, spv2ir_op op, spv2ir_inst_info *info) {
    spv2ir_entry_point_info entry;
    spv2ir_function_info function;
    spv2ir_region_info body;
    OK(spv2ir_module_entry_point(module, 0, &entry, sizeof entry));
    OK(spv2ir_function_get(module, entry.function, &function, sizeof function));
    OK(spv2ir_region_get(module, function.body, &body, sizeof body));
    info->next = body.first;
    for (;;) {
        spv2ir_inst inst = info->next;
        OK(spv2ir_inst_get(module, inst, info, sizeof *info));
        if (info->op == op)
            return inst;
    }
}

#endif

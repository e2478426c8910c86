// Does through C what `rounds --prepare` of benches/translation does in Rust, for
// .ci/checks/c-cost.

#include "support.h"

__attribute__((noinline)) void one_round(const spv2ir_shader *shaders, int count,
                                         spv2ir_profile gpu) {
    for (int i = 0; i < count; i++) {
        spv2ir_module module;
        OK(spv2ir_translate(&shaders[i], &module, NULL));
        OK(spv2ir_prepare(module, gpu, NULL, NULL));
        OK(spv2ir_module_destroy(module));
    }
}

int main(int argc, char **argv) {
    spv2ir_profile gpu;
    spv2ir_shader *shaders = calloc((size_t)argc, sizeof *shaders);
    CHECK(shaders != NULL);
    for (int i = 0; i < argc - 1; i++) {
        SPV2IR_INIT(shaders[i]);
        shaders[i].code = read_file(argv[i + 1], &shaders[i].code_size);
    }
    OK(spv2ir_profile_named("default", &gpu));
    one_round(shaders, argc - 1, gpu);
    one_round(shaders, argc - 1, gpu);
    for (int i = 0; i < argc - 1; i++)
        free((void *)shaders[i].code);
    free(shaders);
    return spv2ir_profile_destroy(gpu);
}

// Times SPIRV-Tools' validator in process, freeing included.
// usage: time RUNS MODULE.spv...
// Prints a row for each module: `vulkan` if it is valid for Vulkan 1.3 with scalar block layout, or else
// `universal` if it is valid SPIR-V, or else `refused`; then the best nanoseconds under those rules,
// with the validator's friendly names on, as they are by default, and off.
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// The least nanoseconds that validation takes, or 0 if it refuses the module.
static long long best_time(spv_target_env env, spv_const_binary module, int runs, bool names) {
    spv_context context = spvContextCreate(env);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetFriendlyNames(options, names);
    long long best = 0;
    for (int run = 0; run < runs; run++) {
        long long start = nanoseconds();
        if (spvValidateWithOptions(context, options, module, NULL) != SPV_SUCCESS) break;
        long long time = nanoseconds() - start;
        if (best == 0 || time < best) best = time;
    }
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return best;
}

int main(int count, char **arguments) {
    for (int place = 2; place < count; place++) {
        FILE *file = fopen(arguments[place], "rb");
        long bytes = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
        uint32_t *words = bytes > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc(bytes) : NULL;
        if (!words || fread(words, bytes, 1, file) != 1) {
            perror(arguments[place]);
            return 1;
        }
        fclose(file);
        spv_const_binary_t module = {words, bytes / 4};
        int runs = atoi(arguments[1]);
        bool vulkan = best_time(SPV_ENV_VULKAN_1_3, &module, 1, false);
        spv_target_env env = vulkan ? SPV_ENV_VULKAN_1_3 : SPV_ENV_UNIVERSAL_1_6;
        long long named = best_time(env, &module, runs, true), bare = best_time(env, &module, runs, false);
        printf("%s\t%lld\t%lld\n", vulkan ? "vulkan" : bare ? "universal" : "refused", named, bare);
        free(words);
    }
}

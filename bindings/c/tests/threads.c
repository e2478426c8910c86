// Threads compile their own modules with one profile, read one module, and race to destroy another.

#include <pthread.h>

#include "support.h"

enum { THREADS = 4, ROUNDS = 20 };

static spv2ir_profile gpu;
static spv2ir_module shared, doomed;

static void *work(void *destroyed) {
    for (int round = 0; round < ROUNDS; round++) {
        spv2ir_module own;
        spv2ir_usage_info usage;
        OK(spv2ir_usage_get(shared, 0, &usage, sizeof usage));
        CHECK(usage.shared_size == 32);
        OK(spv2ir_module_clone(shared, &own));
        OK(spv2ir_prepare(own, gpu, NULL, NULL));
        CHECK(ir_has(own, "store_at"));
        OK(spv2ir_module_destroy(own));

        bool destroys = round >= ROUNDS / 2;
        spv2ir_status status =
            destroys ? spv2ir_module_destroy(doomed) : spv2ir_optimize(doomed, NULL);
        CHECK(status == SPV2IR_OK || status == SPV2IR_ERROR_BUSY || status == SPV2IR_ERROR_HANDLE);
        *(int *)destroyed += destroys && status == SPV2IR_OK;
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    int destroyed[THREADS] = {0}, total = 0;
    shared = parse(TOUR);
    doomed = parse(TOUR);
    OK(spv2ir_profile_named("default", &gpu));
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &destroyed[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        total += destroyed[i];
    }
    total += spv2ir_module_destroy(doomed) == SPV2IR_OK;
    CHECK(total == 1);
    OK(spv2ir_module_destroy(shared));
    OK(spv2ir_profile_destroy(gpu));
    return 0;
}

/* Runs one kernel that was written for the host target, whose symbol is -DKERNEL.
 *
 * Workgroups run in turn, and each invocation is a fiber. A subgroup op parks its fiber at a
 * numbered site. Once a whole subgroup is parked, the lanes at the lowest site go on together.
 * Sites are numbered in program order, callees first, and a loop that holds one also has one on
 * its back edge, so these are exactly the lanes that structured control flow keeps together. */
#define _GNU_SOURCE
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

/* This file is compiled for every job, and its time goes to switching fibers. */
#pragma clang optimize off

enum { LOCAL_ID, WORKGROUP_ID, WORKGROUP_SIZE, WORKGROUPS, LANE };
enum { GUARD = 1 << 16, MAX_PRINTED = 64 << 20 };

/* Places to wait, beside the sites of the code, which start at 1. */
#define START 0u
#define BARRIER 0xfffffffeu
#define END 0xffffffffu

struct fiber {
    ucontext_t context;
    uint32_t site, value, source, shuffled;
    uint64_t ballot;
};

void KERNEL(void *arguments);

uint32_t spv2ir_ids[5][3];

static ucontext_t scheduler;
static struct fiber *fibers, *current;
static void *arguments;
static char *shared, *stacks;
static uint64_t shared_size, stack_size;
static uint32_t invocations, lanes;

static void park(uint32_t site, uint32_t value, uint32_t source) {
    current->site = site;
    current->value = value;
    current->source = source;
    swapcontext(&current->context, &scheduler);
}

uint64_t spv2ir_ballot(uint32_t site, uint32_t holds) {
    park(site, holds, 0);
    return current->ballot;
}

uint32_t spv2ir_shuffle(uint32_t site, uint32_t value, uint32_t source) {
    park(site, value, source);
    return current->shuffled;
}

void spv2ir_barrier(void) { park(BARRIER, 0, 0); }

void *spv2ir_shared(void) { return shared; }

/* 0 for workgroup memory, 1 for function memory, and 2 for the rest. */
uint32_t spv2ir_space(char *pointer) {
    if ((uintptr_t)pointer - (uintptr_t)shared < shared_size) return 0;
    return (uintptr_t)pointer - (uintptr_t)stacks < stack_size * invocations ? 1 : 2;
}

uint64_t spv2ir_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void spv2ir_printf(const char *format, ...) {
    static int64_t printed;
    va_list values;
    va_start(values, format);
    printed += vprintf(format, values);
    va_end(values);
    if (printed > MAX_PRINTED) {
        fprintf(stderr, "it printed over %d MiB\n", MAX_PRINTED >> 20);
        exit(1);
    }
}

static void invoke(void) {
    KERNEL(arguments);
    park(END, 0, 0);
}

static void resume(uint32_t index) {
    const uint32_t *size = spv2ir_ids[WORKGROUP_SIZE];
    spv2ir_ids[LOCAL_ID][0] = index % size[0];
    spv2ir_ids[LOCAL_ID][1] = index / size[0] % size[1];
    spv2ir_ids[LOCAL_ID][2] = index / size[0] / size[1];
    spv2ir_ids[LANE][0] = index % lanes;
    current = &fibers[index];
    swapcontext(&scheduler, &current->context);
}

/* Runs a subgroup's earliest lanes to their next stop. Returns where they were. */
static uint32_t step(uint32_t first) {
    struct fiber *subgroup = &fibers[first];
    uint32_t count = invocations - first < lanes ? invocations - first : lanes, site = END;
    uint64_t active = 0, ballot = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        if (subgroup[lane].site < site) site = subgroup[lane].site;
    if (site >= BARRIER) return site;
    for (uint32_t lane = 0; lane < count; lane++) {
        active |= (uint64_t)(subgroup[lane].site == site) << lane;
        ballot |= (uint64_t)(subgroup[lane].value != 0) << lane;
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t source = subgroup[lane].source;
        subgroup[lane].ballot = ballot & active;
        subgroup[lane].shuffled = source < count && active >> source & 1 ? subgroup[source].value : 0;
    }
    for (uint32_t lane = 0; lane < count; lane++)
        if (active >> lane & 1) resume(first + lane);
    return site;
}

static void run_workgroup(void) {
    for (uint32_t index = 0; index < invocations; index++) {
        ucontext_t *context = &fibers[index].context;
        getcontext(context);
        context->uc_stack.ss_sp = stacks + stack_size * index + GUARD;
        context->uc_stack.ss_size = stack_size - GUARD;
        makecontext(context, invoke, 0);
        fibers[index].site = START;
    }
    for (uint32_t earliest = START; earliest != END;) {
        earliest = END;
        for (uint32_t first = 0; first < invocations; first += lanes) {
            uint32_t site = step(first);
            if (site < earliest) earliest = site;
        }
        for (uint32_t index = 0; earliest == BARRIER && index < invocations; index++)
            if (fibers[index].site == BARRIER) resume(index);
    }
}

static char *map(uint64_t address, uint64_t size, int flags, int file) {
    char *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE, flags, file, 0);
    if (memory == MAP_FAILED || (address && (uint64_t)memory != address)) {
        fprintf(stderr, "cannot map %llu bytes\n", (unsigned long long)size);
        exit(1);
    }
    return memory;
}

/* The arguments are a file that is the device's memory, and then the numbers that are read here. */
int main(int count, char **words) {
    if (count != 15) return 2;
    int file = open(words[1], O_RDWR), anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    words += 2;
#define NEXT strtoull(*words++, NULL, 10)
    uint64_t address = NEXT, size = NEXT;
    map(address, size, MAP_SHARED, file);
    arguments = (void *)NEXT;
    uint32_t *groups = spv2ir_ids[WORKGROUPS], *id = spv2ir_ids[WORKGROUP_ID];
    invocations = 1;
    for (int axis = 0; axis < 3; axis++) groups[axis] = NEXT;
    for (int axis = 0; axis < 3; axis++) invocations *= spv2ir_ids[WORKGROUP_SIZE][axis] = NEXT;
    lanes = NEXT;
    shared_size = NEXT;
    stack_size = (NEXT / GUARD + 2) * GUARD;
    alarm(NEXT);
    shared = map(0, shared_size + 1, anonymous, -1);
    fibers = (struct fiber *)map(0, sizeof *fibers * invocations, anonymous, -1);
    stacks = map(0, stack_size * invocations, anonymous, -1);
    for (uint32_t index = 0; index < invocations; index++)
        mprotect(stacks + stack_size * index, GUARD, PROT_NONE);
    for (id[2] = 0; id[2] < groups[2]; id[2]++)
        for (id[1] = 0; id[1] < groups[1]; id[1]++)
            for (id[0] = 0; id[0] < groups[0]; id[0]++) run_workgroup();
    return 0;
}

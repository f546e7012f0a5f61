/* Tests stack walks on this program's own stack, whose return addresses it knows. */
#include "runtime.h"

#include "libssrt/stack/walk.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { LEVELS = 30, PAGE = 64 << 10 /* the largest size */ };

static uintptr_t returns[LEVELS + 1];
static struct ssrt_stack taken;

FRAME static void nest(unsigned level, unsigned depth) {
    if (level <= LEVELS)
        returns[level] = CALLER();
    if (level)
        nest(level - 1, depth);
    else
        taken = ssrt_stack_of_caller(&recorder, CALLER(), depth);
    STAY();
}

static void test_frames_are_the_return_addresses(void **state) {
    (void)state;
    nest(LEVELS, 1000);
    assert_int_equal(taken.end, FORMAT_STACK_WHOLE);
    uint32_t stack = taken.id;
    for (unsigned level = 0; level <= LEVELS; level++, stack = caller_of(stack))
        assert_int_equal(address_of(stack), returns[level] - 1);
    assert_int_equal(stack, caller_of(stack_here().id));
}

static void test_depth_is_kept(void **state) {
    (void)state;
    for (unsigned depth = 1; depth < 6; depth++) {
        nest(LEVELS, depth);
        assert_int_equal(taken.end, FORMAT_STACK_WHOLE);
        assert_int_equal(depth_of(taken.id), depth);
        assert_int_equal(address_of(taken.id), returns[0] - 1);
    }
    nest(2 * WALK_FRAMES_MAX, ~0u);
    assert_int_equal(taken.end, FORMAT_STACK_TOO_DEEP);
    assert_int_equal(depth_of(taken.id), WALK_FRAMES_MAX);
    assert_int_equal(address_of(taken.id), returns[0] - 1);
}

static void test_warm_walk_stays_out_of_the_kernel(void **state) {
    (void)state;
    struct recorded before;
    for (volatile int round = 0; round < 3; round++) {
        before = recorded;
        nest(LEVELS, 1000);
    }
    assert_memory_equal(&before, &recorded, sizeof before);
}

/* Makes frames whose sizes vary but have a constant sum. Different stacks then start at the same
 * address, and overlie the return addresses that earlier stacks left behind. */
FRAME static void shuffle(unsigned level, unsigned room, unsigned *seed) {
    unsigned own = level ? (unsigned)rand_r(seed) % (room + 1) : room;
    char padding[1 + 64 * own];
    __asm__ volatile("" : : "r"(padding) : "memory");
    returns[level] = CALLER();
    if (!level) {
        taken = ssrt_stack_of_caller(&recorder, CALLER(), 1000);
    } else if (rand_r(seed) % 8) {
        shuffle(level - 1, room - own, seed);
        __asm__ volatile("nop");
    } else {
        shuffle(level - 1, room - own, seed);
    }
    STAY();
}

static void test_a_stack_is_not_taken_for_its_lookalike(void **state) {
    (void)state;
    enum { DEPTH = 3 };
    unsigned seed = 3;
    for (int round = 0; round < 20000; round++) {
        shuffle(DEPTH, 2, &seed);
        uint32_t stack = taken.id;
        for (unsigned level = 0; level <= DEPTH; level++, stack = caller_of(stack))
            assert_int_equal(address_of(stack), returns[level] - 1);
    }
}

FRAME static void wander(unsigned level, unsigned *seed) {
    if (!level) {
        taken = stack_here();
    } else if (rand_r(seed) & 64) {
        wander(level - 1, seed);
        __asm__ volatile("nop");
    } else {
        wander(level - 1, seed);
    }
    STAY();
}

static void test_random_recursion_is_bounded(void **state) {
    (void)state;
    enum { WALKS = 1000, DEPTH = 2000 };
    unsigned seed = 1, before = recorded.frames, cut = 0;
    for (int i = 0; i < WALKS; i++) {
        wander(DEPTH, &seed);
        assert_true((taken.end == FORMAT_STACK_WHOLE) == (depth_of(taken.id) > DEPTH));
        cut += taken.end == FORMAT_STACK_TOO_DEEP;
    }
    assert_in_range(cut, WALKS / 2, WALKS - 50);
    assert_in_range(recorded.frames - before, DEPTH, WALKS * DEPTH / 10);
}

#ifdef __x86_64__
static uint32_t stepper_caller;
static unsigned steps, wrong_steps;

static void on_step(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    struct ssrt_stack stack = ssrt_stack_of_context(&recorder, context);
    uint32_t outer = stack.id;
    while (outer && outer != stepper_caller)
        outer = caller_of(outer);
    /* A walk from inside the handler must reach the same frames. */
    uint32_t through = stack_here().id;
    steps++;
    if (stack.end != FORMAT_STACK_WHOLE || !outer || caller_of(through) != stack.id) {
        wrong_steps++;
        print_error("wrong at %s %#lx\n", path_of(stack.id), address_of(stack.id));
    }
}

FRAME static void flip_trap_flag(void) {
    __asm__ volatile("pushf; .cfi_adjust_cfa_offset 8; xorl $0x100, (%rsp);"
                     "popf; .cfi_adjust_cfa_offset -8");
}

FRAME static void use(volatile char *memory) {
    *memory = 0;
}

FRAME static void realigned(size_t size) {
    _Alignas(64) char aligned[64];
    char varying[size];
    use(aligned);
    use(varying);
}

/* The variable array makes this frame depend on the frame pointer that its callees restore. */
FRAME static void step_through_everything(size_t size) {
    char varying[size];
    use(varying);
    stepper_caller = caller_of(stack_here().id);
    struct timespec now;
    flip_trap_flag();
    realigned(size);
    clock_gettime(CLOCK_MONOTONIC, &now);
    dlclose(dlopen(PLUGIN_first, RTLD_LAZY));
    flip_trap_flag();
    use(varying);
}

/* Single-steps through prologues, epilogues, PLTs, lazy binding, the vDSO, the loader, .init and
 * .fini, and walks the stack at every instruction. */
static void test_every_instruction_unwinds(void **state) {
    (void)state;
    static volatile size_t size = 100;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    step_through_everything(size);
    assert_true(steps > 1000);
    assert_int_equal(wrong_steps, 0);
}
#endif

static void test_any_stack_contents_are_safe(void **state) {
    (void)state;
    enum { WORDS = 512 };
    uintptr_t code = (uintptr_t)qsort;
    unsigned seed = 2, broken = 0;
    for (int round = 0; round < 2000; round++) {
        char *area = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        uintptr_t *stack = (uintptr_t *)(area + PAGE) + round % 2 * (PAGE / 8 - WORDS);
        assert_int_equal(mprotect(area + PAGE, PAGE, PROT_READ | PROT_WRITE), 0);
        for (size_t i = 0; i < WORDS; i++) {
            uintptr_t any = (uintptr_t)rand_r(&seed);
            const uintptr_t kinds[] = {code + any % 3000, code + any % 3000, any << 33, any % 9,
                                       (uintptr_t)(stack - WORDS) +
                                           any % sizeof(uintptr_t[3 * WORDS])};
            stack[i] = kinds[rand_r(&seed) % 5];
        }
        ucontext_t context = {0};
        for (unsigned i = 0; i < ARCH_REGISTERS; i++)
            *(uintptr_t *)arch_register_in_context((uintptr_t)&context, i) = stack[i];
        *(uintptr_t *)arch_pc_in_context((uintptr_t)&context) = stack[ARCH_REGISTERS];
        *(uintptr_t **)arch_register_in_context((uintptr_t)&context, ARCH_SP) =
            stack + rand_r(&seed) % (int)WORDS;
        broken += ssrt_stack_of_context(&recorder, &context).end == FORMAT_STACK_BROKEN;
        munmap(area, 3 * PAGE);
    }
    assert_in_range(broken, 1980, 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_frames_are_the_return_addresses),
        cmocka_unit_test(test_depth_is_kept),
        cmocka_unit_test(test_warm_walk_stays_out_of_the_kernel),
        cmocka_unit_test(test_a_stack_is_not_taken_for_its_lookalike),
#ifdef __x86_64__
        cmocka_unit_test(test_every_instruction_unwinds),
#endif
        cmocka_unit_test(test_any_stack_contents_are_safe),
        cmocka_unit_test(test_random_recursion_is_bounded),
    };
    return cmocka_run_group_tests(tests, runtime_start, NULL);
}

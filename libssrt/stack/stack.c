#include "libssrt/sdk/stack.h"

#include "libssrt/base/thread.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/stack/rules.h"
#include "libssrt/stack/tree.h"

#include <errno.h>
#include <limits.h>

enum { SHORTCUT_BITS = 6 };

/* What a walk from a measured call came to, for as long as its trail holds. */
struct shortcut {
    uintptr_t return_address; /* 0 if there is none */
    uint64_t unloads;
    uint32_t thread, depth;
    struct ssrt_stack stack;
    struct trail trail;
};

/* Only the pages that a thread's deepest stack reaches are ever touched. */
struct ssrt_stacks {
    uint32_t thread; /* whose `home` it is */
    struct walk_home home;
    unsigned turn;
    struct tree tree;
    uint64_t frames[WALK_FRAMES_MAX];
    struct shortcut shortcuts[1 << SHORTCUT_BITS];
};

struct lookup {
    uintptr_t address;
    struct place place;
    bool in_object;
};

static bool can_unwind;

void ssrt_stacks_prepare(void) {
    static bool tried;
    if (tried)
        return;
    tried = true;
    int saved_errno = errno;
    walk_start();
    __atomic_store_n(&can_unwind, rules_start(), __ATOMIC_RELEASE);
    errno = saved_errno;
}

/* NULL if there is no memory. */
SSRT_INLINE struct ssrt_stacks *stacks_of(struct ssrt_recorder *recorder) {
    if (!SSRT_LIKELY(recorder->stacks))
        recorder->stacks = ssrt_map(sizeof *recorder->stacks);
    struct ssrt_stacks *stacks = recorder->stacks;
    if (stacks && !SSRT_LIKELY(stacks->thread == recorder->thread)) {
        stacks->thread = recorder->thread;
        stacks->home = (struct walk_home){0};
    }
    return stacks;
}

static void discover(void *argument) {
    struct lookup *lookup = argument;
    ssrt_lock();
    lookup->in_object = objects_find(lookup->address, &lookup->place);
    ssrt_unlock();
}

static struct lookup look_up(uintptr_t address, bool wary) {
    struct lookup lookup = {.address = address};
    lookup.in_object = objects_place(address, wary, &lookup.place);
    if (!lookup.in_object)
        thread_run_on_work_stack(discover, &lookup);
    return lookup;
}

static uint32_t one_frame(struct ssrt_recorder *recorder, struct place place) {
    struct ssrt_stacks *stacks = stacks_of(recorder);
    return stacks ? tree_intern(&stacks->tree, recorder, &place.frame, 1, FORMAT_STACK_WHOLE).id
                  : 0;
}

uint32_t ssrt_stack_of_pc(struct ssrt_recorder *recorder, uintptr_t pc) {
    return one_frame(recorder, look_up(pc, true).place);
}

void ssrt_site_fill(struct ssrt_recorder *recorder, struct ssrt_site *site,
                    uintptr_t return_address) {
    struct lookup lookup = look_up(return_address - 1, false);
    site->return_address = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    site->stack = one_frame(recorder, lookup.place);
    /* Nothing would tell us when generated code, or an object about to go, has a successor. */
    bool lasting = lookup.in_object && objects_settled(lookup.place.ticket);
    site->return_address = lasting ? return_address : 0;
}

/* Gives stack 0 if no frame was found. */
SSRT_INLINE struct ssrt_stack walk_and_intern(struct ssrt_recorder *recorder, struct walk *walk) {
    struct ssrt_stacks *stacks = stacks_of(recorder);
    if (!SSRT_LIKELY(stacks && __atomic_load_n(&can_unwind, __ATOMIC_ACQUIRE)))
        return (struct ssrt_stack){0, FORMAT_STACK_BROKEN};
    walk->home = &stacks->home;
    walk->frames = stacks->frames;
    enum format_stack_end end = walk_stack(walk);
    return tree_intern(&stacks->tree, recorder, stacks->frames, walk->count, end);
}

struct ssrt_stack ssrt_stack_of_context(struct ssrt_recorder *recorder, const ucontext_t *context) {
    uintptr_t address = (uintptr_t)context;
    struct walk walk = {
        .registers = {arch_context_pc(context), arch_context_sp(context),
                      *(const uintptr_t *)arch_register_in_context(address, ARCH_FP),
                      *(const uintptr_t *)arch_register_in_context(address, ARCH_BASE)},
        .context = address,
        .depth = UINT_MAX,
    };
    struct ssrt_stack stack = walk_and_intern(recorder, &walk);
    if (!stack.id)
        stack =
            (struct ssrt_stack){ssrt_stack_of_pc(recorder, walk.registers.pc), FORMAT_STACK_BROKEN};
    return stack;
}

SSRT_INLINE bool leads_on(const struct shortcut *shortcut, const struct ssrt_recorder *recorder,
                          const struct walk *walk, uint64_t unloads) {
    return shortcut->return_address == walk->first && shortcut->unloads == unloads &&
           shortcut->thread == recorder->thread && shortcut->depth == walk->depth &&
           trail_holds(&shortcut->trail, walk->registers);
}

/* Each place has two slots, since a wrapper such as xmalloc has many callers at one depth. */
SSRT_INLINE struct ssrt_stack recall_or_walk(struct ssrt_recorder *recorder,
                                             struct ssrt_stacks *stacks, struct walk *walk) {
    size_t slot = ssrt_table_hash(walk->first, walk->registers.sp) % (1 << SHORTCUT_BITS);
    uint64_t unloads = loadmap_unloads();
    for (size_t way = 0; way < 2; way++)
        if (leads_on(&stacks->shortcuts[slot ^ way], recorder, walk, unloads))
            return stacks->shortcuts[slot ^ way].stack;

    if (stacks->shortcuts[slot].return_address)
        slot ^= !stacks->shortcuts[slot ^ 1].return_address || stacks->turn++ & 1;
    struct shortcut *shortcut = &stacks->shortcuts[slot];
    shortcut->return_address = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    walk->trail = &shortcut->trail;
    shortcut->stack = walk_and_intern(recorder, walk);
    shortcut->unloads = unloads;
    shortcut->thread = recorder->thread;
    shortcut->depth = walk->depth;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (shortcut->stack.id && shortcut->trail.count != TRAIL_SPOILT)
        shortcut->return_address = walk->first;
    return shortcut->stack;
}

struct ssrt_stack ssrt_stack_of_caller(struct ssrt_recorder *recorder, uintptr_t return_address,
                                       unsigned depth) {
    struct ssrt_stacks *stacks = depth > 1 ? stacks_of(recorder) : NULL;
    if (stacks) {
        struct walk walk = {
            .registers = arch_registers_here(), .first = return_address, .depth = depth};
        struct ssrt_stack stack = recall_or_walk(recorder, stacks, &walk);
        if (SSRT_LIKELY(stack.id))
            return stack;
    }
    return (struct ssrt_stack){one_frame(recorder, look_up(return_address - 1, false).place),
                               depth > 1 ? FORMAT_STACK_BROKEN : FORMAT_STACK_WHOLE};
}

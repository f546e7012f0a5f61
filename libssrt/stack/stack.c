/* Implements sdk/stack.h: it walks a stack or finds it in a cache, and interns its frames. */
#include "libssrt/sdk/stack.h"

#include "libssrt/base/thread.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/stack/python/frames.h"
#include "libssrt/stack/rules.h"
#include "libssrt/stack/tree.h"

#include <errno.h>
#include <limits.h>

enum { CACHED_WALK_BITS = 6 };

/* The result of a walk from a measured call. It stays valid while its fingerprint matches the
 * stack. */
struct cached_walk {
    uintptr_t return_address; /* 0 in an unused entry */
    uint64_t unloads, root;
    uint32_t thread, depth;
    struct ssrt_stack stack;
    struct fingerprint fingerprint;
};

/* A recorder's state for stacks. It is large, but only the pages that the deepest stack needs are
 * ever touched. */
struct ssrt_stacks {
    uint32_t thread; /* the thread that `bounds` describes */
    struct stack_bounds bounds;
    unsigned turn;
    struct tree tree;
    uint64_t frames[2 * WALK_FRAMES_MAX];
    struct cached_walk cached_walks[1 << CACHED_WALK_BITS];
    struct python_frames python;
};

struct lookup {
    uintptr_t address;
    struct location location;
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

/* A sample may get there first, while ssrt_stack_note_thread() is here. */
static void add_stacks(struct ssrt_recorder *recorder) {
    struct ssrt_stacks *none = NULL, *added = ssrt_map(sizeof *added);
    if (added && !__atomic_compare_exchange_n(&recorder->stacks, &none, added, false,
                                              __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        ssrt_unmap(added, sizeof *added);
}

/* Returns the recorder's state, creating it on first use, or NULL if there is no memory. */
SSRT_INLINE struct ssrt_stacks *stacks_of(struct ssrt_recorder *recorder) {
    if (!SSRT_LIKELY(recorder->stacks))
        add_stacks(recorder);
    struct ssrt_stacks *stacks = recorder->stacks;
    if (stacks && !SSRT_LIKELY(stacks->thread == recorder->thread)) {
        stacks->thread = recorder->thread;
        stacks->bounds = (struct stack_bounds){0};
        if (interpreter_is_known())
            stacks->python.thread = 0;
    }
    return stacks;
}

static void discover(void *argument) {
    struct lookup *lookup = argument;
    ssrt_lock();
    lookup->in_object = objects_find(lookup->address, &lookup->location);
    ssrt_unlock();
}

static struct lookup look_up(uintptr_t address, bool verify) {
    struct lookup lookup = {.address = address};
    lookup.in_object = objects_locate(address, verify, &lookup.location);
    if (!lookup.in_object)
        thread_run_on_work_stack(discover, &lookup);
    return lookup;
}

uint32_t ssrt_stack_object_at(uint64_t *address) {
    uint64_t frame = look_up(*address, false).location.frame;
    *address = frame & FRAME_ADDRESS_MASK;
    return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

/* Returns the word of the root of the recorder's thread, for a stack of at most `depth` frames. */
SSRT_INLINE uint64_t root_now(const struct ssrt_recorder *recorder, unsigned depth) {
    if (SSRT_LIKELY(!recorder->stack_root || !recorder->stack_root->word) || depth < UINT_MAX)
        return 0;
    struct ssrt_stack_root root = *recorder->stack_root;
    if (root.word >> SSRT_ROOT_ACTIVITY_SHIFT == FORMAT_ACTIVITY_WAIT && root.open &&
        __atomic_load_n(root.open, __ATOMIC_RELAXED) != (root.word & SSRT_ROOT_STACK_MASK))
        return ssrt_stack_root_with(root, FORMAT_ACTIVITY_IDLE).word;
    return root.word;
}

static uint32_t one_frame(struct ssrt_recorder *recorder, struct location location) {
    struct ssrt_stacks *stacks = stacks_of(recorder);
    return stacks ? tree_intern(&stacks->tree, recorder, &location.frame, 1, FORMAT_STACK_WHOLE).id
                  : 0;
}

/* A sample in a function that the runtime called for itself is charged to the runtime. */
static bool is_in_own_call(void) {
    const struct thread *thread = thread_self();
    return thread && thread->is_in_own_call;
}

uint32_t ssrt_stack_of_pc(struct ssrt_recorder *recorder, uintptr_t pc) {
    if (is_in_own_call())
        pc = (uintptr_t)is_in_own_call;
    struct location location = look_up(pc, true).location;
    struct ssrt_stacks *stacks = stacks_of(recorder);
    if (!stacks)
        return 0;
    bool has_python = interpreter_is_known();
    if (has_python)
        python_below(&stacks->python, recorder, location.frame);
    return tree_intern_below(&stacks->tree, recorder,
                             has_python ? stacks->python.frames : &location.frame,
                             has_python ? stacks->python.count : 1, FORMAT_STACK_WHOLE,
                             root_now(recorder, UINT_MAX) & ~SSRT_ROOT_STACK_MASK)
        .id;
}

void ssrt_stack_note_thread(struct ssrt_recorder *recorder) {
    struct ssrt_stacks *stacks = interpreter_is_known() ? stacks_of(recorder) : NULL;
    if (stacks)
        python_note_thread(&stacks->python);
}

/* Returns the Python lines behind a call that a binding made, or 0 if there are none. */
static uint32_t python_caller(struct ssrt_recorder *recorder, unsigned depth) {
    struct ssrt_stacks *stacks = stacks_of(recorder);
    if (!stacks)
        return 0;
    python_site(&stacks->python, recorder, depth);
    return tree_intern(&stacks->tree, recorder, stacks->python.frames, stacks->python.count,
                       FORMAT_STACK_WHOLE)
        .id;
}

static bool is_in_binding(uintptr_t return_address) {
    return interpreter_is_known() &&
           interpreter_is_binding(look_up(return_address - 1, false).location.frame);
}

void ssrt_site_fill_native(struct ssrt_recorder *recorder, struct ssrt_site *site,
                           uintptr_t return_address) {
    struct lookup lookup = look_up(return_address - 1, false);
    site->return_address = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    site->stack = one_frame(recorder, lookup.location);
    /* Do not cache a site in generated code, or in an object that is being unloaded. Nothing would
     * report that other code had taken its place. */
    bool cacheable = lookup.in_object && objects_stay_loaded(lookup.location.load_id);
    site->return_address = cacheable ? return_address : 0;
}

void ssrt_site_fill(struct ssrt_recorder *recorder, struct ssrt_site *site,
                    uintptr_t return_address) {
    bool in_binding = ssrt_site_is_python(site, return_address) || is_in_binding(return_address);
    uint32_t line = in_binding ? python_caller(recorder, 1) : 0;
    if (line) {
        site->return_address = ~return_address;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        site->stack = line;
        return;
    }
    ssrt_site_fill_native(recorder, site, return_address);
    if (in_binding) /* the next call may have a line */
        site->return_address = 0;
}

/* Returns stack 0 if no frame was found. */
SSRT_INLINE struct ssrt_stack walk_and_intern(struct ssrt_recorder *recorder, struct walk *walk) {
    struct ssrt_stacks *stacks = stacks_of(recorder);
    if (!SSRT_LIKELY(stacks && __atomic_load_n(&can_unwind, __ATOMIC_ACQUIRE)))
        return (struct ssrt_stack){0, FORMAT_STACK_BROKEN};
    walk->bounds = &stacks->bounds;
    walk->frames = stacks->frames;
    unsigned depth = walk->depth;
    walk->depth = interpreter_is_known() ? UINT_MAX : depth;
    enum format_stack_end end = walk_stack(walk);
    walk->depth = depth;
    if (interpreter_is_known()) /* the walk may just have discovered it */
        end = python_merge(&stacks->python, recorder, walk, end);
    return tree_intern_below(&stacks->tree, recorder, walk->frames, walk->count, end,
                             root_now(recorder, depth));
}

struct ssrt_stack ssrt_stack_of_context(struct ssrt_recorder *recorder, const ucontext_t *context) {
    uintptr_t address = (uintptr_t)context;
    struct walk walk = {
        .registers = {arch_context_pc(context), arch_context_sp(context),
                      *(const uintptr_t *)arch_register_in_context(address, ARCH_FP),
                      *(const uintptr_t *)arch_register_in_context(address, ARCH_BASE)},
        .context = address,
        .first = is_in_own_call() ? WALK_FROM_RUNTIME : 0,
        .depth = UINT_MAX,
    };
    struct ssrt_stack stack = walk_and_intern(recorder, &walk);
    if (!stack.id)
        stack =
            (struct ssrt_stack){ssrt_stack_of_pc(recorder, walk.registers.pc), FORMAT_STACK_BROKEN};
    return stack;
}

SSRT_INLINE bool is_cache_hit(const struct cached_walk *cached,
                              const struct ssrt_recorder *recorder, const struct walk *walk,
                              uint64_t unloads) {
    return cached->return_address == walk->first && cached->unloads == unloads &&
           cached->thread == recorder->thread && cached->depth == walk->depth &&
           cached->root == root_now(recorder, walk->depth) &&
           fingerprint_matches(&cached->fingerprint, walk->registers);
}

/* Returns a cached stack if its fingerprint matches, and otherwise walks. Each call site and stack
 * pointer has two slots, because a wrapper such as xmalloc has many callers at the same depth. */
SSRT_INLINE struct ssrt_stack look_up_or_walk(struct ssrt_recorder *recorder,
                                              struct ssrt_stacks *stacks, struct walk *walk) {
    size_t slot = ssrt_table_hash(walk->first, walk->registers.sp) % (1 << CACHED_WALK_BITS);
    uint64_t unloads = loadmap_unloads();
    for (size_t way = 0; way < 2; way++)
        if (is_cache_hit(&stacks->cached_walks[slot ^ way], recorder, walk, unloads))
            return stacks->cached_walks[slot ^ way].stack;

    if (stacks->cached_walks[slot].return_address)
        slot ^= !stacks->cached_walks[slot ^ 1].return_address || stacks->turn++ & 1;
    struct cached_walk *cached = &stacks->cached_walks[slot];
    cached->return_address = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    walk->fingerprint = &cached->fingerprint;
    cached->stack = walk_and_intern(recorder, walk);
    cached->unloads = unloads;
    cached->root = root_now(recorder, walk->depth);
    cached->thread = recorder->thread;
    cached->depth = walk->depth;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (cached->stack.id && cached->fingerprint.count != FINGERPRINT_INVALID)
        cached->return_address = walk->first;
    return cached->stack;
}

struct ssrt_stack ssrt_stack_of_caller(struct ssrt_recorder *recorder, uintptr_t return_address,
                                       unsigned depth) {
    uint32_t lines =
        depth < UINT_MAX && is_in_binding(return_address) ? python_caller(recorder, depth) : 0;
    if (lines)
        return (struct ssrt_stack){lines, FORMAT_STACK_WHOLE};
    struct ssrt_stacks *stacks = depth > 1 ? stacks_of(recorder) : NULL;
    if (stacks) {
        struct walk walk = {
            .registers = arch_registers_here(), .first = return_address, .depth = depth};
        struct ssrt_stack stack = look_up_or_walk(recorder, stacks, &walk);
        if (SSRT_LIKELY(stack.id))
            return stack;
    }
    return (struct ssrt_stack){one_frame(recorder, look_up(return_address - 1, false).location),
                               depth > 1 ? FORMAT_STACK_BROKEN : FORMAT_STACK_WHOLE};
}

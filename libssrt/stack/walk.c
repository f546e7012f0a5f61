#include "libssrt/stack/walk.h"

#include "libssrt/stack/peek.h"
#include "libssrt/stack/rules.h"

#include <sys/auxv.h>

enum {
    STEPS_MAX = 2 * WALK_FRAMES_MAX, /* frames that are left out count too */
    STACK_SWITCHES_MAX = 16,
    NEAR_SP = 4 * PEEK_PAGE,
    BOUNDS_ATTEMPTS_MAX = 8,
    ROOT_TO_TOP_MAX = 64 << 20, /* thread-local data or arguments lie above the root frame */
};

struct cursor {
    struct arch_registers at;
    uintptr_t context;  /* the ucontext_t of an interrupted frame; 0 if the frame made a call */
    uint64_t key;       /* the key of the frame's rule */
    struct span window; /* memory that is known to be readable */
    struct span bounds;
    uintptr_t lowest_sp; /* the lowest since the last change of stack */
    unsigned switches;
};

/* Where the frames are stored, and which ones are skipped. */
struct output {
    uint64_t *next, *end;
    uintptr_t skip_until; /* the return address of the first frame to keep; 0 once it is reached */
    bool innermost; /* no frame of the program has come yet, so the runtime's frames are kept */
    struct fingerprint *fingerprint;
};

static uintptr_t main_stack_top;

void walk_start(void) {
    main_stack_top = getauxval(AT_RANDOM);
}

static bool holds_word(struct span span, uintptr_t address) {
    return span_holds(span, address) && span.end - address >= sizeof(uintptr_t);
}

/* Reads a word without faulting. Memory near the stack pointer is a stack in use, which nobody
 * unmaps, so one probe for each page is enough. Any other memory may be unmapped at any time. */
static bool read_word(struct cursor *cursor, uintptr_t address, uintptr_t *word) {
    if (holds_word(cursor->bounds, address)) {
        cursor->window = cursor->bounds;
    } else if (!holds_word(cursor->window, address)) {
        uintptr_t page = peek_page_of(address);
        if (address % sizeof *word || address - (cursor->at.sp - ARCH_RED_ZONE) >= NEAR_SP)
            return peek(address, word, sizeof *word);
        if (!ssrt_readable(page))
            return false;
        cursor->window.start = cursor->window.end == page ? cursor->window.start : page;
        cursor->window.end = page + PEEK_PAGE;
    }
    memcpy(word, (const void *)address, sizeof *word);
    return true;
}

static bool evaluate(struct cursor *cursor, struct rule_value value, uintptr_t caller_sp,
                     uintptr_t *result) {
    uintptr_t base;
    if (value.base == RULE_CALLER_SP)
        base = caller_sp;
    else if (value.base == ARCH_SP)
        base = cursor->at.sp;
    else if (value.base == ARCH_FP)
        base = cursor->at.fp;
    else if (value.base == ARCH_BASE)
        base = cursor->at.base;
    else if (value.base == RULE_LOST || !cursor->context ||
             !read_word(cursor, arch_register_in_context(cursor->context, value.base), &base))
        return false;
    *result = base + (uintptr_t)value.offset;
    if (value.load && !read_word(cursor, *result, result))
        return false;
    *result += (uintptr_t)value.addend;
    return true;
}

/* Returns a register of the caller, or 0 if it cannot be recovered. That matters only if an outer
 * frame needs the register. */
static uintptr_t restore(struct cursor *cursor, struct rule_value value, uintptr_t caller_sp,
                         uintptr_t current) {
    /* In the epilogue of a function that realigns its stack, GCC's tables still locate saved
     * registers through the frame pointer, although it and they have already been popped. Keep the
     * current value then. */
    struct span frame = {cursor->at.sp - ARCH_RED_ZONE, caller_sp};
    if (value.load && value.base == ARCH_FP && !span_holds(frame, cursor->at.fp))
        return current;
    uintptr_t result;
    return evaluate(cursor, value, caller_sp, &result) ? result : 0;
}

SSRT_INLINE bool may_be_code(uintptr_t address) {
    return address >= PEEK_PAGE && address < UINT64_C(1) << ARCH_ADDRESS_BITS;
}

static bool move_to(struct cursor *cursor, struct arch_registers caller, uintptr_t context) {
    if (!may_be_code(caller.pc))
        return false;
    if (context || caller.sp <= cursor->at.sp) {
        if (++cursor->switches > STACK_SWITCHES_MAX)
            return false;
        cursor->lowest_sp = caller.sp;
    }
    cursor->at = caller;
    cursor->context = context;
    cursor->key = caller.pc | (context ? RULES_INTERRUPTED : 0);
    return true;
}

static bool step_by_rule(struct cursor *cursor, const struct rule *rule) {
    struct arch_registers caller;
    if (!evaluate(cursor, rule->sp, 0, &caller.sp) ||
        !evaluate(cursor, rule->pc, caller.sp, &caller.pc))
        return false;
    caller.pc = arch_without_signature(caller.pc);
    caller.fp = restore(cursor, rule->fp, caller.sp, cursor->at.fp);
    caller.base = restore(cursor, rule->base, caller.sp, cursor->at.base);
    return move_to(cursor, caller, 0);
}

static bool step_over_signal(struct cursor *cursor) {
    uintptr_t context = cursor->at.sp + ARCH_SIGNAL_CONTEXT_OFFSET;
    struct arch_registers caller;
    return read_word(cursor, arch_pc_in_context(context), &caller.pc) &&
           read_word(cursor, arch_register_in_context(context, ARCH_SP), &caller.sp) &&
           read_word(cursor, arch_register_in_context(context, ARCH_FP), &caller.fp) &&
           read_word(cursor, arch_register_in_context(context, ARCH_BASE), &caller.base) &&
           move_to(cursor, caller, context);
}

SSRT_INLINE void keep(struct output *out, uintptr_t pc, uintptr_t sp, uint64_t frame, bool hidden) {
    if (out->skip_until) {
        if (pc != out->skip_until && !(out->skip_until == WALK_FROM_RUNTIME && hidden))
            return;
        out->skip_until = 0;
    }
    out->innermost &= hidden;
    if (!hidden || out->innermost) {
        out->next[WALK_FRAMES_MAX] = sp;
        *out->next++ = frame;
    }
}

SSRT_INLINE uintptr_t word_at(uintptr_t address, int32_t offset) {
    uintptr_t word;
    memcpy(&word, (const void *)(address + (uintptr_t)offset), sizeof word);
    return word;
}

/* The walk's fast loop. It continues while the rules are cached and plain, the object is permanent
 * or has the load id `trusted`, and the stack is known to be readable. */
static void run(struct cursor *cursor, struct output *output, uint64_t trusted) {
    struct arch_registers at = cursor->at;
    struct output out = *output;
    uint64_t key = cursor->key;
    const uintptr_t start = cursor->window.start, high = cursor->window.end;
    while (out.next < out.end) {
        uint32_t version;
        const struct rules_entry *entry = rules_find(key, &version);
        if (!SSRT_LIKELY(entry && entry->kind == RULE_PLAIN &&
                         (!entry->location.load_id || entry->location.load_id == trusted)))
            break;
        bool through_fp = entry->rule.sp.base != ARCH_SP;
        uintptr_t sp = through_fp ? at.fp : at.sp;
        sp += (uintptr_t)entry->rule.sp.offset;
        int32_t fp_offset = entry->rule.fp.offset, base_offset = entry->rule.base.offset;
        int32_t pc_offset = rule_return_offset(&entry->rule);
        uintptr_t low = start + rule_reach(&entry->rule);
        uint64_t frame = entry->location.frame;
        bool hidden = entry->hidden;
        if (!SSRT_LIKELY(rules_unchanged(entry, version) && sp > at.sp && sp >= low && sp <= high))
            break;
        uintptr_t pc = arch_without_signature(word_at(sp, pc_offset));
        if (!SSRT_LIKELY(may_be_code(pc)))
            break;
        keep(&out, at.pc, at.sp, frame, hidden);
        if (out.fingerprint)
            fingerprint_add_step(out.fingerprint, through_fp, fp_offset, pc_offset, at.fp, sp, pc);
        at = (struct arch_registers){pc, sp, fp_offset ? word_at(sp, fp_offset) : at.fp,
                                     base_offset ? word_at(sp, base_offset) : at.base};
        key = pc;
    }
    if (at.sp != cursor->at.sp)
        cursor->context = 0;
    cursor->at = at;
    cursor->key = key;
    *output = out;
}

/* Extends the known bounds of the thread's stack, after a walk has reached a root frame. The walk
 * was on that stack only if readable memory runs without a gap from its frames to the stack's top.
 * Otherwise it was on a coroutine's stack, which may be unmapped later. */
static void widen_bounds(struct stack_bounds *bounds, uintptr_t lowest_sp, uintptr_t root_sp) {
    struct span known = bounds->readable;
    if (!known.end) {
        uintptr_t top = main_stack_top;
        if (top - root_sp > ROOT_TO_TOP_MAX)
            top = arch_thread_pointer();
        if (top - root_sp > ROOT_TO_TOP_MAX)
            return;
        known = (struct span){top, top};
    } else if (!span_holds(known, root_sp)) {
        return;
    }
    uintptr_t start = peek_page_of(lowest_sp - RULE_PLAIN_REACH);
    if (start >= known.start || !ssrt_readable(start))
        start = peek_page_of(lowest_sp);
    if (start >= known.start)
        return;
    for (uintptr_t page = start; page < known.start; page += PEEK_PAGE)
        if (!ssrt_readable(page))
            return;
    *bounds = (struct stack_bounds){.readable = {start, known.end}};
}

static bool step(struct cursor *cursor, const struct rules_entry *entry,
                 struct fingerprint *fingerprint) {
    uintptr_t fp = cursor->at.fp;
    if (entry->kind == RULE_SIGNAL ? !step_over_signal(cursor)
                                   : !step_by_rule(cursor, &entry->rule))
        return false;
    if (fingerprint && entry->kind == RULE_PLAIN && objects_stay_loaded(entry->location.load_id))
        fingerprint_add_step(fingerprint, entry->rule.sp.base != ARCH_SP, entry->rule.fp.offset,
                             rule_return_offset(&entry->rule), fp, cursor->at.sp, cursor->at.pc);
    else if (fingerprint)
        fingerprint->count = FINGERPRINT_INVALID;
    return true;
}

/* Walks outwards. Returns the kind of the rule at which the walk ended, or RULE_PLAIN if there was
 * no room for more frames. */
static enum rule_kind walk_out(struct cursor *cursor, struct output *out, bool verify) {
    uint64_t trusted = 0;
    for (unsigned steps = 0; steps < STEPS_MAX; steps++) {
        run(cursor, out, trusted);
        if (out->next == out->end)
            return RULE_PLAIN;
        struct rules_entry entry;
        rules_get(cursor->key, verify, &entry);
        trusted = entry.location.load_id ? entry.location.load_id : trusted;
        bool in_object = entry.location.frame > FRAME_ADDRESS_MASK;
        if (in_object || cursor->context || ssrt_readable(cursor->at.pc))
            keep(out, cursor->at.pc, cursor->at.sp, entry.location.frame, entry.hidden);
        if (entry.kind != RULE_SIGNAL && entry.kind != RULE_PLAIN && entry.kind != RULE_GENERAL)
            return entry.kind;
        if (!step(cursor, &entry, out->fingerprint))
            break;
    }
    return RULE_UNKNOWN;
}

enum format_stack_end walk_stack(struct walk *walk) {
    struct stack_bounds *bounds = walk->bounds;
    uintptr_t sp = walk->registers.sp;
    struct cursor cursor = {
        .at = walk->registers,
        .context = walk->context,
        .key = walk->registers.pc | RULES_INTERRUPTED,
        .window = bounds->readable,
        .bounds = bounds->readable,
        .lowest_sp = sp,
    };
    unsigned room = walk->depth < WALK_FRAMES_MAX ? walk->depth : WALK_FRAMES_MAX;
    bool exploring = false;
    if (!span_holds(bounds->readable, sp)) {
        if (!walk->context)
            cursor.window = (struct span){peek_page_of(sp), peek_page_of(sp) + PEEK_PAGE};
        /* The first walks go to the root even if few frames are wanted. That finds the stack's
         * bounds, so later walks need no system call. */
        exploring = bounds->attempts < BOUNDS_ATTEMPTS_MAX;
        bounds->attempts += exploring;
    }
    struct output out = {walk->frames, walk->frames + (exploring ? WALK_FRAMES_MAX : room),
                         walk->first, true, walk->fingerprint};
    if (walk->fingerprint)
        fingerprint_begin(walk->fingerprint, sp);

    enum rule_kind last = walk_out(&cursor, &out, walk->context != 0);
    if (last == RULE_ROOT && (exploring || bounds->readable.end) &&
        !span_holds(bounds->readable, cursor.lowest_sp))
        widen_bounds(bounds, cursor.lowest_sp, cursor.at.sp);

    if (walk->fingerprint &&
        ((last != RULE_ROOT && last != RULE_PLAIN) || cursor.switches ||
         !span_holds(bounds->readable, sp) || cursor.at.sp > bounds->readable.end))
        walk->fingerprint->count = FINGERPRINT_INVALID;

    unsigned count = (unsigned)(out.next - walk->frames);
    walk->was_interrupted = walk->context || cursor.switches;
    walk->count = count < room ? count : room;
    if (count >= walk->depth || last == RULE_ROOT || last == RULE_COROUTINE_ROOT)
        return FORMAT_STACK_WHOLE;
    return last == RULE_PLAIN ? FORMAT_STACK_TOO_DEEP : FORMAT_STACK_BROKEN;
}

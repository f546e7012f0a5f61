/* Defines unwind rules. The rule for a code address says how to compute the caller's registers from
 * those of a frame at that address. */
#ifndef LIBSSRT_STACK_RULE_H
#define LIBSSRT_STACK_RULE_H

#include "libssrt/sdk/arch/frames.h"

enum rule_kind {
    RULE_UNKNOWN,
    RULE_PLAIN, /* the common, simple case: see rule_is_plain() */
    RULE_GENERAL,
    RULE_SIGNAL,         /* the frame that the kernel made for a handler */
    RULE_ROOT,           /* a thread's first frame */
    RULE_COROUTINE_ROOT, /* not a real frame: the address that a coroutine would return to */
};

/* Values of `base` that are not registers: the caller's stack pointer, and a value that cannot be
 * recovered. */
enum { RULE_CALLER_SP = ARCH_REGISTERS, RULE_LOST };

/* One of the caller's registers is `base` + `offset`, or with `load` the word at that address. */
struct rule_value {
    int32_t offset;
    uint8_t base;
    bool load;
    int16_t addend; /* added to the word that was loaded */
};

struct rule {
    struct rule_value sp, pc, fp, base;
};

static inline struct rule_value rule_saved_at(int32_t offset) {
    return (struct rule_value){.base = RULE_CALLER_SP, .offset = offset, .load = true};
}

/* A plain rule needs only a few numbers. The caller's stack pointer is at a fixed distance from the
 * stack or frame pointer. Each other register is either unchanged (offset 0) or saved below that.
 * Where a call pushes its return address, the others must lie within RULE_PLAIN_REACH bytes of the
 * frame's top. Elsewhere, compilers save registers at the bottom of the frame. */
enum { RULE_PLAIN_REACH = 128 };

static inline int32_t rule_return_offset(const struct rule *plain) {
    return ARCH_RETURN_OFFSET != 0 ? ARCH_RETURN_OFFSET : plain->pc.offset;
}

/* Returns a limit on how far below the caller's stack pointer the rule reads. */
static inline uintptr_t rule_reach(const struct rule *plain) {
    if (ARCH_RETURN_OFFSET != 0)
        return RULE_PLAIN_REACH;
    int32_t lowest = plain->pc.offset < plain->fp.offset ? plain->pc.offset : plain->fp.offset;
    return -(uintptr_t)(lowest < plain->base.offset ? lowest : plain->base.offset);
}

static inline bool rule_value_is_plain(struct rule_value value, unsigned own_register) {
    if (!value.load)
        return value.base == own_register && !value.offset;
    return value.base == RULE_CALLER_SP && !value.addend &&
           (ARCH_RETURN_OFFSET == 0 || value.offset >= -RULE_PLAIN_REACH) &&
           value.offset <= -(int32_t)sizeof(uintptr_t);
}

static inline bool rule_is_plain(const struct rule *rule) {
    return !rule->sp.load && (rule->sp.base == ARCH_SP || rule->sp.base == ARCH_FP) &&
           rule->pc.load && rule_value_is_plain(rule->pc, RULE_LOST) &&
           rule->pc.offset == rule_return_offset(rule) && rule_value_is_plain(rule->fp, ARCH_FP) &&
           rule_value_is_plain(rule->base, ARCH_BASE);
}

#endif

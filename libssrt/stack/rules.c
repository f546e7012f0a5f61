#include "libssrt/stack/rules.h"

#include "libssrt/base/thread.h"
#include "libssrt/stack/cfi.h"
#include "libssrt/stack/peek.h"

#include <sys/auxv.h>

struct rules_entry rules_cache[1 << RULES_BITS];

static uintptr_t coroutine_return;
static bool has_vdso;

static void never_run(void) {
}

bool rules_start(void) {
    uintptr_t stack[32];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, never_run, 0);
    coroutine_return = arch_coroutine_return(&context);
    has_vdso = getauxval(AT_SYSINFO_EHDR);
    return cfi_start();
}

/* Copies the machine code around `pc`. Bytes outside the object's code stay zero. */
static bool copy_code(const struct object *object, uintptr_t pc, uint8_t *at_pc) {
    struct span code = object->image.code;
    uintptr_t start = pc - code.start < ARCH_CODE_BEFORE ? code.start : pc - ARCH_CODE_BEFORE;
    uintptr_t end = code.end - pc < ARCH_CODE_AFTER ? code.end : pc + ARCH_CODE_AFTER;
    return peek(start, at_pc - (pc - start), end - start);
}

static struct rule_value saved_or_in(int offset, uint8_t own_register) {
    return offset ? rule_saved_at(offset) : (struct rule_value){.base = own_register};
}

static enum rule_kind guess(const uint8_t *code, struct rule *rule) {
    struct arch_frame frame;
    if (!arch_guess_frame(code, &frame))
        return RULE_UNKNOWN;
    *rule = (struct rule){
        .sp = {.base = frame.through_fp ? ARCH_FP : ARCH_SP, .offset = frame.size},
        .pc = saved_or_in(frame.pc_offset, ARCH_LINK),
        .fp = saved_or_in(frame.fp_offset, ARCH_FP),
        .base = saved_or_in(frame.base_offset, ARCH_BASE),
    };
    return RULE_GENERAL;
}

static enum rule_kind derive_rule(const struct object *object, uintptr_t pc, uintptr_t address,
                                  struct rule *rule) {
    if (pc == coroutine_return)
        return RULE_COROUTINE_ROOT;
    enum rule_kind kind = cfi_rule(object, address, rule);
    if (kind == RULE_ROOT || (kind == RULE_GENERAL && rule_is_plain(rule)))
        return kind == RULE_ROOT ? RULE_ROOT : RULE_PLAIN;

    uint8_t copy[ARCH_CODE_BEFORE + ARCH_CODE_AFTER] = {0}, *code = copy + ARCH_CODE_BEFORE;
    if (!copy_code(object, pc, code))
        return kind;
    if (arch_is_signal_return(code))
        return RULE_SIGNAL;
    /* A frame that made a call cannot have its return address in the link register. The table of
     * a function in assembly may say so because it is empty. */
    bool is_wrong = ARCH_RETURN_OFFSET == 0 && kind == RULE_GENERAL && address != pc &&
                    !rule->pc.load && rule->pc.base == ARCH_LINK;
    if (kind == RULE_UNKNOWN || is_wrong)
        kind = guess(code, rule);
    /* The loader's entry code, which calls the constructors, has no unwind tables. */
    if (kind == RULE_UNKNOWN && object->permanent &&
        pc - object->image.entry < ARCH_ENTRY_CODE_SIZE)
        return RULE_ROOT;
    return kind;
}

/* On some processors, the code that ends a signal handler is in the vDSO. A system without one,
 * such as an emulator, has it in a page that belongs to no object. */
static bool is_bare_signal_return(uintptr_t pc) {
    enum { SIZE = 12 };
    uint8_t copy[ARCH_CODE_BEFORE + ARCH_CODE_AFTER] = {0}, *code = copy + ARCH_CODE_BEFORE;
    return !has_vdso && peek(pc, code, SIZE) && arch_is_signal_return(code);
}

/* A key has two possible slots. It takes one that is free or already holds it, and otherwise evicts
 * each in turn. */
static struct rules_entry *slot_for(uint64_t key) {
    static unsigned turn;
    size_t slot = rules_slot(key);
    for (size_t way = 0; way < 2; way++)
        if (rules_cache[slot ^ way].key == key || !rules_cache[slot ^ way].key)
            return &rules_cache[slot ^ way];
    return &rules_cache[slot ^ (turn++ & 1)];
}

static void publish(struct rules_entry *filled) {
    struct rules_entry *entry = slot_for(filled->key);
    filled->version = entry->version | 1;
    __atomic_store_n(&entry->version, filled->version, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *entry = *filled;
    __atomic_store_n(&entry->version, filled->version + 1, __ATOMIC_RELEASE);
}

/* Computes an entry and caches it. An address in no object is not cached, because an object may be
 * loaded there at any time. */
static void fill_entry(void *argument) {
    struct rules_entry *entry = argument;
    uintptr_t pc = entry->key & ~RULES_INTERRUPTED;
    uintptr_t address = entry->key & RULES_INTERRUPTED ? pc : pc - 1;
    const struct object *object = objects_find(address, &entry->location);
    if (object) {
        entry->generation = (uint16_t)objects_generation;
        entry->kind = (uint8_t)derive_rule(object, pc, address, &entry->rule);
        entry->hidden =
            object->runtime || entry->kind == RULE_SIGNAL || entry->kind == RULE_COROUTINE_ROOT;
        publish(entry);
    } else if (is_bare_signal_return(pc)) {
        entry->kind = RULE_SIGNAL;
        entry->hidden = true;
    }
}

void rules_get(uint64_t key, bool verify, struct rules_entry *out) {
    uint32_t version;
    const struct rules_entry *entry = rules_find(key, &version);
    if (entry) {
        *out = *entry;
        if (rules_unchanged(entry, version) && objects_still_loaded(out->location.load_id, verify))
            return;
    }
    *out = (struct rules_entry){.key = key};
    ssrt_lock(); /* this blocks signals too, as the work stack needs */
    thread_switch_to_work_stack(fill_entry, out);
    ssrt_unlock();
}

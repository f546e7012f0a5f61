/* libunwind's interface returns register values, but the cache needs rules. So libunwind steps once
 * through an imaginary frame whose registers and stack words hold symbols: numbers so far apart
 * that no offset can turn one into another. Each of the caller's registers then comes out as a
 * symbol plus an offset, and that is its rule. libunwind never sees the real stack. */
#include "libssrt/stack/cfi.h"

#include "libssrt/stack/unwinder.h"

/* Symbol 0 stands for real memory. The next symbols stand for the registers, and the rest for the
 * stack words that libunwind has loaded. */
enum { SYMBOL_SHIFT = 48, FIRST_REGISTER = 1, FIRST_LOAD = FIRST_REGISTER + ARCH_REGISTERS };
enum { LOADS_MAX = 32 };

struct symbolic_frame {
    const struct object *object;
    uintptr_t address;
    unw_word_t loads[LOADS_MAX]; /* the addresses that were read */
    unsigned load_count;
};

static struct unwinder unwinder;
static unw_addr_space_t space;

static unw_word_t symbol(unw_word_t number) {
    return number << SYMBOL_SHIFT;
}

static unw_word_t symbol_in(unw_word_t value) {
    return (value + symbol(1) / 2) >> SYMBOL_SHIFT;
}

static int access_memory(unw_addr_space_t unused, unw_word_t address, unw_word_t *value, int write,
                         void *argument) {
    (void)unused;
    struct symbolic_frame *frame = argument;
    if (write)
        return -UNW_EINVAL;
    if (!symbol_in(address))
        return objects_read(frame->object, address, value, sizeof *value) ? 0 : -UNW_EINVAL;
    if (frame->load_count == LOADS_MAX)
        return -UNW_EINVAL;
    *value = symbol(FIRST_LOAD + frame->load_count);
    frame->loads[frame->load_count++] = address;
    return 0;
}

static int access_register(unw_addr_space_t unused, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument) {
    (void)unused;
    const struct symbolic_frame *frame = argument;
    if (write || (number != UNW_REG_IP && (number < 0 || number >= ARCH_REGISTERS)))
        return -UNW_EBADREG;
    *value = number == UNW_REG_IP ? frame->address : symbol(FIRST_REGISTER + (unw_word_t)number);
    return 0;
}

/* Finds the unwind information for an address. It never returns UNW_ENOINFO, because libunwind
 * would then start guessing. */
static int find_procedure(unw_addr_space_t unused, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument) {
    (void)unused;
    enum { UDATA4 = 0x03, SDATA4 = 0x0b, FORMAT_MASK = 0x0f, DATAREL = 0x30 };
    const struct object *object = ((struct symbolic_frame *)argument)->object;
    uintptr_t start = object->image.unwind_header;
    struct {
        uint8_t version, frames_encoding, count_encoding, table_encoding;
        int32_t frames;
        uint32_t count;
    } header; /* .eh_frame_hdr, in the one form that linkers write */
    if (!objects_read(object, start, &header, sizeof header) || header.version != 1 ||
        (header.frames_encoding & FORMAT_MASK) != SDATA4 || header.count_encoding != UDATA4 ||
        header.table_encoding != (DATAREL | SDATA4) || !header.count)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {
        .start_ip = object->image.code.start,
        .end_ip = object->image.code.end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = start,
                  .table_data = start + sizeof header,
                  .table_len = header.count * sizeof(int32_t[2]) / sizeof(unw_word_t)},
    };
    /* Search first without asking for the unwind information. libunwind leaks that information if
     * the procedure turns out not to contain the address. */
    int result = unwinder.search_unwind_table(space, address, &table, procedure, 0, argument);
    if (result >= 0 && need_unwind_info)
        result = unwinder.search_unwind_table(space, address, &table, procedure, 1, argument);
    return result < 0 ? -UNW_EINVAL : 0;
}

static void release_procedure(unw_addr_space_t unused, unw_proc_info_t *procedure, void *argument) {
    (void)unused, (void)procedure, (void)argument;
}

static int find_registered_code(unw_addr_space_t unused, unw_word_t *list, void *argument) {
    (void)unused, (void)list, (void)argument;
    return -UNW_ENOINFO;
}

bool cfi_start(void) {
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_registered_code,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    if (!unwinder_load(&unwinder))
        return false;
    space = unwinder.create_addr_space(&accessors, 0);
    return space && unwinder.set_caching_policy(space, UNW_CACHE_NONE) == 0;
}

/* Turns a symbolic value into a rule. `caller_sp` is the caller's symbolic stack pointer, or 0 when
 * `value` is that stack pointer. */
static struct rule_value explain(const struct symbolic_frame *frame, unw_word_t value,
                                 unw_word_t caller_sp) {
    const struct rule_value lost = {.base = RULE_LOST};
    unw_word_t load = symbol_in(value) - FIRST_LOAD;
    int64_t addend = 0;
    if (load < frame->load_count) {
        addend = (int64_t)(value - symbol(symbol_in(value)));
        value = frame->loads[load];
    }
    unw_word_t base = symbol_in(value) - FIRST_REGISTER;
    int64_t offset = (int64_t)(value - symbol(symbol_in(value)));
    if (load < frame->load_count && caller_sp && symbol_in(value) == symbol_in(caller_sp)) {
        base = RULE_CALLER_SP;
        offset = (int64_t)(value - caller_sp);
    } else if (base >= ARCH_REGISTERS) {
        return lost;
    }
    if (offset != (int32_t)offset || addend != (int16_t)addend)
        return lost;
    return (struct rule_value){(int32_t)offset, (uint8_t)base, load < frame->load_count,
                               (int16_t)addend};
}

static unw_word_t register_of(unw_cursor_t *cursor, int number) {
    unw_word_t value;
    return unwinder.get_reg(cursor, number, &value) == 0 ? value : 0;
}

enum rule_kind cfi_rule(const struct object *object, uintptr_t address, struct rule *rule) {
    struct symbolic_frame frame = {.object = object, .address = address};
    unw_cursor_t cursor;
    if (unwinder.init_remote(&cursor, space, &frame) < 0)
        return RULE_UNKNOWN;
    int stepped = unwinder.step(&cursor);
    if (stepped <= 0)
        return stepped ? RULE_UNKNOWN : RULE_ROOT;
    unw_word_t sp = register_of(&cursor, UNW_REG_SP);
    rule->sp = explain(&frame, sp, 0);
    rule->pc = explain(&frame, register_of(&cursor, UNW_REG_IP), sp);
    rule->fp = explain(&frame, register_of(&cursor, ARCH_FP), sp);
    rule->base = explain(&frame, register_of(&cursor, ARCH_BASE), sp);
    return RULE_GENERAL;
}

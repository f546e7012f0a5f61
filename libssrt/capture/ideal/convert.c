#include "libssrt/capture/ideal/convert.h"

#include "format/varint.h"
#include "libssrt/capture/ideal/objects.h"
#include "libssrt/sdk/id_table.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/text.h"

#include <string.h>

enum { RECORD_BYTES = 32 << 10, ENTRIES_BYTES_MAX = 8 * FORMAT_VARINT_MAX };

/* Functions are as the record has them. The other numbers are callgrind's. */
struct position {
    uint64_t function, object, address;
};

struct conversion {
    struct format_ideal_counts_record record;
    uint8_t *out;
    struct position written; /* what a reader of the record knows so far */
    struct position own, callee;
    uint64_t calls;
    bool is_call;          /* the next line of counts is a call's */
    uint64_t unit, change; /* unless `unit` is 0, this is a correction */
};

static uint8_t entries[RECORD_BYTES];

/* The flags of those functions that have any. A name comes only once in a dump. */
static struct id_table flags;

static const char *after(const char *text, const char *key) {
    const char *found = text ? strstr(text, key) : NULL;
    return found ? found + strlen(key) : NULL;
}

bool convert_next_part(const char *text, struct part *part) {
    const char *slot = after(part->end ?: text, "\nthread: ");
    const char *summary = after(slot, "\nsummary: "), *total = after(summary, "\ntotals: ");
    if (total)
        *part = (struct part){text_number(slot), text_number(total), text_number(summary),
                              strchr(summary, '\n') + 1, total};
    return total;
}

static void flush(struct conversion *conversion) {
    conversion->record.entries =
        (struct format_text){(const char *)entries, (size_t)(conversion->out - entries)};
    if (conversion->out > entries)
        ssrt_record_for_process(FORMAT_RECORD_IDEAL_COUNTS, &conversion->record);
    conversion->out = entries;
    conversion->written = (struct position){0};
}

static inline void put(struct conversion *conversion, uint64_t number) {
    conversion->out = format_varint_put(conversion->out, number);
}

static inline void put_entry(struct conversion *conversion, enum format_ideal_entry kind) {
    if (conversion->out > entries + RECORD_BYTES - ENTRIES_BYTES_MAX)
        flush(conversion);
    struct position own = conversion->own, *written = &conversion->written;
    own.object = objects_id(own.object, &own.address);
    if (own.function != written->function)
        put(conversion, own.function * FORMAT_IDEAL_KINDS + FORMAT_IDEAL_FUNCTION);
    if (own.object != written->object)
        put(conversion, own.object * FORMAT_IDEAL_KINDS + FORMAT_IDEAL_OBJECT);
    put(conversion, format_ideal_step(written->address, own.address) * FORMAT_IDEAL_KINDS + kind);
    *written = own;
}

static void put_call(struct conversion *conversion, uint64_t instructions) {
    struct position callee = conversion->callee;
    callee.object = objects_id(callee.object ?: conversion->own.object, &callee.address);
    put_entry(conversion, FORMAT_IDEAL_CALL);
    put(conversion, callee.function);
    put(conversion, callee.object);
    put(conversion, callee.address);
    put(conversion, conversion->unit ? 0 : conversion->calls);
    put(conversion,
        conversion->unit ? instructions / conversion->unit * conversion->change : instructions);
    conversion->callee.object = 0;
    conversion->is_call = false;
}

/* Reads a decimal number, and the character after it. */
static inline uint64_t take_number(const char **at) {
    uint64_t value = 0;
    for (unsigned digit; (digit = (unsigned)(*(*at)++ - '0')) < 10;)
        value = value * 10 + digit;
    return value;
}

/* An address is hexadecimal, or a decimal step from the last, or "*" for the same. */
static inline uint64_t take_address(const char **at, uint64_t last) {
    char first = *(*at)++;
    if (first != '0')
        return first == '-' ? last - take_number(at) : last + take_number(at);
    uint64_t value = 0;
    for (*at += **at == 'x'; **at > ' '; ++*at)
        value = value * 16 + (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    ++*at;
    return value;
}

/* Reads "(12)", or "(12) name". Callgrind gives a function's inner calls the next number, and adds
 * '2 to the name. */
static uint64_t take_function(const char *at) {
    at++;
    uint64_t number = take_number(&at);
    uint32_t own = id_table_find(&flags, 0, number);
    if (*at == ' ' && !own) {
        size_t length = strcspn(at, "\n");
        if (at[length - 2] == '\'')
            own |= FORMAT_IDEAL_INNER;
        if (memmem(at, length, ".cold", strlen(".cold")))
            own |= FORMAT_IDEAL_COLD;
        if (memmem(at, length, ".part.", strlen(".part.")))
            own |= FORMAT_IDEAL_PART;
        if (own)
            id_table_add(&flags, 0, number, own);
    }
    return (number - (own & FORMAT_IDEAL_INNER)) * FORMAT_IDEAL_FLAGS + own;
}

static uint64_t take_object(const char *at) {
    at++;
    uint64_t number = take_number(&at);
    if (*at == ' ')
        objects_name(number, at + 1);
    return number;
}

static void take_setting(struct conversion *conversion, const char *line) {
    struct position *position = *line == 'c' ? &conversion->callee : &conversion->own;
    const char *key = line + (*line == 'c');
    if (text_starts_with(key, "fn=")) {
        position->function = take_function(key + strlen("fn="));
    } else if (text_starts_with(key, "ob=")) {
        position->object = take_object(key + strlen("ob="));
    } else if (text_starts_with(line, "calls=")) {
        line += strlen("calls=");
        conversion->calls = take_number(&line);
        position->address = take_address(&line, conversion->own.address);
        conversion->is_call = true;
    }
}

/* A call's line does not move the address that steps count from. */
static void convert(struct conversion *conversion, const struct part *part) {
    conversion->out = entries;
    ssrt_state_interval(&conversion->record.interval, &conversion->record.clears);
    for (const char *at = part->start; at < part->end;) {
        if (*at > '9' || *at == '\n') {
            take_setting(conversion, at);
            at += strcspn(at, "\n") + 1;
            continue;
        }
        uint64_t last = conversion->own.address;
        conversion->own.address = take_address(&at, last);
        uint64_t instructions = take_number(&at);
        if (conversion->is_call) {
            put_call(conversion, instructions);
            conversion->own.address = last;
        } else if (!conversion->unit) {
            put_entry(conversion, FORMAT_IDEAL_INSTRUCTION);
            put(conversion, instructions);
        }
    }
    flush(conversion);
}

void convert_part(const struct part *part, uint32_t thread) {
    convert(&(struct conversion){.record.thread = thread}, part);
}

void convert_correction(const struct part *stack, uint32_t thread, uint64_t change) {
    convert(&(struct conversion){.record.thread = thread, .unit = stack->total, .change = change},
            stack);
}

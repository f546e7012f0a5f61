/* Defines the records of exact counts, types 80 and 81, in the notation of records.h. */
#ifndef FORMAT_RECORDS_IDEAL_H
#define FORMAT_RECORDS_IDEAL_H

#include <stdint.h>

/* An entry is a run of varints. The first is 4 times a number, plus the entry's kind. */
enum format_ideal_entry {
    /* The number is the step from the previous address. The instruction's count follows. */
    FORMAT_IDEAL_INSTRUCTION,
    /* The number is the step to a call's address. Then come the callee's function, object and
     * address, the number of calls, and the instructions in them, modulo 2^64. */
    FORMAT_IDEAL_CALL,
    /* The number is the function, or the object, of the entries that follow. */
    FORMAT_IDEAL_FUNCTION,
    FORMAT_IDEAL_OBJECT,
    FORMAT_IDEAL_KINDS
};

/* A function is a number that is unique in the file, times FORMAT_IDEAL_FLAGS, plus these. */
enum {
    FORMAT_IDEAL_INNER = 1, /* the function was already on the stack */
    FORMAT_IDEAL_COLD = 2,  /* it is the rarely run code of another function, as solve.cold is */
    FORMAT_IDEAL_PART =
        4, /* it is what follows another function's first tests, as in solve.part.0 */
    FORMAT_IDEAL_FLAGS = 8
};

/* The steps 0, -1, 1, -2 and so on are stored as 0, 1, 2, 3. */
static inline uint64_t format_ideal_step(uint64_t from, uint64_t to) {
    return to >= from ? 2 * (to - from) : 2 * (from - to) - 1;
}

static inline uint64_t format_ideal_address(uint64_t from, uint64_t step) {
    return step & 1 ? from - step / 2 - 1 : from + step / 2;
}

// clang-format off

/* Stream 0: a part of one thread's call graph in one interval. The address, the function and the
 * object start at 0 in each record. */
#define FORMAT_FIELDS_ideal_counts(N, V, T, U, B) N(thread) N(interval) N(clears) B(entries)

/* Stream 0: a call that starts or ends MPI has begun or returned. The counts that follow belong to
 * the stage with that number. Those before the first such record belong to stage 0. */
#define FORMAT_FIELDS_ideal_stage(N, V, T, U, B) N(number)

#define FORMAT_RECORDS_IDEAL(X) X(80, IDEAL_COUNTS, ideal_counts) X(81, IDEAL_STAGE, ideal_stage)

// clang-format on

#endif

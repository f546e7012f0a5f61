/* Repairs clocks that wandered too much for a line, by shifting each slice of time on its own. */
#include "analysis/trace/clocks/delays.h"

/* A need for a larger shift comes from a mismatched message, not from a clock that wandered. */
#define REPAIR_MAX_NS INT64_C(10000000000)

/* Finds the smallest forward shifts that leave no delay in the slice negative, with the
 * Bellman-Ford algorithm. Returns false if there are no such shifts. */
static bool solve_slice(const struct clock_delays *delays, uint32_t slice, int64_t *shifts,
                        size_t count) {
    memset(shifts, 0, count * sizeof *shifts);
    for (size_t round = 0; round <= count; round++) {
        bool moved = false;
        array_each (pair, &delays->pairs) {
            int64_t needed = shifts[pair->from] - pair->least.items[slice];
            if (needed > REPAIR_MAX_NS)
                return false;
            if (needed > shifts[pair->to]) {
                shifts[pair->to] = needed;
                moved = true;
            }
        }
        if (!moved)
            return true;
    }
    return false;
}

bool clocks_repair(struct clock *clocks, size_t count, const struct clock_delays *delays) {
    const struct clock_slices *slices = &delays->slices;
    int64_t *shifts = memory_zeroed(count, sizeof *shifts);
    bool repaired = false;
    for (uint32_t slice = 0; slice < slices->count; slice++) {
        if (!solve_slice(delays, slice, shifts, count))
            continue;
        for (size_t i = 0; i < count; i++) {
            if (!shifts[i])
                continue;
            if (!clocks[i].repairs.count)
                array_extend(&clocks[i].repairs, slices->count);
            clocks[i].slices = *slices;
            clocks[i].repairs.items[slice].shift += shifts[i];
            repaired = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        int64_t floor = -CLOCK_TIME_MAX, end = slices->start;
        array_each (repair, &clocks[i].repairs) {
            repair->floor = floor;
            end += slices->length;
            floor = end + repair->shift > floor ? end + repair->shift : floor;
        }
    }
    free(shifts);
    return repaired;
}

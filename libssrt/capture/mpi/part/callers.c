#include "libssrt/capture/mpi/part/callers.h"

#include "libssrt/capture/mpi/part.h"

/* How many of a site's calls are walked when it is new, and in each later round. */
enum { FIRST_WALKS = 32, LATER_WALKS = 4 };

/* These bound the file: the frames of a stack, the stacks of a site, and the rounds that count for
 * a stack. */
enum { DEPTH = 32, STACKS_MAX = 32, ROUNDS_MAX = 16 };

/* What the thread's table holds in place of an id. It has one tally for each site, under stack 0,
 * and one for each of the site's stacks. */
union tally {
    struct {
        uint16_t round;     /* the last in which it was seen; never 0 */
        uint8_t count;      /* a site's stacks, or a stack's rounds */
        uint8_t walks_left; /* for a site, in that round */
    };
    uint32_t id;
};

static union tally tally_of(const struct mpi_thread *thread, uint32_t site, uint32_t stack) {
    return (union tally){.id = id_table_find(&thread->callers, site, stack)};
}

static void store(struct mpi_thread *thread, uint32_t site, uint32_t stack, union tally tally) {
    if (id_table_find(&thread->callers, site, stack))
        id_table_slot(&thread->callers, site, stack)->id = tally.id;
    else
        id_table_add(&thread->callers, site, stack, tally.id);
}

/* Records the calling thread's stack in the first, second, fourth and so on of the rounds that see
 * it. So the usual callers get the most records. Returns whether the stack is new to the site. */
static bool walk(struct ssrt_recorder *recorder, uint32_t site, uintptr_t caller, uint16_t round) {
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    uint32_t stack = ssrt_stack_of_caller(recorder, caller, DEPTH).id;
    union tally tally = tally_of(thread, site, stack);
    if (!stack || tally.round == round || tally.count == ROUNDS_MAX)
        return false;
    tally.round = round;
    tally.count++;
    store(thread, site, stack, tally);
    if (!(tally.count & (tally.count - 1)))
        ssrt_record(recorder, FORMAT_RECORD_MPI_CALLERS,
                    &(struct format_mpi_callers_record){site, stack});
    return tally.count == 1;
}

void callers_fill_site(struct ssrt_recorder *recorder, struct ssrt_site *site, uintptr_t caller) {
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    ssrt_site_fill(recorder, site, caller);
    if (ssrt_site_is_python(site, caller))
        return;
    uint16_t round = (uint16_t)(thread->round % UINT16_MAX + 1);
    union tally tally = tally_of(thread, site->stack, 0);
    if (tally.round != round)
        tally.walks_left = tally.id ? LATER_WALKS : FIRST_WALKS;
    if (!site->stack || !tally.walks_left || tally.count == STACKS_MAX)
        return;
    tally.round = round;
    tally.count = (uint8_t)(tally.count + walk(recorder, site->stack, caller, round));
    if (--tally.walks_left)
        site->return_address = 0;
    store(thread, site->stack, 0, tally);
}

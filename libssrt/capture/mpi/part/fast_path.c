#include "libssrt/capture/mpi/part/fast_path.h"

/* Hints that match no key. */
static struct format_row no_row = {.key = {UINT64_MAX, UINT64_MAX}};
static uint64_t no_entry;

static void forget_rows(struct ssrt_recorder *recorder) {
    struct fast_site *sites = thread_of(recorder)->fast_sites;
    for (struct fast_site *site = sites; site < sites + (1 << FAST_SITE_BITS); site++)
        site->call_row = site->message_row = site->arrival_row = &no_row;
}

/* A site qualifies only if it is in the recorder's site cache. Only then is its stack id sure to
 * stay valid until the epoch changes. */
void fast_path_enable(struct ssrt_recorder *recorder, enum call_id id, uintptr_t caller) {
    const struct ssrt_site *site = ssrt_site_entry(recorder, caller);
    if (library.host.depth > 1 || !recorder->epoch || site->return_address != caller ||
        !site->stack)
        return;
    rows_name(id);
    recorder->forget_rows = forget_rows;
    *fast_site_of(thread_of(recorder), caller) = (struct fast_site){
        caller, recorder->epoch, site->stack, id, &no_row, &no_row, &no_row, &no_entry, &no_entry};
}

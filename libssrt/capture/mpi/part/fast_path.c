#include "libssrt/capture/mpi/part/fast_path.h"

/* A site qualifies only if it is in the recorder's site cache. Only then is its stack id sure to
 * stay valid until the epoch changes. */
void fast_path_enable(struct ssrt_recorder *recorder, enum call_id id, uintptr_t caller) {
    const struct ssrt_site *site = ssrt_site_entry(recorder, caller);
    if (!ssrt_ticks_are_cycles || library.host.depth > 1 || !recorder->epoch ||
        site->return_address != caller || !site->stack)
        return;
    rows_name(id);
    *fast_site_of(thread_of(recorder), caller) =
        (struct fast_site){caller, recorder->epoch, site->stack, id, 0};
}

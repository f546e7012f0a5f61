#include "libssrt/capture/mpi/part/steady.h"

/* Only a site that the recorder remembers is sure to keep its stack until the epoch changes. */
void steady_offer(struct ssrt_recorder *recorder, enum call_id id, uintptr_t caller) {
    const struct ssrt_site *site = ssrt_site_entry(recorder, caller);
    if (!ssrt_ticks_are_cycles || library.host.depth > 1 || !recorder->epoch ||
        site->return_address != caller || !site->stack)
        return;
    rows_name(id);
    *steady_site_of(thread_of(recorder), caller) =
        (struct steady_site){caller, recorder->epoch, site->stack, id, 0};
}

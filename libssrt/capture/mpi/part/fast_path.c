#include "libssrt/capture/mpi/part/fast_path.h"

/* Only a site that the recorder remembers is sure to keep its stack until the epoch changes. */
void fast_path_enable(struct ssrt_recorder *recorder, enum call_id id, uintptr_t caller) {
    const struct ssrt_site *site = ssrt_site_entry(recorder, caller);
    if (!ssrt_ticks_are_cycles || library.host.depth > 1 || !recorder->epoch ||
        site->return_address != caller || !site->stack)
        return;
    rows_name(id);
    *fast_site_of(thread_of(recorder), caller) =
        (struct fast_site){caller, recorder->epoch, site->stack, id, 0};
}

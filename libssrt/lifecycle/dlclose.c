/* Handles dlclose. It tells the load map, and records a caliper point if the call is the program's
 * own rather than MPI's. */
#include "libssrt/control/experiment.h"
#include "libssrt/control/state.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/lifecycle/mpi.h"
#include "libssrt/sdk/module.h"
#include "libssrt/stack/loadmap.h"

/* True inside a dlclose that MPI made. The destructors that it runs may close more libraries, and
 * those get no caliper point either. */
static SSRT_THREAD_LOCAL bool is_unnumbered;

uint64_t ssrt_dlclose_count;

static int count_and_close(int (*real)(void *), void *handle) {
    __atomic_fetch_add(&ssrt_dlclose_count, 1, __ATOMIC_RELAXED);
    int result = real(handle);
    __atomic_fetch_add(&ssrt_dlclose_count, 1, __ATOMIC_RELAXED);
    return result;
}

int ssrt_dlclose(int (*real)(void *), void *handle, const void *caller) {
    if (state_is_over())
        return count_and_close(real, handle);
    bool was_unnumbered = is_unnumbered;
    is_unnumbered = was_unnumbered || mpi_owns_dlclose(caller);
    if (!is_unnumbered)
        experiment_point(FORMAT_CALIPER_DLCLOSE, format_text_of(NULL));
    loadmap_unload_begin();
    int result = count_and_close(real, handle);
    loadmap_unload_end();
    is_unnumbered = was_unnumbered;
    return result;
}

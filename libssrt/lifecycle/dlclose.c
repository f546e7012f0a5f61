/* Handles dlclose. It tells the load map, and records a caliper point if the call is the program's
 * own rather than MPI's. */
#include "libssrt/control/experiment.h"
#include "libssrt/control/state.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/lifecycle/mpi.h"
#include "libssrt/stack/loadmap.h"

/* True inside a dlclose that MPI made. The destructors that it runs may close more libraries, and
 * those get no caliper point either. */
static SSRT_THREAD_LOCAL bool is_unnumbered;

int ssrt_dlclose(int (*real)(void *), void *handle, const void *caller) {
    if (state_is_over())
        return real(handle);
    bool was_unnumbered = is_unnumbered;
    is_unnumbered = was_unnumbered || mpi_owns_dlclose(caller);
    if (!is_unnumbered)
        experiment_point(FORMAT_CALIPER_DLCLOSE, format_text_of(NULL));
    loadmap_unload_begin();
    int result = real(handle);
    loadmap_unload_end();
    is_unnumbered = was_unnumbered;
    return result;
}

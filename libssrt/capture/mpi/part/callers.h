/* Finds a call's site, and now and then records the whole stack that led there. From those stacks
 * prof names the callers of a site that has no symbol.
 *
 * A site is kept out of the recorder's site cache until a few of its calls have been walked. Once
 * it is cached, its calls cost nothing more. The module's tick empties the cache from time to time,
 * which starts another round of walks. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_CALLERS_H
#define LIBSSRT_CAPTURE_MPI_PART_CALLERS_H

#include "libssrt/sdk/stack.h"

/* The slow path of callers_site(). */
void callers_fill_site(struct ssrt_recorder *recorder, struct ssrt_site *site, uintptr_t caller);

/* Returns a one-frame stack for the call site with that return address. */
SSRT_INLINE uint32_t callers_site(struct ssrt_recorder *recorder, uintptr_t caller) {
    struct ssrt_site *site = ssrt_site_entry(recorder, caller);
    if (!SSRT_LIKELY(site->return_address == caller))
        callers_fill_site(recorder, site, caller);
    return site->stack;
}

#endif

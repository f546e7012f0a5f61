/* Caches the sizes of datatypes. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_TYPES_H
#define LIBSSRT_CAPTURE_MPI_PART_TYPES_H

#include "libssrt/capture/mpi/part/cache.h"
#include "libssrt/capture/mpi/part/call.h"

enum { TYPE_SIZE_KNOWN = 1 };

struct type {
    struct cached head;
    uint64_t size;
};

extern struct handles types __attribute__((visibility("hidden")));

__attribute__((cold)) uint64_t type_learn(MPI_Datatype handle, uint64_t call_start);

SSRT_INLINE struct type *type_entry(MPI_Datatype handle, bool add) {
    return handles_entry(&types, sizeof(struct type), handle_key(handle), add);
}

/* Returns the bytes in `count` elements. Use it only after the call has succeeded. With a count of
 * 0 the type may be invalid, so it is not looked at. */
SSRT_INLINE uint64_t type_bytes(const struct call *call, MPI_Count count, MPI_Datatype handle) {
    if (!SSRT_LIKELY(count > 0))
        return 0;
    const struct type *type =
        handles_find(&types, CALL_HINT(call, type), sizeof *type, handle_key(handle));
    bool known = type && cached_has(&type->head, TYPE_SIZE_KNOWN);
    return (uint64_t)count * (SSRT_LIKELY(known) ? type->size : type_learn(handle, call->start));
}

/* Whether the library can be asked about a handle that no call has accepted yet. Open MPI refuses
 * only a null one, and follows any other as the program's own call will. MPICH reads the size of a
 * predefined type from the handle itself, and any other type's is cached when it is committed. */
bool type_is_safe_to_ask(MPI_Datatype handle);

/* Like type_bytes(), but for use before the call. Returns UINT64_MAX if the size is not known. */
SSRT_INLINE uint64_t type_bytes_ahead(const struct call *call, MPI_Count count,
                                      MPI_Datatype handle) {
    if (count <= 0)
        return count ? UINT64_MAX : 0;
    const struct type *type = type_entry(handle, false);
    if (SSRT_LIKELY(type && cached_has(&type->head, TYPE_SIZE_KNOWN)))
        return (uint64_t)count * type->size;
    uint64_t size = !type && type_is_safe_to_ask(handle) ? type_learn(handle, call->start) : 0;
    return size ? (uint64_t)count * size : UINT64_MAX;
}

#endif

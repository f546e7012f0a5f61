#include "libssrt/capture/mpi/part/types.h"

#include "libssrt/capture/mpi/part/wrapper.h"

struct handles types;

uint64_t type_learn(MPI_Datatype handle, uint64_t call_start) {
    struct type *type = type_entry(handle, true);
    if (!type)
        return 0;
    if (cached_freed_since(&type->head, call_start))
        return type->head.known_when_freed ? type->size : 0;
    MPI_Count size = 0;
    library.Type_size_x(handle, &size);
    type->size = size > 0 ? (uint64_t)size : 0;
    cached_learned(&type->head, TYPE_SIZE_KNOWN);
    return type->size;
}

bool type_is_safe_to_ask(MPI_Datatype handle) {
#ifdef OPEN_MPI
    return handle && library.no_type && handle != library.no_type;
#elif defined(STANDARD_ABI)
    return (uintptr_t)handle > NULL_DATATYPE && (uintptr_t)handle < PREDEFINED_HANDLES;
#else
    return (uint32_t)handle >> 16 == (uint32_t)MPI_BYTE >> 16;
#endif
}

/* The size is cached now, in case another thread frees the type during its first use. */
WRAP(Type_commit, (MPI_Datatype * handle), (handle), type_learn(*handle, call.start))

int WRAPPER(Type_free)(MPI_Datatype *handle) {
    BEGIN(Type_free);
    struct cached *head = handle ? (struct cached *)type_entry(*handle, true) : NULL;
    cached_free_begin(head);
    (void)FORWARD(handle);
    cached_free_end(head);
    return END();
}

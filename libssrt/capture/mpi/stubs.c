#include "libssrt/capture/mpi/stubs.h"

#include <string.h>

// clang-format off
#define NAMED(name) ARCH_STUB("stubs_slots", ARCH_STUB_EXPORT(name))
#define UNNAMED ARCH_STUB("stubs_slots", "")
#define C_NAMES(name) NAMED("MPI_" name) NAMED("PMPI_" name)
#define FORTRAN(name, end) NAMED("mpi_" #name end)
#define BINDINGS(name) FORTRAN(name, "_") FORTRAN(name, "_f08_") FORTRAN(name, "_f08ts_")

/* Each macro makes one stub for each value of enum entry. The order must match CALLS, and the
 * endings in stubs_name(). */
#define IN_ALL(name, fortran, ...) C_NAMES(#name) BINDINGS(fortran) UNNAMED
#define WITH_POINTER(name, fortran, ...) C_NAMES(#name) BINDINGS(fortran) FORTRAN(fortran, "_cptr_")
#define IN_C(name, ...) C_NAMES(#name) UNNAMED UNNAMED UNNAMED UNNAMED
#define IN_FORTRAN(name, fortran, ...) UNNAMED UNNAMED BINDINGS(fortran) UNNAMED
#define IN_F08_LARGE(name, fortran, ...) UNNAMED UNNAMED                                           \
    FORTRAN(fortran, "_c_f08_") FORTRAN(fortran, "_c_f08ts_")                                      \
    FORTRAN(fortran, "_f08_large_") FORTRAN(fortran, "_f08ts_large_")

__asm__(ARCH_STUBS_BEGIN("stubs_first")
        CALLS_MPI3(IN_ALL) CALLS_C_POINTER(WITH_POINTER) CALLS_VARIADIC(IN_ALL)
        CALLS_REMOVED(IN_ALL) CALLS_SESSIONS(IN_ALL) CALLS_TOOLS(IN_C) CALLS_MPI4(IN_FORTRAN)
        CALLS_LARGE(IN_F08_LARGE)
        ARCH_STUBS_END
        ARCH_RESOLVER("stubs_resolver", "binding_resolve")
        ARCH_DISPATCHER("stubs_dispatcher", "stubs_handler"));
// clang-format on

extern const char stubs_first[] __attribute__((visibility("hidden")));
void stubs_resolver(void);

#define ROW(name, fortran, arguments, wrapper, classes)                                            \
    {#name, #fortran, arguments, CLASSES_OF_RUNTIME & (classes)},
const struct call_row stubs_calls[CALL_COUNT] = {CALLS(ROW)};

mpi_function stubs_slots[SLOT_COUNT] = {[0 ... SLOT_COUNT - 1] = stubs_resolver};
uintptr_t (*stubs_handler)(unsigned slot, struct arch_arguments *arguments);

uintptr_t stubs_address(unsigned slot) {
    return (uintptr_t)stubs_first + (uintptr_t)slot * ARCH_STUB_SIZE;
}

void stubs_name(unsigned slot, char name[STUBS_NAME_SIZE]) {
    static const char *const endings[][FORTRAN_ENTRIES] = {
        {"_", "_f08_", "_f08ts_", "_cptr_"},
        {"_c_f08_", "_c_f08ts_", "_f08_large_", "_f08ts_large_"}};
    enum { FIRST_LARGE = CALL_COUNT - (0 CALLS_LARGE(CALL_ONE)) };
    unsigned call = slot / ENTRY_COUNT, entry = slot % ENTRY_COUNT;
    if (entry < ENTRY_FORTRAN)
        stpcpy(stpcpy(name, entry == ENTRY_C ? "MPI_" : "PMPI_"), stubs_calls[call].name);
    else
        stpcpy(stpcpy(stpcpy(name, "mpi_"), stubs_calls[call].fortran_name),
               endings[call >= FIRST_LARGE][entry - ENTRY_FORTRAN]);
}

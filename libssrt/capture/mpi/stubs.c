#include "libssrt/capture/mpi/stubs.h"

#include <string.h>

// clang-format off
#define NAMED(name) ARCH_STUB("stubs_slots", ARCH_STUB_EXPORT(name))
#define UNNAMED ARCH_STUB("stubs_slots", "")
#define C_NAMES(name) NAMED("MPI_" name) NAMED("PMPI_" name)
#define F08_NAMES(name, end) NAMED("mpi_" name "_f08_" end) NAMED("mpi_" name "_f08ts_" end)
#define FORTRAN_NAMES(name) NAMED("mpi_" name "_") F08_NAMES(name, "")

/* One stub for each enum entry, in the order of CALLS. */
#define IN_ALL(name, fortran, ...) C_NAMES(#name) FORTRAN_NAMES(#fortran)
#define IN_C(name, ...) C_NAMES(#name) UNNAMED UNNAMED UNNAMED
#define IN_FORTRAN(name, fortran, ...) UNNAMED UNNAMED FORTRAN_NAMES(#fortran)
#define IN_F08_LARGE(name, fortran, ...) UNNAMED UNNAMED UNNAMED F08_NAMES(#fortran, "large_")

__asm__(ARCH_STUBS_BEGIN("stubs_first")
        CALLS_MPI3(IN_ALL) CALLS_VARIADIC(IN_ALL) CALLS_REMOVED(IN_ALL) CALLS_SESSIONS(IN_ALL)
        CALLS_TOOLS(IN_C) CALLS_MPI4(IN_FORTRAN) CALLS_LARGE(IN_F08_LARGE)
        ARCH_STUBS_END
        ARCH_RESOLVER("stubs_resolver", "binding_resolve")
        ARCH_GATHERER("stubs_gatherer", "stubs_handler"));
// clang-format on

extern const char stubs_first[] __attribute__((visibility("hidden")));
void stubs_resolver(void);

#define ROW(name, fortran, arguments, wrapper, classes) {#name, #fortran, arguments, classes},
const struct call_row stubs_calls[CALL_COUNT] = {CALLS(ROW)};

mpi_function stubs_slots[SLOT_COUNT] = {[0 ... SLOT_COUNT - 1] = stubs_resolver};
uintptr_t (*stubs_handler)(unsigned slot, const struct arch_arguments *arguments);

uintptr_t stubs_address(unsigned slot) {
    return (uintptr_t)stubs_first + (uintptr_t)slot * ARCH_STUB_SIZE;
}

void stubs_name(unsigned slot, char name[STUBS_NAME_SIZE]) {
    static const struct {
        const char *prefix, *suffix;
    } forms[ENTRY_COUNT] = {
        {"MPI_", ""}, {"PMPI_", ""}, {"mpi_", "_"}, {"mpi_", "_f08_"}, {"mpi_", "_f08ts_"}};
    enum { FIRST_LARGE = CALL_COUNT - (0 CALLS_LARGE(CALL_ONE)) };
    unsigned call = slot / ENTRY_COUNT, entry = slot % ENTRY_COUNT;
    bool fortran = entry >= ENTRY_FORTRAN;
    char *end = stpcpy(name, forms[entry].prefix);
    end = stpcpy(end, fortran ? stubs_calls[call].fortran_name : stubs_calls[call].name);
    end = stpcpy(end, forms[entry].suffix);
    stpcpy(end, fortran && call >= FIRST_LARGE ? "large_" : "");
}

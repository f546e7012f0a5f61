#include "libssrt/capture/mpi/imports.h"

#include "libssrt/capture/mpi/stubs.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

struct redirection {
    const struct object *library;
    unsigned self;
};

/* If `name` is the C name of a call whose stub is not exported, returns its slot. Otherwise returns
 * SLOT_COUNT. */
static unsigned hidden_slot(const char *name) {
    bool profiling = name[0] == 'P';
    if (strncmp(name + profiling, "MPI_", 4) != 0)
        return SLOT_COUNT;
    for (unsigned call = CALL_EXPORTED_COUNT; call < CALL_COUNT; call++)
        if (!strcmp(name + profiling + 4, stubs_calls[call].name))
            return slot_of(call, profiling ? ENTRY_PROFILING : ENTRY_C);
    return SLOT_COUNT;
}

static void redirect(const struct object *object, const ElfW(Rela) * relocation, const char *name,
                     const struct redirection *how) {
    unsigned slot = hidden_slot(name);
    struct object owner;
    if (slot == SLOT_COUNT || !object_symbol(how->library, name))
        return;
    /* Leave the import alone if an earlier object defines the name, since that would also take
     * precedence over an exported stub. */
    uintptr_t function = (uintptr_t)objects_find(name, 0, &owner);
    if (!function || owner.position < how->self)
        return;

    uintptr_t *word = (uintptr_t *)(object->bias + relocation->r_offset);
    uintptr_t page_size = getauxval(AT_PAGESZ), page = (uintptr_t)word & -page_size;
    bool sealed = (uintptr_t)word >= object->relro_start && page < (object->relro_end & -page_size);
    bool lazy = !sealed && object_holds(object, *word);
    if (*word != function && !lazy)
        return;
    if (sealed && sys(mprotect, page, page_size, PROT_READ | PROT_WRITE) < 0)
        return;
    __atomic_store_n(word, stubs_address(slot), __ATOMIC_RELAXED);
    if (sealed)
        sys(mprotect, page, page_size, PROT_READ);
}

static bool redirect_object(const struct object *object, void *context) {
    const struct redirection *how = context;
    const ElfW(Rela) * import;
    const char *name;
    for (size_t at = 0; object->position != how->library->position &&
                        (import = object_next_import(object, &at, &name));)
        redirect(object, import, name, how);
    return false;
}

bool imports_needed(const struct object *library) {
    return object_symbol(library, "PMPI_Session_init") || object_symbol(library, "PMPI_Bcast_init");
}

void imports_redirect(const struct object *library, unsigned self) {
    if (imports_needed(library))
        objects_each(redirect_object, &(struct redirection){library, self});
}

void imports_redirect_in(const struct object *object, const struct object *library, unsigned self) {
    redirect_object(object, &(struct redirection){library, self});
}

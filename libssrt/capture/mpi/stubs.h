/* Defines an entry stub for each name of each MPI call, and the table of slots that the stubs jump
 * through. */
#ifndef LIBSSRT_CAPTURE_MPI_STUBS_H
#define LIBSSRT_CAPTURE_MPI_STUBS_H

#include "libssrt/capture/mpi/part.h"

enum { STUBS_NAME_SIZE = 80 };

extern const struct call_row stubs_calls[CALL_COUNT];

/* At first every slot leads to a resolver, which calls binding_resolve(). */
extern mpi_function stubs_slots[SLOT_COUNT];

/* A slot that holds stubs_dispatcher saves the call's arguments, and passes them to
 * `stubs_handler`. */
void stubs_dispatcher(void);
extern uintptr_t (*stubs_handler)(unsigned slot, struct arch_arguments *arguments);

uintptr_t stubs_address(unsigned slot);

/* Writes the name of the symbol that a slot stands for. */
void stubs_name(unsigned slot, char name[STUBS_NAME_SIZE]);

#endif

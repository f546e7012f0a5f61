/* The entry stubs of every call, under each of its names, and the table they jump through. */
#ifndef LIBSSRT_CAPTURE_MPI_STUBS_H
#define LIBSSRT_CAPTURE_MPI_STUBS_H

#include "libssrt/capture/mpi/part.h"

enum { STUBS_NAME_SIZE = 80 };

extern const struct call_row stubs_calls[CALL_COUNT];

/* Each starts as a resolver, which asks binding_resolve(). */
extern mpi_function stubs_slots[SLOT_COUNT];

/* A value for a slot, which passes the call to `stubs_handler`. */
void stubs_dispatcher(void);
extern uintptr_t (*stubs_handler)(unsigned slot, struct arch_arguments *arguments);

uintptr_t stubs_address(unsigned slot);

/* Writes the symbol that a slot stands for. */
void stubs_name(unsigned slot, char name[STUBS_NAME_SIZE]);

#endif

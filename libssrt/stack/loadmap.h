/* The load map says which loaded object an address lies in. It discovers an object when an address
 * first falls inside it, without taking the loader's lock, and records the object then. */
#ifndef LIBSSRT_STACK_LOADMAP_H
#define LIBSSRT_STACK_LOADMAP_H

#include <stdbool.h>
#include <stdint.h>

/* Call this once, before main. The load map calls `unload_hook`, with the lock held, each time that
 * loadmap_unloads() increases, so that recorders can drop their cached call sites. */
void loadmap_start(void (*unload_hook)(void));

/* Forgets every object, because the new file of a forked child has no object records.
 * Async-signal-safe. */
void loadmap_after_fork(void);

/* Call these before and after every dlclose. Several calls may be in progress at once. */
void loadmap_unload_begin(void);
void loadmap_unload_end(void);

/* Returns a count that increases whenever an address may have come to belong to another object.
 * Async-signal-safe. */
uint64_t loadmap_unloads(void);

#endif

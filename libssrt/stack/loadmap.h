/* The load map: which object an address lies in. It learns of an object when an address first lands
 * in it, without the loader's lock, and records it then. */
#ifndef LIBSSRT_STACK_LOADMAP_H
#define LIBSSRT_STACK_LOADMAP_H

#include <stdbool.h>
#include <stdint.h>

/* Once, before main. */
void loadmap_start(void (*unload_hook)(void));

/* In a forked child, whose new file knows no object. Async-signal-safe. */
void loadmap_after_fork(void);

/* These bracket every dlclose; several may be under way. */
void loadmap_unload_begin(void);
void loadmap_unload_end(void);

/* Rises whenever an address may have changed its object; state_new_epoch() is called then, so
 * that recorders forget their sites. Async-signal-safe. */
uint64_t loadmap_unloads(void);

#endif

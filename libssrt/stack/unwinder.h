/* Loads a private copy of libunwind, which the program cannot reach and which is safe in signal
 * handlers. */
#ifndef LIBSSRT_STACK_UNWINDER_H
#define LIBSSRT_STACK_UNWINDER_H

#include <libunwind.h>
#include <stdbool.h>

/* libunwind's functions. This copy takes no locks of its own, so callers hold the runtime's. */
struct unwinder {
    __typeof__(unw_create_addr_space) *create_addr_space;
    __typeof__(unw_set_caching_policy) *set_caching_policy;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    /* libunwind exports this for its own ptrace and core file readers, but no header declares
     * it. */
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);
};

/* Loads the library, and warns if that fails. Not for signal handlers. */
bool unwinder_load(struct unwinder *unwinder);

#endif

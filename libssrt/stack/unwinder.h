/* Loads a libunwind of our own, out of the program's reach and safe in signal handlers. */
#ifndef LIBSSRT_STACK_UNWINDER_H
#define LIBSSRT_STACK_UNWINDER_H

#include <libunwind.h>
#include <stdbool.h>

/* Its functions take no locks of their own: callers hold the runtime's. */
struct unwinder {
    __typeof__(unw_create_addr_space) *create_addr_space;
    __typeof__(unw_set_caching_policy) *set_caching_policy;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    /* Exported for libunwind's own ptrace and core file readers, but in no header. */
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);
};

/* Warns if it fails. Not for signal handlers. */
bool unwinder_load(struct unwinder *unwinder);

#endif

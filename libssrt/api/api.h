/* Declares the API's routines under private names, to which the public names in libss and libssrt
 * forward. Without an experiment they do nothing. Once the experiment has started they are
 * async-signal-safe. */
#ifndef LIBSSRT_API_API_H
#define LIBSSRT_API_API_H

#include "libssrt/sdk/system.h"

/* The routines of the API that have no arguments and no result. */
#define SSRT_PLAIN_ROUTINES(X)                                                                     \
    X(buffer_clear)                                                                                \
    X(experiment_stop)                                                                             \
    X(experiment_init)                                                                             \
    X(experiment_shutdown)                                                                         \
    X(experiment_suspend)                                                                          \
    X(experiment_restart)

#define SSRT_DECLARE_ROUTINE(name) SSRT_PRIVATE void ssrt_api_##name(void);
SSRT_PLAIN_ROUTINES(SSRT_DECLARE_ROUTINE)

/* The label ends after `most` bytes or at a zero byte. */
SSRT_PRIVATE int ssrt_api_caliper_point(const char *label, size_t most);
SSRT_PRIVATE long ssrt_api_interface_routine(int op, void *context);

#endif

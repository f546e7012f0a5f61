/* Asks PAPI, in a helper process, which events this machine can sample. */
#ifndef SSRUN_COUNTERS_H
#define SSRUN_COUNTERS_H

#include "common/error.h"

/* Returns the value for _SPEEDSHOP_HWC_ENCODING, which the caller frees. On failure it returns
 * NULL, and the error gives the reason and some events that would work. `libraries` is the
 * installation's library folder. */
char *counters_encode(const char *libraries, const char *event, struct error *error);

/* Whether an event in the table of experiments can be sampled. If `event` is NULL, whether any
 * event can. */
bool counters_available(const char *libraries, const char *event, struct error *error);

#endif

/* Asks PAPI, in a helper process, which events this machine can sample. */
#ifndef SSRUN_COUNTERS_H
#define SSRUN_COUNTERS_H

#include "common/error.h"

/* The value for _SPEEDSHOP_HWC_ENCODING, which the caller frees; or NULL, with the reason and some
 * events that would work. `libraries` is the installation's library folder. */
char *counters_encode(const char *libraries, const char *event, struct error *error);

/* Whether an event of the table of experiments can be sampled; NULL stands for any at all. */
bool counters_available(const char *libraries, const char *event, struct error *error);

#endif

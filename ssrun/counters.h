/* Asks PAPI, in a helper process, which events this machine can sample. */
#ifndef SSRUN_COUNTERS_H
#define SSRUN_COUNTERS_H

#include "common/error.h"
#include "settings/counter_choices.h"
#include "settings/settings.h"

/* Gives the event that the run is to count, and the value for _SPEEDSHOP_HWC_ENCODING. The caller
 * frees neither. On failure, the error gives the reason and some events that would work.
 * `libraries` is the installation's library folder. Call it only once. */
bool counters_encode(const char *libraries, const struct settings *settings, const char **event,
                     const char **encoding, struct error *error);

/* Returns the first of a preset's choices that can be sampled, or NULL. */
const struct counter_choice *counters_choose(const char *libraries, const char *preset,
                                             struct error *error);

/* Whether any event can be sampled. */
bool counters_available(const char *libraries, struct error *error);

#endif

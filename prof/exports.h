/* The outputs that go to a file or folder of the user's choice. Errors name the option. */
#ifndef PROF_EXPORTS_H
#define PROF_EXPORTS_H

#include "analysis/layout/list.h"
#include "prof/request.h"

/* Adds to the request what its exports need of the profile. False if it has none. */
bool exports_prepare(struct request *request);

/* Whether each may be written, to fail before long work. */
bool exports_check(const struct request *request, struct error *error);
bool exports_write(const struct request *request, const struct view *view, struct error *error);

#endif

/* The three forms of a report on standard output. They choose and order its sections, and ask each
 * experiment only for its tables and lists. */
#ifndef PROF_RENDER_RENDER_H
#define PROF_RENDER_RENDER_H

#include "prof/reports/report.h"

void render_text(const struct report *report, FILE *out);
void render_json(const struct report *report, FILE *out);

/* Fails, before it writes anything, if the run has no such table. */
bool render_csv(const struct report *report, FILE *out, struct error *error);

#endif

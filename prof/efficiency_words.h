/* The POP metrics, as every report gives them. */
#ifndef PROF_EFFICIENCY_WORDS_H
#define PROF_EFFICIENCY_WORDS_H

#include "prof/render/show.h"

/* A paragraph; nothing if they are unknown. */
void efficiency_text(const struct efficiency *efficiency, FILE *out);

#define EFFICIENCY_COLUMNS "parallel|load balance|communication"
void efficiency_cells(struct grid *grid, const struct efficiency *efficiency);

/* Adds "efficiency" to the open object. */
void efficiency_json(struct json *json, const struct efficiency *efficiency);

#endif

/* How ranks, places, stacks and spreads are written in JSON. Each adds to the open object. */
#ifndef ANALYSIS_LAYOUT_JSON_CELLS_H
#define ANALYSIS_LAYOUT_JSON_CELLS_H

#include "analysis/model/stacks.h"
#include "common/json.h"

/* A negative rank gives null. */
void json_rank(struct json *json, const char *key, int64_t rank);

/* The members "function", "dso", "file" and "line", which are null if `place` is NULL. */
void json_place(struct json *json, const struct place *place);
void json_function(struct json *json, const struct function *function);

/* A list of places, innermost first. */
void json_stack(struct json *json, const char *key, const struct stacks *stacks, uint64_t node);

/* A spread over no process gives null. */
void json_spread(struct json *json, const char *key, const struct spread *spread);

void json_warnings(struct json *json, const struct warnings *warnings);

#endif

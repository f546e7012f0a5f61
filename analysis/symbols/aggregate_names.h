/* Reads the function names and source lines that ssaggregate stored in an aggregate, so that the
 * programs and libraries that ran are not needed. A zeroed set is empty. */
#ifndef ANALYSIS_SYMBOLS_AGGREGATE_NAMES_H
#define ANALYSIS_SYMBOLS_AGGREGATE_NAMES_H

#include "analysis/run/warnings.h"
#include "analysis/symbols/debug_info.h"
#include "format/records.h"

struct stored_place {
    struct debug_frame frame;
    size_t depth;      /* 1, plus the number of calls that it is inlined through */
    size_t inlined_at; /* the index of the calling place, if the depth is above 1 */
};

struct stored_path {
    size_t place;
    const char *callee;
    bool followed;
};

struct stored_address {
    size_t place;
    ARRAY(struct stored_path) paths;
};

struct aggregate_names {
    struct map objects;   /* the keys are those of object_index() */
    struct map addresses; /* a key is an index in `objects` and an address */
    ARRAY(struct stored_address) of_address;
    ARRAY(struct stored_place) places;
};

/* Adds one aggregate's names. Damage becomes a warning, which `path` must outlive. */
void aggregate_names_load(struct aggregate_names *stored, const char *path, struct names *names,
                          struct warnings *warnings);

/* Works like debug_info_frames(), but every frame has a function's name. `object` is an index in
 * `stored->objects`, or MAP_MISSING. */
size_t aggregate_names_frames(const struct aggregate_names *stored, size_t object, uint64_t address,
                              struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]);

/* Works like call_paths_find(), for an address that has frames here. */
void aggregate_names_paths(const struct aggregate_names *stored, size_t object, uint64_t address,
                           const struct path_visitor *visitor);
void aggregate_names_free(struct aggregate_names *stored);

#endif

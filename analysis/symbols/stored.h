/* The names that aggregates carry, so that their objects are not needed. Zeroed, there are none. */
#ifndef ANALYSIS_SYMBOLS_STORED_H
#define ANALYSIS_SYMBOLS_STORED_H

#include "analysis/run/warnings.h"
#include "analysis/symbols/debug_info.h"
#include "format/records.h"

struct stored_place {
    struct debug_frame frame;
    size_t inlined_at; /* an index, unless the depth is 1 */
    size_t depth;
};

struct stored {
    struct map objects, address_index;
    ARRAY(size_t) addresses; /* indices of places */
    ARRAY(struct stored_place) places;
};

/* Adds an aggregate's names. `path` must outlive the warnings, which tell of damage. */
void stored_load(struct stored *stored, const char *path, struct names *names,
                 struct warnings *warnings);

/* MAP_MISSING if no aggregate knows the object. `path` is interned. */
size_t stored_object(const struct stored *stored, const char *path,
                     const struct format_object_record *record);

/* Like debug_info_frames(), and each frame has a function's name. */
size_t stored_frames(const struct stored *stored, size_t object, uint64_t address,
                     struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]);
void stored_free(struct stored *stored);

#endif

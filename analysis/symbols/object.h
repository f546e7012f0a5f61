/* Finds the files of one program or shared library that a run used, and names its addresses. */
#ifndef ANALYSIS_SYMBOLS_OBJECT_H
#define ANALYSIS_SYMBOLS_OBJECT_H

#include "analysis/symbols/debug_info.h"
#include "analysis/symbols/elf_file.h"
#include "analysis/symbols/symbol_table.h"

struct object {
    const char *path;                   /* interned */
    struct format_object_record record; /* owns its build id and image */
    size_t stored; /* its index among the aggregates' objects, or MAP_MISSING */
    bool expected, loaded;
    char *problem; /* why its code has no names; NULL once that has been reported */
    struct elf_file file, debug;
    struct symbol_table table;
    struct debug_info *info;
};

/* Returns the object's index in the map, which is the same for all records of one object. An object
 * that is not there is added, or without `add` gives MAP_MISSING. `path` must be interned. */
size_t object_index(struct map *map, const char *path, const struct format_object_record *record,
                    bool add);

struct object *object_new(const char *path, const struct format_object_record *record);

/* Opens the first file that matches, trying the offered paths before the recorded one. Several
 * threads may each load a different object. */
void object_load(struct object *object, const char *const *offers, size_t offer_count,
                 struct names *names);

/* Works like debug_info_frames(), but each frame has a function's name. */
size_t object_frames(struct object *object, uint64_t address, struct names *names,
                     struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]);
void object_free(struct object *object);

#endif

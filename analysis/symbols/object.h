/* One program or shared library that a run used: finds its files and names its addresses. */
#ifndef ANALYSIS_SYMBOLS_OBJECT_H
#define ANALYSIS_SYMBOLS_OBJECT_H

#include "analysis/symbols/debug_info.h"
#include "analysis/symbols/elf_file.h"
#include "analysis/symbols/symbol_table.h"

struct object {
    const char *path;                   /* interned */
    struct format_object_record record; /* owns its build id and image */
    size_t stored;                      /* as stored_object() gives it */
    bool loaded;
    char *problem; /* why its code has no names, until that is reported */
    struct elf_file file, debug;
    struct symbol_table table;
    struct debug_info *info;
};

/* Bytes that are equal for records of the same object. `path` is interned. The caller frees them.
 */
char *object_key(const char *path, const struct format_object_record *record, size_t *size);

struct object *object_new(const char *path, const struct format_object_record *record);

/* Tries the offered paths, then the recorded one. Threads may each load an object of their own. */
void object_load(struct object *object, const char *const *offers, size_t offer_count,
                 struct names *names);

/* Like debug_info_frames(), but there is always a frame, and each has a function's name. */
size_t object_frames(struct object *object, uint64_t address, struct names *names,
                     struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]);
void object_free(struct object *object);

#endif

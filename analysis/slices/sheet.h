/* A table of figures by key and by slice of the run, so that those of any set of slices can be had
 * by merging cells. Zeroed but for its shape, it is empty. */
#ifndef ANALYSIS_SLICES_SHEET_H
#define ANALYSIS_SLICES_SHEET_H

#include "common/map.h"
#include "format/tables.h"

enum { SHEET_KEYS = 6, SHEET_VALUES = 6 };

/* All but a number are pointers into the profile, and may be NULL. */
enum sheet_type { SHEET_NUMBER, SHEET_TEXT, SHEET_FUNCTION, SHEET_PLACE, SHEET_PROCESS };

/* Each list ends at the first entry without a name. The first value is a row's weight. */
struct sheet_shape {
    struct sheet_key_shape {
        const char *name;
        enum sheet_type type;
    } keys[SHEET_KEYS];
    struct sheet_value_shape {
        const char *name;
        bool seconds;
        enum format_merge merge;
    } values[SHEET_VALUES];
};

struct sheet_key {
    uint64_t words[SHEET_KEYS];
};

struct sheet_values {
    double of[SHEET_VALUES];
};

struct sheet_cell {
    uint32_t row, slice;
    struct sheet_values values;
};

struct sheet {
    const struct sheet_shape *shape;
    struct map rows, index;
    ARRAY(struct sheet_cell) cells;
    size_t dropped; /* rows, by sheet_trim() */
};

#define SHEET_KEY(...) ((struct sheet_key){{__VA_ARGS__}})
#define SHEET_VALUES(...) ((struct sheet_values){{__VA_ARGS__}})

void sheet_add(struct sheet *sheet, uint32_t slice, struct sheet_key key,
               struct sheet_values values);

/* Ends the adding, and sorts the cells by slice. */
void sheet_finish(struct sheet *sheet);

/* Drops a finished sheet's lightest rows until about `most` cells are left. A row counts by its
 * share of the whole run and of each slice, so one that fills a short phase stays. A row is never
 * dropped before a later one that is no heavier in any slice. */
void sheet_trim(struct sheet *sheet, size_t most);
void sheet_free(struct sheet *sheet);

static inline uint32_t sheet_add_row(struct sheet *sheet, struct sheet_key key) {
    return (uint32_t)map_add(&sheet->rows, &key, sizeof key, NULL);
}

static inline bool sheet_has_row(const struct sheet *sheet, struct sheet_key key) {
    return map_find(&sheet->rows, &key, sizeof key) != MAP_MISSING;
}

static inline const struct sheet_key *sheet_key_of(const struct sheet *sheet, size_t row) {
    return map_key(&sheet->rows, row);
}

#endif

/* The figures of the HTML report, as JSON. prof/html/types.d.ts describes it for the script; it is
 * no public format, since each page carries the script that reads it. */
#ifndef PROF_HTML_DATA_H
#define PROF_HTML_DATA_H

#include "analysis/slices/lanes.h"
#include "prof/render/reports.h"

/* Whatever is named is written once, in a list of its type, and elsewhere as its number. */
struct html_data {
    struct json json;
    const struct view *view;
    const struct slices *slices;
    const struct lanes *lanes; /* or NULL */
    struct map named[SHEET_PROCESS + 1];
    struct map quoted; /* the places whose source is wanted */
};

/* The caller frees the text. NULL if memory runs out. */
char *html_data_make(const struct view *view, size_t *size);

/* Writes the number of a text, function, place or process: from 1, or 0 for NULL. */
void html_data_name(struct html_data *data, const char *key, enum sheet_type type,
                    const void *item);
void html_data_quote(struct html_data *data, const struct place *place);

/* An item of a long list. Printing it as an integer is several times faster. */
static inline void html_data_whole(struct json *json, double whole) {
    if (whole >= 0 && whole < 0x1p64)
        json_count(json, NULL, (uint64_t)whole);
    else
        json_real(json, NULL, whole);
}

void html_sheets_write(struct html_data *data);
void html_timeline_write(struct html_data *data);
void html_stuck_write(struct html_data *data);
void html_source_write(struct html_data *data);

#endif

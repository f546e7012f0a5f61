/* The source around the places that the report lists first. */
#include "common/order.h"
#include "prof/html/data.h"
#include "prof/reports/source_file.h"

#include <errno.h>

enum { CONTEXT = 4, QUOTED_MAX = 3000 };

struct quote {
    const char *file;
    uint64_t line;
};

void html_data_quote(struct html_data *data, const struct place *place) {
    if (place && place->file && place->line && map_count(&data->quoted) < QUOTED_MAX)
        map_add(&data->quoted, &(struct quote){place->file, place->line}, sizeof(struct quote),
                NULL);
}

static int compare_quotes(const void *left, const void *right) {
    const struct quote *a = left, *b = right;
    return strcmp(a->file, b->file) ?: ORDER(a->line, b->line);
}

static void write_lines(struct json *json, FILE *file, const struct quote *next,
                        const struct quote *end) {
    char text[SOURCE_FILE_LINE_BYTES], number[24];
    for (uint64_t line = 1; next < end && source_file_line(file, text); line++) {
        snprintf(number, sizeof number, "%llu", (unsigned long long)line);
        if (line + CONTEXT >= next->line)
            json_text(json, number, text);
        while (next < end && next->line + CONTEXT <= line)
            next++;
    }
}

static void write_file(struct html_data *data, const struct quote *first, const struct quote *end) {
    struct json *json = &data->json;
    bool changed = false;
    FILE *file = source_file_open(first->file, data->view->profile->processes.items[0]->started_ns,
                                  &changed);
    const char *problem = file ? NULL : strerror(errno);
    json_object(json, NULL);
    html_data_name(data, "path", HTML_TEXT, first->file);
    json_text(json, "problem", problem);
    json_count(json, "changed", changed);
    json_object(json, "lines");
    if (file) {
        write_lines(json, file, first, end);
        fclose(file);
    }
    json_end(json);
    json_end(json);
}

void html_source_write(struct html_data *data) {
    size_t count = map_count(&data->quoted);
    struct quote *quotes = memory_zeroed(count, sizeof *quotes);
    for (size_t i = 0; i < count; i++)
        quotes[i] = *(const struct quote *)map_key(&data->quoted, i);
    qsort(quotes, count, sizeof *quotes, compare_quotes);
    json_array(&data->json, "sources");
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(quotes[end].file, quotes[first].file) == 0)
            end++;
        write_file(data, &quotes[first], &quotes[end]);
    }
    json_end(&data->json);
    free(quotes);
}

/* pprof's profile.proto, with a sample type for each metric. Its fields may come in any order, so a
 * string, function or location is written when it is first needed. */
#include "common/escape.h"
#include "prof/export/pprof_wire.h"
#include "prof/export/profile_exports.h"

#define NANOSECONDS 1e9

enum { FLUSH_BYTES = 1 << 16 };

/* The numbers of the fields. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_TYPE
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_LINE };

struct pprof {
    const struct profile *profile;
    metric_list metrics;
    wire_bytes message;
    struct map strings, mappings, functions, locations;
    struct map samples;   /* by stack node */
    ARRAY(double) values; /* of each sample, by metric */
};

static uint64_t string_id(struct pprof *pprof, const char *text) {
    text = text ?: "";
    bool added;
    uint64_t id = map_add(&pprof->strings, text, strlen(text), &added);
    if (added) {
        char *escaped = escape_text(text, strlen(text));
        wire_text(&pprof->message, PROFILE_STRING, escaped);
        free(escaped);
    }
    return id;
}

/* A mapping says that it has all its names already, so that pprof does not look for the file. */
static uint64_t mapping_id(struct pprof *pprof, const char *path) {
    uint64_t file = string_id(pprof, path);
    bool added;
    uint64_t id = map_add(&pprof->mappings, &file, sizeof file, &added) + 1;
    if (added) {
        wire_bytes mapping = {0};
        wire_number(&mapping, MAPPING_ID, id);
        wire_number(&mapping, MAPPING_FILE, file);
        for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
            wire_number(&mapping, field, true);
        wire_nest(&pprof->message, PROFILE_MAPPING, &mapping);
    }
    return id;
}

/* In pprof a line has no file of its own, so a function with lines in two files becomes two. */
static uint64_t function_id(struct pprof *pprof, const struct place *place) {
    const struct function *function = place->function;
    uint64_t key[] = {string_id(pprof, function->name), string_id(pprof, place->file),
                      place->file == function->file ? function->line : 0};
    bool added;
    uint64_t id = map_add(&pprof->functions, key, sizeof key, &added) + 1;
    if (added) {
        wire_bytes entry = {0};
        wire_number(&entry, FUNCTION_ID, id);
        wire_number(&entry, FUNCTION_NAME, key[0]);
        wire_number(&entry, FUNCTION_FILE, key[1]);
        wire_number(&entry, FUNCTION_LINE, key[2]);
        wire_nest(&pprof->message, PROFILE_FUNCTION, &entry);
    }
    return id;
}

static uint64_t location_id(struct pprof *pprof, const struct place *place) {
    bool added;
    uint64_t id = map_add(&pprof->locations, &place->id, sizeof place->id, &added) + 1;
    if (added) {
        wire_bytes location = {0}, line = {0};
        wire_number(&line, LINE_FUNCTION, function_id(pprof, place));
        wire_number(&line, LINE_NUMBER, place->line);
        wire_number(&location, LOCATION_ID, id);
        wire_number(&location, LOCATION_MAPPING, mapping_id(pprof, place->function->dso));
        wire_nest(&location, LOCATION_LINE, &line);
        wire_nest(&pprof->message, PROFILE_LOCATION, &location);
    }
    return id;
}

static double scale_of(const struct metric *metric) {
    return metric_is_seconds(metric) ? NANOSECONDS : 1;
}

static void put_type(struct pprof *pprof, unsigned field, const struct metric *metric) {
    const char *unit = metric_is_seconds(metric)            ? "nanoseconds"
                       : strcmp(metric->unit, "bytes") == 0 ? "bytes"
                                                            : "count";
    wire_bytes type = {0};
    wire_number(&type, TYPE_NAME, string_id(pprof, metric->name));
    wire_number(&type, TYPE_UNIT, string_id(pprof, unit));
    wire_nest(&pprof->message, field, &type);
}

static void put_comment(struct pprof *pprof, char *text) {
    wire_number(&pprof->message, PROFILE_COMMENT, string_id(pprof, text));
    free(text);
}

static void put_heading(struct pprof *pprof) {
    const struct profile *profile = pprof->profile;
    const struct process *first = profile->processes.items[0];
    const struct metric *leading = pprof->metrics.items[0];
    string_id(pprof, "");
    mapping_id(pprof, first->path); /* the first is taken for the program */
    array_each (metric, &pprof->metrics)
        put_type(pprof, PROFILE_SAMPLE_TYPE, *metric);
    wire_number(&pprof->message, PROFILE_DEFAULT_TYPE, string_id(pprof, leading->name));
    put_type(pprof, PROFILE_PERIOD_TYPE, leading);
    if (leading->sampled) {
        wire_number(&pprof->message, PROFILE_PERIOD,
                    profile_exports_whole(leading->period, scale_of(leading)));
        put_comment(pprof, memory_printf("samples: %s, in %s", leading->experiment, leading->unit));
    }
    double longest = 0;
    array_each (process, &profile->processes)
        if ((*process)->times.seconds > longest)
            longest = (*process)->times.seconds;
    wire_number(&pprof->message, PROFILE_TIME, first->started_ns);
    wire_number(&pprof->message, PROFILE_DURATION, profile_exports_whole(longest, NANOSECONDS));
    for (size_t i = 0; i < warnings_count(&profile->warnings); i++)
        put_comment(pprof, warnings_text(&profile->warnings, i));
}

static void gather_samples(struct pprof *pprof) {
    size_t width = pprof->metrics.count;
    for (size_t column = 0; column < width; column++) {
        const struct metric *metric = pprof->metrics.items[column];
        rows_each (const struct row_keys, row, &results_table(metric->results, "stacks")->rows) {
            double value = metric_weight(metric, row).value;
            if (!(value > 0))
                continue;
            bool added;
            size_t sample = map_add(&pprof->samples, &row->stack, sizeof row->stack, &added);
            if (added)
                array_extend(&pprof->values, width);
            pprof->values.items[sample * width + column] += value;
        }
    }
}

static void put_sample(struct pprof *pprof, size_t sample) {
    const struct stack_node *nodes = pprof->profile->stacks.nodes.items;
    wire_bytes entry = {0}, list = {0};
    for (uint64_t node = *(const uint64_t *)map_key(&pprof->samples, sample); node;
         node = nodes[node].caller)
        wire_varint(&list, location_id(pprof, nodes[node].place));
    wire_nest(&entry, SAMPLE_LOCATIONS, &list);
    const double *value = &pprof->values.items[sample * pprof->metrics.count];
    array_each (metric, &pprof->metrics)
        wire_varint(&list, profile_exports_whole(*value++, scale_of(*metric)));
    wire_nest(&entry, SAMPLE_VALUES, &list);
    wire_nest(&pprof->message, PROFILE_SAMPLE, &entry);
}

bool pprof_write(const struct view *view, FILE *out, struct error *error) {
    struct pprof pprof = {.profile = view->profile};
    struct wire_gzip gzip;
    if (!profile_exports_metrics(view, &pprof.metrics, error))
        return false;
    bool ok = wire_gzip_start(&gzip, out) || error_set(error, "zlib cannot start: out of memory");
    if (ok) {
        put_heading(&pprof);
        gather_samples(&pprof);
        for (size_t row = 0; row < map_count(&pprof.samples); row++) {
            put_sample(&pprof, row);
            if (pprof.message.count >= FLUSH_BYTES)
                wire_gzip_write(&gzip, &pprof.message, false);
        }
        wire_gzip_write(&gzip, &pprof.message, true);
    }
    map_free(&pprof.strings);
    map_free(&pprof.mappings);
    map_free(&pprof.functions);
    map_free(&pprof.locations);
    map_free(&pprof.samples);
    array_free(&pprof.values);
    array_free(&pprof.metrics);
    return ok;
}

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

struct sample {
    const char *call;
    const struct place *place;
    uint64_t caller;
};

struct pprof {
    const struct profile *profile;
    measure_list measures;
    wire_bytes message;
    struct map strings, mappings, functions, locations;
    struct map samples;
    ARRAY(double) values; /* of each sample, by measure */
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

/* It claims all its names, so that pprof does not look for the file. */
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

/* A line has no file of its own there, so a function with lines in two files is two. */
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

/* `identity` is the address of the place, or of the name that it was made up for. */
static uint64_t location_id(struct pprof *pprof, const void *identity, const struct place *place) {
    bool added;
    uint64_t id = map_add(&pprof->locations, &identity, sizeof identity, &added) + 1;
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

static double scale_of(const struct measure *measure) {
    return measure_is_seconds(measure) ? NANOSECONDS : 1;
}

static void put_type(struct pprof *pprof, unsigned field, const struct measure *measure) {
    const char *unit = measure_is_seconds(measure)           ? "nanoseconds"
                       : strcmp(measure->unit, "bytes") == 0 ? "bytes"
                                                             : "count";
    wire_bytes type = {0};
    wire_number(&type, TYPE_NAME, string_id(pprof, measure->name));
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
    const struct measure *leading = pprof->measures.items;
    string_id(pprof, "");
    mapping_id(pprof, first->path); /* the first is taken for the program */
    array_each (measure, &pprof->measures)
        put_type(pprof, PROFILE_SAMPLE_TYPE, measure);
    wire_number(&pprof->message, PROFILE_DEFAULT_TYPE, string_id(pprof, leading->name));
    put_type(pprof, PROFILE_PERIOD_TYPE, leading);
    if (leading->metric == &profile->samples) {
        wire_number(&pprof->message, PROFILE_PERIOD,
                    profile_exports_whole(profile->samples.period, scale_of(leading)));
        put_comment(
            pprof, memory_printf("samples: %s, in %s", profile->samples.experiment, leading->unit));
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
    size_t width = pprof->measures.count;
    for (size_t column = 0; column < width; column++) {
        measured_stacks stacks = measure_stacks(&pprof->measures.items[column], pprof->profile);
        array_each (stack, &stacks) {
            struct sample sample = {stack->call, stack->place, stack->caller};
            bool added;
            size_t row = map_add(&pprof->samples, &sample, sizeof sample, &added);
            if (added)
                array_extend(&pprof->values, width);
            pprof->values.items[row * width + column] += stack->value;
        }
        array_free(&stacks);
    }
}

static void put_sample(struct pprof *pprof, size_t row) {
    const struct sample *sample = map_key(&pprof->samples, row);
    const struct stack_node *nodes = pprof->profile->stacks.nodes.items;
    wire_bytes entry = {0}, list = {0};
    if (sample->call) {
        struct function call = {.name = sample->call, .dso = "[MPI]"};
        wire_varint(&list, location_id(pprof, sample->call, &(struct place){.function = &call}));
    }
    wire_varint(&list, location_id(pprof, sample->place, sample->place));
    for (uint64_t node = sample->caller; node; node = nodes[node].caller)
        wire_varint(&list, location_id(pprof, nodes[node].place, nodes[node].place));
    wire_nest(&entry, SAMPLE_LOCATIONS, &list);
    const double *value = &pprof->values.items[row * pprof->measures.count];
    array_each (measure, &pprof->measures)
        wire_varint(&list, profile_exports_whole(*value++, scale_of(measure)));
    wire_nest(&entry, SAMPLE_VALUES, &list);
    wire_nest(&pprof->message, PROFILE_SAMPLE, &entry);
}

bool pprof_write(const struct view *view, FILE *out, struct error *error) {
    struct pprof pprof = {.profile = view->profile};
    struct wire_gzip gzip;
    if (!profile_exports_measures(view, &pprof.measures, error))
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
    array_free(&pprof.measures);
    return ok;
}

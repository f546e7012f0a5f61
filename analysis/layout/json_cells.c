#include "analysis/layout/json_cells.h"

#include "common/scratch.h"

enum { CALLERS_MAX = 20 };

void json_rank(struct json *json, const char *key, int64_t rank) {
    json_count_if(json, key, rank >= 0, (uint64_t)rank);
}

static void json_frame(struct json *json, const struct place *place) {
    const struct function *function = place->function;
    json_text(json, "function", function->name);
    json_text(json, "dso", function->dso ? names_base(function->dso) : NULL);
    json_text(json, "file", place->file);
    json_count_if(json, "line", place->line, place->line);
    if (place->last_line)
        json_count(json, "last_line", place->last_line);
    if (place->number)
        json_count(json, "call_number", place->number);
}

void json_place(struct json *json, const struct place *place) {
    static const struct function unknown;
    static const struct place nowhere = {.function = &unknown};
    place = place ?: &nowhere;
    json_frame(json, place);
    caller_array callers = function_callers(place->function);
    if (!callers.count)
        return;
    json_array(json, "called_from");
    for (size_t i = 0; i < callers.count && i < CALLERS_MAX; i++)
        json_text(json, NULL,
                  callers.items[i].function ? callers.items[i].function->name : "[unknown]");
    json_end(json);
    array_free(&callers);
}

void json_function(struct json *json, const struct function *function) {
    json_frame(json, &(struct place){function, function->file, .line = function->line});
}

void json_stack(struct json *json, const char *key, const struct stacks *stacks, uint64_t node) {
    json_array(json, key);
    for (; node; node = stacks->nodes.items[node].caller) {
        json_object(json, NULL);
        json_frame(json, stacks->nodes.items[node].place);
        json_end(json);
    }
    json_end(json);
}

void json_spread(struct json *json, const char *key, const struct spread *spread) {
    if (!spread->least) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_real(json, "min", spread->min);
    json_real(json, "mean", spread->mean);
    json_real(json, "max", spread->max);
    json_rank(json, "min_rank", spread->least->rank);
    json_rank(json, "max_rank", spread->most->rank);
    json_end(json);
}

void json_warnings(struct json *json, const struct warnings *warnings) {
    json_array(json, "warnings");
    for (size_t i = 0; i < warnings_count(warnings); i++)
        json_text(json, NULL, scratch_keep(warnings_text(warnings, i)));
    json_end(json);
}

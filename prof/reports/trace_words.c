/* A trace's findings in plain words. */
#include "common/text.h"
#include "prof/reports/trace_reports.h"

/* A wait gets a sentence from this share of the longest, and a cause or a function a mention from
 * this share of its wait. */
#define LEADING_SHARE 0.1
#define MAIN_CAUSE_SHARE 0.1
#define ONLY_CAUSE_SHARE 0.95
#define FUNCTION_SHARE 0.15

enum { FUNCTIONS_MAX = 3 };

const char *trace_words_site(const struct trace_site *site) {
    const struct place *place = site->place;
    if (place->file && place->line)
        return scratch_printf("%s at %s:%u", site->call, names_base(place->file), place->line);
    return scratch_printf("%s in %s", site->call, place->function->name);
}

const char *trace_words_stretch(const struct trace_stretch *stretch) {
    const char *from =
        stretch->from ? trace_words_site(stretch->from) : scratch_printf("the start");
    const char *to = stretch->to ? trace_words_site(stretch->to) : scratch_printf("the end");
    const char *text = stretch->inside ? scratch_printf("inside %s", to)
                                       : scratch_printf("from %s to %s", from, to);
    return text;
}

const char *trace_words_ranks(const struct trace_code *code) {
    int rank = code->stretch.process->rank;
    return code->ranks == 1
               ? scratch_printf("rank %d", rank)
               : scratch_printf("%zu ranks (%.0f%% on rank %d)", code->ranks,
                                show_percent((double)code->most, (double)code->stretch.time), rank);
}

const char *trace_words_point(const struct point *point) {
    return point->label
               ? scratch_printf("%s", point->label)
               : scratch_printf("point %u (%s)", point->number, point_kind_name(point->kind));
}

static int64_t prominence_of(const struct trace_wait_site *wait) {
    return wait->direct > wait->time / 2 ? wait->time : wait->direct;
}

size_t trace_words_leading(const struct trace *trace, const struct trace_wait_site **leading) {
    const struct trace_wait_site *waits = trace->wait_sites.items;
    size_t count = 0;
    array_each (wait, &trace->wait_sites) {
        if (count && (double)wait->time < LEADING_SHARE * (double)waits[0].time &&
            prominence_of(wait) < prominence_of(leading[0]))
            continue;
        size_t at = count < TRACE_LEADING_MAX ? count++ : count;
        for (; at && prominence_of(leading[at - 1]) < prominence_of(wait); at--)
            if (at < TRACE_LEADING_MAX)
                leading[at] = leading[at - 1];
        if (at < TRACE_LEADING_MAX)
            leading[at] = wait;
    }
    return count;
}

static void add_words(struct text *text, const char *before, const char *words) {
    text_add(text, "%s%s", before, words);
}

/* Long names are not repeated: a site beside the one that waited is "there". */
static const char *site_beside(const struct trace_site *site, const struct trace_site *waiting) {
    bool same = !site->place->line && site->place->function->dso &&
                site->place->function == waiting->place->function;
    return site == waiting ? scratch_printf("that same call")
           : same          ? scratch_printf("%s there", site->call)
                           : trace_words_site(site);
}

static void add_functions(struct text *text, const struct trace *trace,
                          const struct trace_wait_site *wait) {
    size_t count = 0;
    array_each (late, &trace->late_functions) {
        if (late->process != wait->cause || late->site != wait->cause_site ||
            late->share < FUNCTION_SHARE || count == FUNCTIONS_MAX)
            continue;
        if (!count++)
            text_add(text, "; meanwhile rank %d was in", late->process->rank);
        text_add(text, "%s %s (%.0f%%)", count > 1 ? "," : "", late->function->name,
                 100 * late->share);
    }
}

static void add_cause(struct text *text, const struct trace *trace,
                      const struct trace_wait_site *wait) {
    double share = (double)wait->caused / (double)wait->time;
    if (share < MAIN_CAUSE_SHARE) {
        text_add(text, ", and no one cause stands out: the largest is rank %d, with %.1f%%",
                 wait->cause->rank, 100 * share);
        return;
    }
    if (share < ONLY_CAUSE_SHARE) {
        add_words(text, ", ", show_duration(trace_seconds(wait->caused)));
        text_add(text, " of it");
    }
    if (wait->ranks == 1 && wait->cause == wait->process)
        text_add(text, " for another of its threads");
    else
        text_add(text, " for rank %d", wait->cause->rank);
    add_words(text, ", which was late to ", site_beside(wait->cause_site, wait->site));
    if (trace_words_is_indirect(wait))
        add_words(text, " because it was itself held up in ",
                  site_beside(wait->indirect.site, wait->site));
    else
        add_functions(text, trace, wait);
}

const char *trace_words_wait(const struct trace *trace, const struct trace_wait_site *wait) {
    struct text text = {0};
    if (wait->ranks == 1)
        text_add(&text, "rank %d", wait->process->rank);
    else
        text_add(&text, "%zu ranks together", wait->ranks);
    add_words(&text, " waited ", show_duration(trace_seconds(wait->time)));
    add_words(&text, " in ", trace_words_site(wait->site));
    if (wait->cause)
        add_cause(&text, trace, wait);
    return scratch_keep(text_take(&text));
}

void trace_json_site(struct json *json, const char *key, const struct trace_site *site) {
    if (!site) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_text(json, "call", site->call);
    json_place(json, site->place);
    json_end(json);
}

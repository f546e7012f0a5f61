/* The first screen of -waits: who waited for whom, and how far the answer can be trusted. */
#include "common/text.h"
#include "prof/reports/trace_reports.h"

static void print_waits(const struct trace *trace, FILE *out) {
    const struct trace_wait_site *leading[TRACE_LEADING_MAX];
    for (size_t i = 0, count = trace_words_leading(trace, leading); i < count; i++) {
        const char *sentence = trace_words_wait(trace, leading[i]);
        show_prose(out, "%s.", sentence);
        fputc('\n', out);
    }
}

static void print_share(const struct trace *trace, FILE *out) {
    static const char *const kinds[WAIT_KINDS] = {"for late senders", "for late receivers",
                                                  "at collectives"};
    struct text parts = {0};
    double waited = 0;
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        if (!trace->waited[kind])
            continue;
        const char *time = show_duration(trace_seconds(trace->waited[kind]));
        text_add(&parts, "%s%s %s", parts.bytes.count ? ", " : "", time, kinds[kind]);
        waited += trace_seconds(trace->waited[kind]);
    }
    const char *text = scratch_keep(text_take(&parts));
    double whole =
        fmax(trace_seconds(trace->running), fmax(waited, trace_seconds(trace->communicating)));
    if (waited > 0)
        show_prose(out,
                   "MPI takes %.1f%% of the ranks' time, and waiting for another rank %.1f%%: %s.",
                   show_percent(fmax(waited, trace_seconds(trace->communicating)), whole),
                   show_percent(waited, whole), text);
    else
        show_prose(out, "No rank waited for another that has a trace.");
}

/* Starting MPI is on every path, and is not the user's to shorten. */
static void print_path(const struct trace *trace, FILE *out) {
    array_each (code, &trace->path_code) {
        const struct trace_stretch *stretch = &code->stretch;
        if (stretch->inside &&
            mpi_call_classes(stretch->to->call) & (CLASS_INITIALIZES | CLASS_FINALIZES))
            continue;
        const char *whole = show_duration(trace_seconds(trace->path_time));
        const char *part = show_duration(trace_seconds(stretch->time));
        const char *where = trace_words_stretch(stretch);
        const char *who = trace_words_ranks(code);
        show_prose(out, "The critical path is %s long, and spends %s %s, on %s.", whole, part,
                   where, who);
        return;
    }
}

static void print_matching(const struct match_counts *counts, FILE *out) {
    if (counts->unmatched_sends || counts->unmatched_receives)
        show_prose(out, "%" PRIu64 " send%s and %" PRIu64 " receive%s are unmatched; see below.",
                   counts->unmatched_sends, show_plural(counts->unmatched_sends),
                   counts->unmatched_receives, show_plural(counts->unmatched_receives));
    else if (counts->matched)
        show_prose(out, "Every message is matched.");
    if (counts->incomplete_collectives)
        show_prose(out, "%" PRIu64 " collective%s not entered by every rank; see below.",
                   counts->incomplete_collectives,
                   counts->incomplete_collectives == 1 ? " was" : "s were");
}

static void print_clocks(const struct trace *trace, FILE *out) {
    const char *error = show_duration(isinf(trace->clock_error) ? 0 : trace->clock_error);
    const char *repair = show_duration(trace->largest_repair);
    if (trace->clocks.count == 1)
        show_prose(out, "All ranks read one clock, so no time was corrected.");
    else if (isinf(trace->clock_error))
        show_prose(out, "The messages do not bound the error of all %zu clocks; see below.",
                   trace->clocks.count);
    else
        show_prose(out, "%zu clocks were fitted to the messages, each to within %s.",
                   trace->clocks.count, error);
    if (trace->repaired)
        show_prose(out,
                   "%" PRIu64 " messages and collectives then still ended too early, so times were "
                   "moved forward by up to %s.",
                   trace->repaired, repair);
}

void wait_summary_text(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    const struct match_counts *counts = &trace->counts;
    size_t ranks = 0;
    array_each (rank, &trace->ranks)
        ranks += rank->shown;
    show_title(out,
               "Summary of waiting: %" PRIu64 " message%s and %" PRIu64 " collective%s on %zu "
               "rank%s, from %.4f to %.4f s",
               counts->matched, show_plural(counts->matched), counts->collectives,
               show_plural(counts->collectives), ranks, show_plural(ranks),
               trace_seconds(trace->start), trace_seconds(trace->end));
    print_waits(trace, out);
    print_share(trace, out);
    if (ranks > 1 && efficiency_sentence(&trace->efficiency))
        show_prose(out, "%s", efficiency_sentence(&trace->efficiency));
    print_path(trace, out);
    print_matching(counts, out);
    print_clocks(trace, out);
}

void wait_summary_json(const struct view *view, struct json *json) {
    const struct trace *trace = view->profile->trace;
    json_object(json, "trace");
    json_real(json, "start", trace_seconds(trace->start));
    json_real(json, "end", trace_seconds(trace->end));
    json_count(json, "calls", trace->calls);
    json_array(json, "findings");
    const struct trace_wait_site *leading[TRACE_LEADING_MAX];
    for (size_t i = 0, count = trace_words_leading(trace, leading); i < count; i++) {
        const char *sentence = trace_words_wait(trace, leading[i]);
        json_text(json, NULL, sentence);
    }
    json_end(json);
    efficiency_json(json, &trace->efficiency);
    json_array(json, "ranks");
    array_each (rank, &trace->ranks) {
        json_object(json, NULL);
        json_rank(json, "rank", rank->process->rank);
        json_real(json, "waited_seconds", rank->shown ? trace_seconds(rank->waited) : NAN);
        json_real(json, "caused_seconds", trace_seconds(rank->caused));
        json_real(json, "critical_seconds", trace_seconds(rank->on_path));
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

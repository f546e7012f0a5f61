/* The first screen of -waits: who waited for whom, and how far the answer can be trusted. */
#include "analysis/diagnostics/cores.h"
#include "common/text.h"
#include "prof/reports/waits.h"

#include <ctype.h>

/* Of all waiting; less than this in MPI_Finalize and its like is not worth a sentence. */
#define ENDING_SHARE 0.05

/* This report starts a finding in lower case, and so does its JSON, which also omits the full stop.
 */
static const char *as_clause(const struct finding *finding) {
    const char *text = finding->text;
    return scratch_printf("%c%.*s", tolower(*text), (int)strlen(text) - 2, text + 1);
}

static void print_findings(const struct profile *profile, FILE *out) {
    struct findings findings = {0};
    trace_findings(profile, &profile->whole, &findings);
    array_each (finding, &findings.list) {
        show_prose(out, "%s.", as_clause(finding));
        fputc('\n', out);
    }
    array_free(&findings.list);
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
    if (waited > 0 && isnan(trace->waiting_share))
        show_prose(out, "MPI takes %.1f%% of the ranks' time. They waited %s.",
                   100 * trace->mpi_share, text);
    else if (waited > 0)
        show_prose(out,
                   "MPI takes %.1f%% of the ranks' time, and waiting for another rank %.1f%%: %s.",
                   100 * trace->mpi_share, 100 * trace->waiting_share, text);
    else if (trace->ranks.rows.count == 1)
        show_prose(out,
                   "MPI takes %.1f%% of the time. Only one rank has a trace, so no wait for "
                   "another can show.",
                   100 * trace->mpi_share);
    else
        show_prose(out,
                   "MPI takes %.1f%% of the ranks' time. No %s waited for %s that has a trace.",
                   100 * trace->mpi_share, trace->unfinished ? "finished call" : "rank",
                   trace->unfinished ? "a rank" : "another");
    if (trace->waiting_share > trace->mpi_share + 0.001 && !trace->truncated)
        show_prose(out, "Waiting includes the time between polls, which is outside MPI.");
    double ending = 0;
    rows_each (const struct wait_site_row, site, &trace->wait_sites.rows)
        if (mpi_call_classes(site->all.call->call) & (CLASS_INITIALIZES | CLASS_FINALIZES))
            ending += trace_seconds(site->all.time);
    if (ending > ENDING_SHARE * waited)
        show_prose(out,
                   "The shares leave out starting and ending MPI, which has %s of that waiting.",
                   show_duration(ending));
    if (trace->unfinished)
        show_prose(out,
                   "%" PRIu64
                   " call%s had not returned, which counts as time in MPI but not as waiting; "
                   "see `prof -stuck`.",
                   trace->unfinished, show_plural(trace->unfinished));
    if (trace->truncated)
        show_prose(out,
                   "The trace of rank %d stops at %.4f s. The share of waiting and the critical "
                   "path cover only the time until then.",
                   trace->truncated->rank, trace_seconds(trace->truncated_at));
}

/* Names the longest piece of the path, but not the start or the end of MPI. Those are on every
 * path, and the user cannot shorten them. */
static void print_path(const struct trace *trace, FILE *out) {
    rows_each (const struct path_row, row, &trace->path.rows) {
        if (row->inside && mpi_call_classes(row->to->call) & (CLASS_INITIALIZES | CLASS_FINALIZES))
            continue;
        show_prose(out, "The critical path is %s long, and spends %s %s, on %s.",
                   show_duration(trace_seconds(trace->path_time)),
                   show_duration(trace_seconds(row->time)), waits_path_code(row),
                   waits_path_ranks(row));
        return;
    }
}

static const char *counted(uint64_t count, const char *noun) {
    return count ? scratch_printf("%" PRIu64 " %s%s", count, noun, show_plural(count)) : "";
}

static const char *split_sentence(const struct trace *trace) {
    const struct efficiency *efficiency = &trace->efficiency;
    if (isnan(efficiency->transfer))
        return "";
    return scratch_printf(
        " Communication efficiency is serialisation %.1f%% times transfer %.1f%%.",
        100 * efficiency->serialisation, 100 * efficiency->transfer);
}

static void print_matching(const struct match_counts *counts, FILE *out) {
    uint64_t sends = counts->unmatched_sends, receives = counts->unmatched_receives;
    if (sends || receives)
        show_prose(out, "%s%s%s %s unmatched; see below.", counted(sends, "send"),
                   sends && receives ? " and " : "", counted(receives, "receive"),
                   sends + receives > 1 ? "are" : "is");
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
    if (trace->ranks.rows.count == 1)
        return;
    if (trace->clocks.rows.count == 1)
        show_prose(out, "All ranks read one clock, so no time was corrected.");
    else if (isinf(trace->clock_error))
        show_prose(out, "The messages do not bound the error of all %zu clocks; see below.",
                   trace->clocks.rows.count);
    else
        show_prose(out, "%zu clocks were fitted to the messages, each to within %s.",
                   trace->clocks.rows.count, error);
    if (trace->repaired)
        show_prose(out,
                   "%" PRIu64 " %s then still ended too early, so times were "
                   "moved forward by up to %s.",
                   trace->repaired,
                   trace->repaired > 1 ? "messages and collectives" : "message or collective",
                   repair);
}

void wait_summary_text(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    const struct match_counts *counts = &trace->counts;
    size_t ranks = 0;
    rows_each (const struct rank_row, rank, &trace->ranks.rows)
        ranks += rank->waited >= 0;
    const char *start = scratch_printf("%.4f", trace_seconds(trace->start));
    const char *end = scratch_printf("%.4f", trace_seconds(trace->end));
    show_title(out,
               "Summary of waiting: %" PRIu64 " message%s and %" PRIu64 " collective%s on %zu "
               "rank%s, %s s",
               counts->matched, show_plural(counts->matched), counts->collectives,
               show_plural(counts->collectives), ranks, show_plural(ranks),
               strcmp(start, end) ? scratch_printf("from %s to %s", start, end)
                                  : scratch_printf("at %s", start));
    print_findings(view->profile, out);
    if (trace->has_mpi)
        print_share(trace, out);
    else
        show_prose(out, "The trace holds no MPI call.");
    if (ranks > 1 && efficiency_sentence(&trace->efficiency))
        show_prose(out, "%s%s%s", efficiency_sentence(&trace->efficiency), split_sentence(trace),
                   cores_caveat(&view->profile->whole));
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
    json_real(json, "mpi_share", trace->mpi_share);
    json_real(json, "waiting_share", trace->waiting_share);
    struct findings findings = {0};
    trace_findings(view->profile, &view->profile->whole, &findings);
    json_array(json, "findings");
    array_each (finding, &findings.list)
        json_text(json, NULL, as_clause(finding));
    json_end(json);
    array_free(&findings.list);
    efficiency_json(json, &trace->efficiency);
    static const struct list ranks = {
        .columns = "process waited_seconds=waited caused_seconds=caused critical_seconds=on_path"};
    listing_json(listing_of(view, &ranks, &trace->ranks), "ranks", json);
    json_end(json);
}

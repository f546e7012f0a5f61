/* The text listing. */
#include "analysis/diagnostics/findings.h"
#include "prof/render/render.h"
#include "prof/reports/reports.h"
#include "prof/reports/stuck.h"
#include "prof/reports/waits.h"
#include "prof/reports/whatif.h"

/* The usual layout is the metrics' totals, the findings, and then the lists. */
static void print_experiment(const struct results *results, const struct view *view, FILE *out) {
    const struct descriptor *descriptor = results->descriptor;
    if (descriptor->text) {
        descriptor->text(results, view, out);
        return;
    }
    if (results->metrics->print_summary)
        return; /* its summary comes with its function list */
    show_summary(out, descriptor->title, descriptor->name);
    for (const struct metric *metric = results->metrics; metric->name; metric++)
        show_row(out, scratch_printf("Total %s", metric->title), "%s",
                 show_amount(metric, metric->total.value));
    struct findings findings = {0};
    findings_of_experiment(&findings, results);
    findings_print(&findings, out);
    for (const struct list *list = descriptor->lists; list && list->table; list++)
        if (list->title)
            listing_print(listing_in(view, list, results), NULL, out);
}

/* -stuck and -waits take the place of MPI's own sections. */
static void print_experiments(const struct report *report, FILE *out) {
    const struct request *request = report->request;
    results_list ordered = part_in_listing_order(&report->profile->whole);
    array_each (results, &ordered)
        if ((*results)->descriptor->account != ACCOUNT_MPI ||
            !(request->profile.stuck || request->waits))
            print_experiment(*results, &report->view, out);
    array_free(&ordered);
}

static void print_metrics(const struct report *report, bool wanted,
                          void (*print)(const struct metric_lists *, FILE *), FILE *out) {
    array_each (lists, &report->metrics)
        if (wanted && lists->chosen)
            print(lists, out);
}

void render_text(const struct report *report, FILE *out) {
    const struct request *request = report->request;
    if (request->summary_alone) {
        summary_text(report, true, out);
        return;
    }
    heading_title(report, out);
    if (request->summary)
        summary_text(report, false, out);
    heading_text(report, request->summary, out);
    if (request->profile.stuck)
        stuck_text(&report->view, out);
    if (request->profile.whatif.count)
        whatif_text(&report->view, out);
    if (request->waits)
        waits_text(&report->view, out);
    if (request->profile.phases && !part_is_emulated(&report->profile->whole))
        phases_text(report, out);
    if (request->series)
        series_text(report, out);
    if (request->usage)
        usage_text(report, out);
    if (request->profile.read.by_thread)
        threads_text(report, out);
    if (!request->profile.whatif.count)
        print_experiments(report, out);
    print_metrics(report, !request->profile.whatif.count || request->inclusive, functions_text,
                  out);
    print_metrics(report, request->dsolist, dsos_text, out);
    print_metrics(report, request->heavy || request->lines, lines_text, out);
    print_metrics(report, request->source, source_text, out);
    print_metrics(report, request->butterfly, butterfly_text, out);
    heading_notes(report, out);
    if (request->abridged) {
        show_rule(out);
        fputs("These are the top rows of each list. prof -all prints the rest, and prof -summary "
              "only the summary.\n",
              out);
    }
}

#include "prof/render/reports.h"

#include "prof/experiment_reports.h"
#include "prof/reports/stuck.h"
#include "prof/reports/trace_reports.h"

enum { JSON_SCHEMA = 1 };

struct report {
    bool wanted;
    void (*text)(const struct view *view, FILE *out);
    void (*json)(const struct view *view, struct json *json); /* NULL if it has none */
};

/* Prints to `json` if that is not NULL. The order is that of the text listing. */
static void print_reports(const struct view *view, FILE *out, struct json *json) {
    const struct request *request = view->request;
    bool mpi = view->profile->mpi.measured, listed = view->profile->metrics.count;
    mpi &= json || !(request->profile.stuck || request->waits);
    const struct report reports[] = {
        {true, heading_text, heading_json},
        {request->profile.stuck, stuck_text, stuck_json},
        {request->waits, wait_summary_text, wait_summary_json},
        {request->waits, wait_list_text, wait_list_json},
        {request->waits, critical_path_text, critical_path_json},
        {request->waits, matching_text, matching_json},
        {request->profile.read.by_interval, phase_list_text, phase_list_json},
        {request->usage, usage_text, usage_json},
        {request->profile.read.by_thread, thread_list_text, thread_list_json},
        {mpi, mpi_summary_text, mpi_summary_json},
        {mpi, mpi_calls_text, mpi_calls_json},
        {mpi, mpi_messages_text, mpi_messages_json},
        {view->profile->fpe.processes, fpe_text, fpe_json},
        {view->profile->heap.processes, heap_text, heap_json},
        {view->profile->io.processes, io_text, io_json},
        {listed, function_list_text, function_list_json},
        {listed && request->dsolist, dso_list_text, dso_list_json},
        {listed && (request->heavy || request->lines || (request->source && json)), line_list_text,
         line_list_json},
        {listed && request->source, source_text, NULL},
        {listed && request->butterfly, butterfly_text, butterfly_json},
    };
    for (size_t i = 0; i < sizeof reports / sizeof *reports; i++) {
        if (reports[i].wanted && !json)
            reports[i].text(view, out);
        else if (reports[i].wanted && reports[i].json)
            reports[i].json(view, json);
    }
}

void reports_text(const struct view *view, FILE *out) {
    print_reports(view, out, NULL);
}

void reports_json(const struct view *view, FILE *out) {
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_count(&json, "schema", JSON_SCHEMA);
    print_reports(view, out, &json);
    json_end(&json);
}

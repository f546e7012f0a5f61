#include "prof/reports/whatif.h"

#include "analysis/diagnostics/cores.h"
#include "analysis/trace/trace.h"

static const char *error_text(const void *row) {
    double error = ((const struct prediction *)row)->error_seconds;
    return isfinite(error) ? scratch_printf("%.4f", error) : "unknown";
}

static const char *speedup_text(const void *row) {
    const struct prediction *prediction = row;
    return prediction->seconds > 0
               ? scratch_printf("%.2fx", prediction->measured_seconds / prediction->seconds)
               : "-";
}

// clang-format off
static const struct list whatif_list = {
    .title = "What if: the run time with each change, without starting and ending MPI (seconds)",
    .unabridged = true,
    .columns = "change measured_seconds seconds error_seconds gain",
    .fields = {{"measured", .column = "measured_seconds"},
               {"predicted", .column = "seconds"},
               {"+/-", "error_seconds", .text = error_text},
               {"saves", "gain", .format = FIELD_PERCENT},
               {"speed-up", "gain", .text = speedup_text},
               {"<change", .column = "change"}}};
// clang-format on

static struct listing list_predictions(const struct view *view) {
    return listing_of(view, &whatif_list, &view->profile->trace->whatif);
}

void whatif_text(const struct view *view, FILE *out) {
    listing_print(list_predictions(view), NULL, out);
    show_prose(out, "The error covers the samples, the clocks and calls without a known partner.%s",
               cores_caveat(&view->profile->whole));
}

void whatif_json(const struct view *view, struct json *json) {
    listing_json(list_predictions(view), "whatif", json);
}

void whatif_csv(const struct view *view, FILE *out) {
    listing_csv(list_predictions(view), true, out);
}

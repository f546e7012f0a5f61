/* The heap: what was allocated, what was live at the peak, what leaked, and how it grew. */
#include "common/order.h"
#include "prof/experiment_reports.h"
#include "prof/render/pick.h"
#include "prof/render/show.h"

/* One figure of a site, and the stack that has most of it. */
struct entry {
    const struct heap_site *site;
    struct heap_amount amount;
    uint32_t stack;
};

static struct entry allocated_of(const struct heap_site *site) {
    return (struct entry){site, site->counts.allocated, site->allocated_stack};
}

static struct entry peak_of(const struct heap_site *site) {
    return (struct entry){site, site->counts.peak, site->peak_stack};
}

static struct entry leaked_of(const struct heap_site *site) {
    return (struct entry){site, site->counts.leaked, site->leaked_stack};
}

/* A site can gain bytes while it loses blocks; those that it allocated are then the ones shown. */
static struct entry growth_of(const struct heap_site *site) {
    const struct heap_counts *counts = &site->counts;
    int64_t growth = heap_growth(counts->allocated, counts->freed);
    struct entry entry = {site, counts->allocated, site->allocated_stack};
    entry.amount.bytes = (uint64_t)growth;
    if (counts->allocated.blocks > counts->freed.blocks)
        entry.amount.blocks -= counts->freed.blocks;
    return growth > 0 ? entry : (struct entry){0};
}

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return ORDER(b->amount.bytes, a->amount.bytes) ?: ORDER(a->site, b->site);
}

static void print_sites(const struct view *view, const char *title,
                        struct entry (*figure)(const struct heap_site *), FILE *out) {
    ARRAY(struct entry) all = {0};
    ARRAY(const struct entry *) picked = {0};
    double total = 0;
    array_each (site, &view->profile->heap.sites)
        if (figure(site).amount.blocks)
            array_push(&all, figure(site));
    array_each (entry, &all)
        total += (double)entry->amount.bytes;
    if (!all.count)
        return;
    array_sort(&all, compare_entries);
    PICK(view->request, &picked, &all, view_shows(view, row->site->place->function),
         row->amount.bytes, total);

    size_t shown = show_most(view->request, picked.count);
    show_title(out, "%s, in descending order by bytes", title);
    struct grid grid = {0};
    grid_columns(&grid, "bytes|%%|blocks|mean|<site");
    for (size_t i = 0; i < shown && i < picked.count; i++) {
        const struct entry *entry = picked.items[i];
        grid_cell(&grid, "%" PRIu64, entry->amount.bytes);
        grid_cell(&grid, "%.1f%%", show_percent((double)entry->amount.bytes, total));
        grid_cell(&grid, "%" PRIu64, entry->amount.blocks);
        grid_take(&grid, show_bytes(entry->amount.bytes / entry->amount.blocks));
        grid_take(&grid, show_site(entry->site->place));
        show_callers_row(&grid, view, entry->stack);
    }
    grid_print(&grid, out);
    show_omitted(out, shown, all.count);
    array_free(&picked);
    array_free(&all);
}

static void print_phases(const struct view *view, FILE *out) {
    const struct heap_profile *heap = &view->profile->heap;
    bool all = view->request->profile.read.by_interval;
    size_t shown = all ? heap->phases.count : show_most(view->request, heap->phases.count);
    show_title(out, "Heap growth between caliper points, in bytes");
    struct grid grid = {0};
    grid_columns(&grid, "point|intervals|allocations|allocated|freed|growth|peak|<label");
    for (const struct heap_phase *phase = heap->phases.items; phase < heap->phases.items + shown;
         phase++) {
        grid_cell(&grid, "%u", phase->first.number);
        grid_cell(&grid, "%" PRIu64, phase->intervals);
        grid_cell(&grid, "%" PRIu64, phase->allocated.blocks);
        grid_cell(&grid, "%" PRIu64, phase->allocated.bytes);
        grid_cell(&grid, "%" PRIu64, phase->freed.bytes);
        grid_cell(&grid, "%+" PRId64, heap_growth(phase->allocated, phase->freed));
        grid_cell(&grid, "%" PRIu64, phase->peak_bytes);
        if (phase->first.label)
            grid_cell(&grid, "%s", phase->first.label);
        else
            grid_cell(&grid, "(%s)", point_kind_name(phase->first.kind));
    }
    grid_print(&grid, out);
    show_omitted(out, shown, heap->phases.count);
}

static void print_amount(FILE *out, const char *label, uint64_t bytes) {
    char *rounded = show_bytes(bytes), *text = memory_printf("%s (%s)", label, rounded);
    show_row(out, bytes < 1000 ? label : text, "%" PRIu64, bytes);
    free(rounded);
    free(text);
}

static void print_summary(const struct heap_profile *heap, bool selects, FILE *out) {
    const struct heap_counts *total = &heap->total;
    show_summary(out, "heap", "heap");
    show_row(out, "Allocations", "%" PRIu64, total->allocated.blocks);
    show_row(out, "Frees", "%" PRIu64, total->freed.blocks);
    print_amount(out, "Bytes allocated", total->allocated.bytes);
    print_amount(out, "Bytes live at the peak", total->peak.bytes);
    if (selects)
        show_row(out, "Growth in bytes", "%+" PRId64, heap_growth(total->allocated, total->freed));
    print_amount(out, "Bytes leaked", total->leaked.bytes);
    show_row(out, "Blocks leaked", "%" PRIu64, total->leaked.blocks);
    if (heap->processes > 1) {
        char *bytes = show_bytes(heap->largest_peak_bytes), *process = show_process(heap->largest);
        show_prose(out, "The peak is the sum of each process's own. The highest is %s, in %s.",
                   bytes, process);
        free(bytes);
        free(process);
    }
    if (heap->unended)
        show_prose(out, "%zu process%s did not exit, so what %s still held counts as leaked.",
                   heap->unended, heap->unended > 1 ? "es" : "", heap->unended > 1 ? "they" : "it");
}

void heap_text(const struct view *view, FILE *out) {
    bool selects = read_options_select(&view->request->profile.read);
    print_summary(&view->profile->heap, selects, out);
    if (view->profile->heap.phases.count > 1)
        print_phases(view, out);
    print_sites(view, "Allocation sites", allocated_of, out);
    if (selects)
        print_sites(view, "Sites whose memory grew", growth_of, out);
    print_sites(view, "Live at the peak", peak_of, out);
    print_sites(view, "Leaks", leaked_of, out);
}

static void json_flow(struct json *json, struct heap_amount allocated, struct heap_amount freed) {
    json_count(json, "allocations", allocated.blocks);
    json_count(json, "bytes", allocated.bytes);
    json_count(json, "frees", freed.blocks);
    json_count(json, "freed_bytes", freed.bytes);
}

static void json_counts(struct json *json, const struct heap_counts *counts) {
    json_flow(json, counts->allocated, counts->freed);
    json_count(json, "peak_bytes", counts->peak.bytes);
    json_count(json, "peak_blocks", counts->peak.blocks);
    json_count(json, "leaked_bytes", counts->leaked.bytes);
    json_count(json, "leaked_blocks", counts->leaked.blocks);
}

void heap_json(const struct view *view, struct json *json) {
    const struct heap_profile *heap = &view->profile->heap;
    json_object(json, "heap");
    json_counts(json, &heap->total);
    json_count(json, "largest_peak_bytes", heap->largest_peak_bytes);
    json_array(json, "sites");
    array_each (item, &view->heap_sites) {
        const struct heap_site *site = *item;
        json_object(json, NULL);
        show_json_place(json, site->place);
        json_counts(json, &site->counts);
        show_json_stack(json, view, site->allocated_stack ?: site->peak_stack);
        json_end(json);
    }
    json_end(json);
    json_array(json, "phases");
    array_each (phase, &heap->phases) {
        json_object(json, NULL);
        json_text(json, "label", phase->first.label);
        json_count(json, "point", phase->first.number);
        json_count(json, "intervals", phase->intervals);
        json_flow(json, phase->allocated, phase->freed);
        json_count(json, "peak_bytes", phase->peak_bytes);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

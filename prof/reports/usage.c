/* Each process's resource usage between the selected caliper points. */
#include "prof/render/show.h"

#include <math.h>

#define HEADING(name, heading) "|" heading

/* Only a damaged file gives a negative difference. */
static uint64_t amount(int64_t difference) {
    return difference > 0 ? (uint64_t)difference : 0;
}

static double seconds(const struct usage *usage, int64_t microseconds) {
    return usage->known ? (double)amount(microseconds) / 1e6 : NAN;
}

void usage_text(const struct view *view, FILE *out) {
    show_title(out, "Resource usage");
    struct grid grid = {0};
    grid_columns(&grid, "<process|real.secs|user.secs|sys.secs|max.rss" PROCESS_COUNTERS(HEADING));
    bool partial = false;
    array_each (item, &view->profile->processes) {
        const struct process *process = *item;
        const struct usage *usage = &process->usage;
        partial |= process->ending == ENDING_RUNNING || process->ending == ENDING_UNFINISHED;
        grid_take(&grid, show_process(process));
        grid_cell(&grid, "%.3f", process->times.seconds);
        if (usage->known) {
            grid_cell(&grid, "%.3f", seconds(usage, usage->user_us));
            grid_cell(&grid, "%.3f", seconds(usage, usage->system_us));
            grid_take(&grid, show_bytes(usage->max_rss_kib * 1024));
#define X(name, heading) grid_cell(&grid, "%" PRIu64, amount(usage->name));
            PROCESS_COUNTERS(X)
#undef X
        }
        grid_end_row(&grid);
    }
    grid_print(&grid, out);
    if (partial)
        show_prose(out,
                   "For a process that has no end, usage is known up to its last caliper point.");
}

void usage_json(const struct view *view, struct json *json) {
    json_array(json, "usage");
    array_each (item, &view->profile->processes) {
        const struct usage *usage = &(*item)->usage;
        json_object(json, NULL);
        json_text(json, "file", (*item)->file);
        show_json_rank(json, "rank", (*item)->rank);
        json_real(json, "seconds", (*item)->times.seconds);
        json_real(json, "user_seconds", seconds(usage, usage->user_us));
        json_real(json, "system_seconds", seconds(usage, usage->system_us));
        json_count_if(json, "max_rss_bytes", usage->known, usage->max_rss_kib * 1024);
#define X(name, heading) json_count_if(json, #name, usage->known, amount(usage->name));
        PROCESS_COUNTERS(X)
#undef X
        json_end(json);
    }
    json_end(json);
}

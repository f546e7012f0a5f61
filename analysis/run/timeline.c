#include "analysis/run/timeline.h"

#include "common/order.h"

static void note_anchor(struct timeline *timeline, uint64_t ticks, uint64_t monotonic_ns) {
    if (ticks > timeline->latest.ticks && monotonic_ns)
        timeline->latest = (struct format_anchor){ticks, monotonic_ns, 0};
}

static void add_point(struct timeline *timeline, const struct format_caliper_record *caliper) {
    if (caliper->number >= UINT32_MAX)
        return;
    const char *label = NULL;
    if (caliper->label.size)
        label = names_intern_sized(&timeline->labels, caliper->label.data, caliper->label.size);
    array_push(&timeline->points,
               {(uint32_t)caliper->number, (uint32_t)caliper->kind, label, caliper->ticks});
    note_anchor(timeline, caliper->ticks, caliper->monotonic_ns);
    timeline->has_user_points |= caliper->kind == FORMAT_CALIPER_USER;
    timeline->ending_detail = (uint32_t)caliper->detail;
}

void timeline_add(struct timeline *timeline, const struct format_record *record) {
    if (record->type == FORMAT_RECORD_CALIPER)
        add_point(timeline, &record->fields.caliper);
    else if (record->type == FORMAT_RECORD_ANCHOR)
        note_anchor(timeline, record->fields.anchor.ticks, record->fields.anchor.monotonic_ns);
    else if (record->type == FORMAT_RECORD_CONTROL)
        array_push(&timeline->controls, record->fields.control);
}

static int compare_points(const void *left, const void *right) {
    const struct point *a = left, *b = right;
    return ORDER(a->number, b->number) ?: ORDER(a->ticks, b->ticks);
}

/* Leaves points that start at 0 and rise in number and time, whatever the file held. */
static void order_points(struct timeline *timeline) {
    size_t in_order = 0;
    while (in_order < timeline->points.count && timeline->points.items[in_order].number == in_order)
        in_order++;
    if (!in_order || in_order < timeline->points.count) {
        array_push(&timeline->points, {0, FORMAT_CALIPER_START, NULL, UINT64_MAX});
        array_sort(&timeline->points, compare_points);
    }
    struct point *points = timeline->points.items;
    if (points[0].ticks == UINT64_MAX)
        points[0].ticks = 0;
    size_t count = 1;
    for (size_t i = 1; i < timeline->points.count; i++) {
        if (points[i].number == points[count - 1].number)
            continue;
        if (points[i].ticks < points[count - 1].ticks)
            points[i].ticks = points[count - 1].ticks;
        points[count++] = points[i];
    }
    timeline->points.count = count;
}

static uint64_t since(uint64_t now, uint64_t start) {
    return now > start ? now - start : 0;
}

static void set_clock(struct timeline *timeline, const struct format_summary *summary) {
    const struct format_process_record *process = &summary->process;
    note_anchor(timeline, since(summary->last_seen.ticks, process->ticks),
                since(summary->last_seen.monotonic_ns, process->monotonic_ns));
    timeline->first_ticks = process->ticks;
    timeline->tick_seconds = 1e-9;
    timeline->counts_cycles = process->clock == FORMAT_CLOCK_CYCLES;
    if (!timeline->counts_cycles)
        return;
    if (timeline->latest.ticks)
        timeline->tick_seconds =
            (double)timeline->latest.monotonic_ns / 1e9 / (double)timeline->latest.ticks;
    else if (process->cpu_mhz)
        timeline->tick_seconds = 1e-6 / (double)process->cpu_mhz;
}

/* The last point is written before the status, so either may be the one that knows. */
static void set_ending(struct timeline *timeline, const struct format_status *status,
                       bool running) {
    const struct point *last = &timeline->points.items[timeline->points.count - 1];
    bool final = last->kind == FORMAT_CALIPER_EXIT || last->kind == FORMAT_CALIPER_SIGNAL;
    if (status->ending != FORMAT_ENDING_NONE && status->ending <= FORMAT_ENDING_SHUTDOWN) {
        timeline->ending = (enum ending)status->ending;
        timeline->ending_detail = status->ending_detail;
    } else if (final) {
        timeline->ending = last->kind == FORMAT_CALIPER_EXIT ? ENDING_EXIT : ENDING_SIGNAL;
    } else {
        timeline->ending = running ? ENDING_RUNNING : ENDING_UNFINISHED;
    }
    final |= timeline->ending == ENDING_EXEC && last->kind == FORMAT_CALIPER_EXEC;
    timeline->open = !final || timeline->points.count == 1;
    timeline->intervals = timeline->points.count - !timeline->open;
    timeline->end_ticks = last->ticks;
    if (timeline->open && timeline->latest.ticks > last->ticks)
        timeline->end_ticks = timeline->latest.ticks;
}

static void add_recording(struct timeline *timeline, uint64_t start, uint64_t end) {
    uint64_t before = 0;
    if (timeline->recordings.count) {
        const struct recording *last = &timeline->recordings.items[timeline->recordings.count - 1];
        before = last->before + (last->end - last->start);
    }
    if (start < end)
        array_push(&timeline->recordings, {start, end, before});
}

static void set_recordings(struct timeline *timeline, uint64_t cut) {
    uint64_t start = 0, now = 0;
    bool suspended = false;
    array_each (control, &timeline->controls) {
        now = control->ticks > now ? control->ticks : now;
        if (control->kind == FORMAT_CONTROL_CLEAR) {
            timeline->recordings.count = 0;
            start = now;
        } else if (control->kind == FORMAT_CONTROL_SUSPEND && !suspended) {
            add_recording(timeline, start, now < cut ? now : cut);
            suspended = true;
        } else if (control->kind == FORMAT_CONTROL_RESTART && suspended) {
            start = now;
            suspended = false;
        }
    }
    if (!suspended)
        add_recording(timeline, start, cut);
    array_free(&timeline->controls);
}

void timeline_finish(struct timeline *timeline, const struct format_summary *summary,
                     bool running) {
    order_points(timeline);
    set_clock(timeline, summary);
    set_ending(timeline, &summary->status, running);
    uint64_t cut = UINT64_MAX;
    if (summary->status.flags & FORMAT_STATUS_CUT_SHORT) {
        cut = summary->status.cut_ticks;
        if (timeline->open && cut > timeline->end_ticks)
            timeline->end_ticks = cut;
    }
    set_recordings(timeline, cut);
}

void timeline_extend(struct timeline *timeline, double seconds) {
    double ticks = seconds / timeline->tick_seconds;
    if (timeline->open && ticks > (double)timeline->end_ticks && ticks < 0x1p63)
        timeline->end_ticks = (uint64_t)ticks;
}

size_t timeline_index(const struct timeline *timeline, uint64_t number) {
    const struct point *points = timeline->points.items;
    if (number < timeline->points.count && points[number].number == number)
        return number;
    return order_first_after(timeline->points.count, i, points[i].number <= number) - 1;
}

size_t timeline_interval(const struct timeline *timeline, uint64_t number) {
    size_t interval = timeline_index(timeline, number);
    return interval < timeline->intervals ? interval : timeline->intervals - 1;
}

uint64_t timeline_ticks(const struct timeline *timeline, size_t index) {
    return index < timeline->points.count ? timeline->points.items[index].ticks
                                          : timeline->end_ticks;
}

double timeline_seconds(const struct timeline *timeline, size_t interval) {
    return (double)(timeline_ticks(timeline, interval + 1) - timeline_ticks(timeline, interval)) *
           timeline->tick_seconds;
}

static uint64_t recorded_until(const struct timeline *timeline, uint64_t ticks) {
    const struct recording *recordings = timeline->recordings.items;
    size_t after = order_first_after(timeline->recordings.count, i, recordings[i].start <= ticks);
    if (!after)
        return 0;
    const struct recording *last = &recordings[after - 1];
    return last->before + ((ticks < last->end ? ticks : last->end) - last->start);
}

uint64_t timeline_recorded(const struct timeline *timeline, uint64_t start, uint64_t end) {
    return since(recorded_until(timeline, end), recorded_until(timeline, start));
}

double timeline_recorded_seconds(const struct timeline *timeline, size_t interval) {
    return (double)timeline_recorded(timeline, timeline_ticks(timeline, interval),
                                     timeline_ticks(timeline, interval + 1)) *
           timeline->tick_seconds;
}

void timeline_free(struct timeline *timeline) {
    array_free(&timeline->points);
    array_free(&timeline->controls);
    array_free(&timeline->recordings);
    names_free(&timeline->labels);
}

const char *ending_name(enum ending ending) {
    static const char *const names[] = {
        [ENDING_UNFINISHED] = "unfinished", [ENDING_EXIT] = "exit",
        [ENDING_SIGNAL] = "signal",         [ENDING_EXEC] = "exec",
        [ENDING_SHUTDOWN] = "shutdown",     [ENDING_RUNNING] = "running"};
    return names[ending];
}

const char *point_kind_name(uint32_t kind) {
    static const char *const names[] = {
        [FORMAT_CALIPER_START] = "start", [FORMAT_CALIPER_EXIT] = "exit",
        [FORMAT_CALIPER_USER] = "user",   [FORMAT_CALIPER_SIGNAL] = "signal",
        [FORMAT_CALIPER_EXEC] = "exec",   [FORMAT_CALIPER_DLCLOSE] = "dlclose",
        [FORMAT_CALIPER_POLL] = "poll"};
    return kind < sizeof names / sizeof *names ? names[kind] : "unknown";
}

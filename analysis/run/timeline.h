/* A process's caliper points, its clock, the times in which it recorded, and how it ended. Start
 * with a zeroed timeline, add the file's records, and then finish it. Ticks count from the start of
 * the experiment in that process. */
#ifndef ANALYSIS_RUN_TIMELINE_H
#define ANALYSIS_RUN_TIMELINE_H

#include "common/names.h"
#include "format/reader.h"

enum ending {
    ENDING_UNFINISHED = FORMAT_ENDING_NONE,
    ENDING_EXIT = FORMAT_ENDING_EXIT,
    ENDING_SIGNAL = FORMAT_ENDING_SIGNAL,
    ENDING_EXEC = FORMAT_ENDING_EXEC,
    ENDING_SHUTDOWN = FORMAT_ENDING_SHUTDOWN,
    ENDING_RUNNING,
};

struct point {
    uint32_t number;
    uint32_t kind;     /* enum format_caliper_kind */
    const char *label; /* NULL if it has none */
    uint64_t ticks;
};

/* A span of time that was not cleared, suspended or lost to a full disk. */
struct recording {
    uint64_t start, end;
    uint64_t before; /* ticks recorded before `start` */
};

/* Interval N runs from points[N] to the next point. A timeline is open if it has no final point;
 * its last interval then runs to `end_ticks`. If damage lost some points, a point's index is lower
 * than its number. */
struct timeline {
    ARRAY(struct point) points;
    size_t intervals; /* at least 1 */
    bool open, has_user_points, counts_cycles;
    uint64_t first_ticks; /* the first anchor's, which are absolute */
    uint64_t end_ticks;
    double tick_seconds;
    enum ending ending;
    uint32_t ending_detail;

    struct names labels;
    struct format_anchor latest;
    ARRAY(struct format_control_record) controls;
    ARRAY(struct recording) recordings;
};

void timeline_add(struct timeline *timeline, const struct format_record *record);

/* `running` is whether the process was proven alive before its records were read. */
void timeline_finish(struct timeline *timeline, const struct format_summary *summary, bool running);

/* Moves the end of an open timeline forward to that many seconds from the start. */
void timeline_extend(struct timeline *timeline, double seconds);

/* The index of the last point whose number is at most `number`. */
size_t timeline_index(const struct timeline *timeline, uint64_t number);

/* The index of the interval with that caliper number. A running process may have begun an interval
 * since its timeline was read; that one counts as the last known interval. */
size_t timeline_interval(const struct timeline *timeline, uint64_t number);

/* The seconds that an interval lasted, and those in which it was not cleared, suspended or cut. */
double timeline_seconds(const struct timeline *timeline, size_t interval);
double timeline_recorded_seconds(const struct timeline *timeline, size_t interval);

/* The ticks at which an interval starts. The index after the last interval gives the end. */
uint64_t timeline_ticks(const struct timeline *timeline, size_t index);

/* How many ticks from `start` to `end` were recorded. */
uint64_t timeline_recorded(const struct timeline *timeline, uint64_t start, uint64_t end);

void timeline_free(struct timeline *timeline);

const char *ending_name(enum ending ending);
const char *point_kind_name(uint32_t kind);

#endif

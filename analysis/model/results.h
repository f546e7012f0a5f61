/* The merged figures of one part of a run: each experiment's tables, and each process's times. */
#ifndef ANALYSIS_MODEL_RESULTS_H
#define ANALYSIS_MODEL_RESULTS_H

#include "analysis/model/descriptor.h"
#include "analysis/model/outline.h"

struct profile;

/* The intervals that have one label. An interval without a label is a phase of its own. */
struct phase {
    const char *label;
    uint64_t unlabelled; /* the number of its caliper point, if it has no label */
    uint64_t point;      /* the number and the kind of the first point that opens it */
    const char *kind;
};

struct phase phase_of(const struct point *point);

/* The columns of a row's member `struct phase phase`. Group by "label unlabelled". */
#define PHASE_COLUMNS(row)                                                                         \
    {"label", CELL_TEXT, MERGE_KEY, .offset = offsetof(struct row, phase.label)},                  \
        {"unlabelled", CELL_COUNT, MERGE_KEY, .offset = offsetof(struct row, phase.unlabelled)},   \
        {"point", CELL_COUNT, MERGE_MIN, .offset = offsetof(struct row, phase.point)}, {           \
        "kind", CELL_TEXT, MERGE_WITH, .offset = offsetof(struct row, phase.kind)                  \
    }

/* The time account: how the time of some caliper intervals divides. */
struct time_row {
    struct row_keys keys;
    struct phase phase;
    uint64_t intervals;
    double start_seconds; /* of its first interval, from the start of the run; only for a phase */
    struct times times;
    double outside_seconds, running_seconds; /* outside MPI, and that plus the communicating */
    struct spread outside_mpi, running;

    /* For comparing processes that were recorded for unequal times; see efficiency.h. */
    uint64_t compared, skipped;    /* how many were recorded long enough for that, and were not */
    double useful_sum, useful_max; /* of the compared ones' fractions outside MPI */
    double
        shared_seconds; /* the shortest run time of those among them that lost time, or INFINITY */
    uint64_t cut;       /* the recording of one was cut short */
};

extern const struct shape time_shape;

/* The row for one process's times. */
struct time_row time_row_of(const struct process *process, struct times times);

/* The columns of its member `times`. */
#define TIME_COLUMNS "seconds recorded_seconds mpi_seconds mpi_startup_seconds sampled"

enum part_kind {
    PART_WHOLE,    /* all that was selected */
    PART_PHASE,    /* the intervals with one label, for the page's findings */
    PART_SEGMENTS, /* the page's tables, which have the segment as their first key */
};

/* The tables that every experiment has come before those of its descriptor. */
enum { RESULTS_COMMON_TABLES = 4 };

/* One experiment's figures. */
struct results {
    const struct descriptor *descriptor;
    struct profile *profile;
    struct part *part;
    const struct results *whole; /* the same experiment in the part PART_WHOLE */
    bool measured;               /* some process ran the experiment */
    process_array members;       /* the processes whose sources were merged */
    void *summary;               /* the descriptor's own; other parts get a copy of the whole's */
    const char *detail;          /* what the page's heading says about the experiment, or NULL */
    struct metric metrics[METRICS_MAX + 1]; /* ends with a zeroed one */
    struct results_table {
        const struct table_spec *spec; /* NULL for a table that this part does not keep */
        struct table table;
    } tables[RESULTS_COMMON_TABLES + TABLES_MAX];
};

struct part {
    enum part_kind kind;
    struct table times;            /* by process */
    ARRAY(struct results) results; /* in the order of descriptors() */
    outline_array outlines;
};

/* A part must not be moved once it is started. */
void part_start(struct part *part, enum part_kind kind, struct profile *profile);

/* Makes a process the one whose rows are added next, unless it is that already. */
void results_add_member(struct results *results, struct process *process);

/* Merges a row of a source into every table that is made from that source. */
void results_add(struct results *results, size_t source, const void *row);

/* Sorts the tables, totals the metrics, and lets each experiment derive its figures. */
void part_finish(struct part *part);
void part_free(struct part *part);

/* Whether a measured experiment ran the program on an emulator. */
bool part_is_emulated(const struct part *part);

/* The experiments that were measured, in the order of the text listing. The caller frees it. */
typedef ARRAY(const struct results *) results_list;
results_list part_in_listing_order(const struct part *part);

/* Besides the descriptor's tables and "total" and "stacks", there are "threads" and
 * "thread_functions" if the threads were kept apart. Returns NULL if the part has no such table. */
struct table *results_table(const struct results *results, const char *name);

/* The one row of the table "total". It is zeroed if nothing was recorded. */
void *results_total(const struct results *results);

/* Sets a CELL_STACK column in each row of a table by site, to that site's heaviest stack. */
void results_find_stacks(const struct results *results, const char *table,
                         const struct metric *metric, const char *column);

#endif

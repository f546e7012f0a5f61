/* How an experiment describes itself to the analysis.
 *
 * Each folder analysis/experiments/NAME/ defines one `const struct descriptor NAME_descriptor`, and
 * the build collects them. Data flows through a descriptor like this:
 *
 *     the file's rows --decode()--> sources --merging--> tables --> lists, metrics, findings
 *
 * A source is a table of one file, which the experiment's decoder fills. The analysis merges every
 * source into the tables that the descriptor groups from it. Renderings then need only the tables
 * and the lists, and never ask which experiment they belong to. */
#ifndef ANALYSIS_MODEL_DESCRIPTOR_H
#define ANALYSIS_MODEL_DESCRIPTOR_H

#include "analysis/model/decoder.h"
#include "analysis/model/metric.h"
#include "analysis/model/openmp/teams.h"

#include <stdio.h>

struct activity_spec;
struct advice;
struct findings;
struct json;
struct list;
struct stacks;
struct time_account;
struct view;

enum { METRICS_MAX = 6, TABLES_MAX = 12 };

struct source_spec {
    const struct shape *shape;
    bool by_stack; /* its rows have a stack, and so a site */
    /* Leave out the innermost frames in the C, C++ and Fortran libraries, so that the site is the
     * program's own line. */
    bool own_sites;
    bool folds_mpi; /* the profile's option `fold_mpi` applies to its stacks */
    /* A text column that names the call made at the site. The stack gets one more frame, which has
     * that name and lies in the object `call_object`. */
    const char *call, *call_object;
    /* May change a row once its frames have names. `node` is its stack, with no frame left out. */
    void (*inspect)(struct stacks *stacks, uint32_t node, void *row);
    /* The same, but it returns the stack that the row is to have. */
    uint32_t (*locate)(struct stacks *stacks, uint32_t node, void *row);
};

/* Which outputs a table is made for. On the HTML page, a table is also grouped by segment. */
enum table_use { USE_EVERYWHERE, USE_REPORTS, USE_PAGE };

struct table_spec {
    const char *name;
    size_t source;     /* an index into the descriptor's sources */
    const char *by;    /* its keys, as for table_make() */
    const char *order; /* as for table_sort(), or NULL */
    enum table_use use;
    bool complete;            /* the page may not drop its light rows to stay small */
    const char *page_columns; /* the values that the page gets; NULL for all that merge */
    /* Replaces table_add(), for a table that has to limit its own size. */
    void (*add)(struct results *results, struct table *table, const void *row);
};

/* What an experiment adds to the time account. The first two fill members of struct times. */
enum account { ACCOUNT_NONE, ACCOUNT_MPI, ACCOUNT_SAMPLES, ACCOUNT_THREADS };

/* Each array ends at its first zeroed entry. Every function but `decode` may be NULL. */
struct descriptor {
    const char *name;     /* in JSON, in the page's address, and for -table */
    const char *title;    /* in headings */
    unsigned modules;     /* 1 << MODULE_NAME: a process ran the experiment if it had one of them */
    unsigned file_tables; /* 1 << FORMAT_TABLE_NAME: the rows that it decodes */
    enum account account;
    bool emulates; /* the program runs on an emulator, so the run's times are not its own */
    /* Its place among the metrics, and in the text listing, from 1. With 0 it comes last. */
    unsigned metric_order, listing_order;

    /* The first source is by stack, and holds the metrics' columns. It also feeds two tables that
     * every experiment has: "total", of one row, and "stacks". */
    struct source_spec sources[SOURCES_MAX];
    struct table_spec tables[TABLES_MAX];
    struct metric metrics[METRICS_MAX];

    /* Reading one file, on any thread or rank. The file is read twice: record() and scan() see all
     * of the first pass. Then come start(), decode() for each selected row, state() for each state
     * chunk, decode() for the parts of spans, and end(). */
    size_t state_size; /* of decoder->state, which starts zeroed */
    bool decodes_all;  /* decode() also gets the rows outside the selected intervals */
    void (*record)(struct decoder *decoder, const struct format_record *record);
    void (*scan)(struct decoder *decoder, const struct format_counts *row);
    void (*start)(struct decoder *decoder);
    void (*decode)(struct decoder *decoder, const struct format_counts *row);
    void (*state)(struct decoder *decoder, const struct format_chunk *chunk, const void *payload,
                  size_t size);
    void (*end)(struct decoder *decoder);

    /* Merging. admit() says whether a file's sources are merged, which otherwise they are if the
     * process ran the experiment. finish() derives figures from the merged and sorted tables.
     * check() warns of whatever makes the whole run's figures misleading. */
    size_t summary_size; /* of results->summary, which starts zeroed */
    bool (*admit)(struct results *results, const struct process *process,
                  const struct file_data *data, const struct decoded *decoded);
    void (*finish)(struct results *results);
    void (*check)(const struct results *results);

    /* The summary. divide() adds the time that the experiment measured to the account. advise()
     * then adds the troubles that it finds, and its costliest code; see diagnostics/advice.h.
     * thread_seconds() may tell the time of a process's threads, idle ones included; or else 0. */
    double (*thread_seconds)(const struct results *results, const struct process *process);
    void (*divide)(const struct results *results, struct time_account *account);
    void (*advise)(const struct results *results, struct advice *advice);

    /* For -stuck: read_teams() is given copies of one file's state chunks of the type
     * `thread_state`, and tells where the threads are. */
    unsigned thread_state;
    void (*read_teams)(struct stacks *stacks, struct file_data *data,
                       const thread_state_list *states, struct teams *teams);

    /* Its dated events in a trace, or NULL; see threads/activities.h. */
    const struct activity_spec *activities;

    /* Reporting; see layout/list.h. `lists` serves the text listing, JSON and CSV, and also the
     * page unless there are `page_lists`. text() and json() replace the usual layout. */
    void (*findings)(const struct results *results, struct findings *findings);
    const struct list *lists, *page_lists;
    void (*text)(const struct results *results, const struct view *view, FILE *out);
    void (*json)(const struct results *results, const struct view *view, struct json *json);
};

/* All of them, in the order of their metrics. */
const struct descriptor *const *descriptors(void);
extern const size_t descriptor_count;

/* A thread has one activity at a time, so only one experiment can have them. */
static inline const struct descriptor *descriptor_of_activities(void) {
    const struct descriptor *const *found = descriptors();
    while (!(*found)->activities)
        found++;
    return *found;
}

#endif

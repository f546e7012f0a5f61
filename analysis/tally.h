/* The per-file work: one file's counters, summed over the selected intervals and still keyed by the
 * file's own ids. Tallies share nothing, so they are made on threads, and then merged. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "analysis/heap_tally.h"
#include "analysis/process.h"

/* The item for a key in an array that a map indexes, which is new and zeroed if the key is. */
#define TALLY_ENTRY(index, array, key) array_entry(array, map_add(index, &(key), sizeof(key), NULL))

struct tally_options {
    struct range range;
    const char *phase; /* or NULL */
    bool by_interval;  /* fill `intervals` */
    bool by_thread;    /* keep threads' rows apart */
};

struct tally_row {
    struct {
        uint32_t table; /* enum format_table_type */
        uint32_t stream;
        uint64_t thread; /* 0 unless threads are kept apart */
        uint64_t words[2];
    } key;
    uint64_t values[FORMAT_VALUES_MAX];
};

struct tally_frame {
    uint64_t caller, object, address;
    uint32_t node; /* for stacks_import(): 0 until then */
};

struct tally_call {
    const char *name;
    bool startup; /* it starts or ends MPI */
};

struct tally_thread {
    uint64_t tid;
    uint64_t periods, cpu_ns; /* of all its samples, selected or not */
    const char *name;         /* or NULL */
};

struct tally_sums {
    uint64_t mpi_ticks, mpi_startup_ticks, periods;
};

enum tally_outcome { TALLY_DONE, TALLY_UNREADABLE, TALLY_UNSELECTED };

/* Its texts and bytes are its own. Each map indexes the array after it. A new member that
 * points anywhere needs a line in tally_pack.c. */
struct tally {
    enum tally_outcome outcome;
    struct error error; /* unless done */
    struct timeline timeline;
    struct selection selection;
    struct format_status status;
    bool maybe_stale; /* it is unfinished, and another host wrote it to a network file system */
    ARRAY(const char *) damage, notices; /* the reader's sentences, and the runtime's */
    size_t damage_count;                 /* including sentences that were not kept */

    unsigned modules;                         /* a bit for each enum module_id that ran */
    const char *sampler, *unit, *mpi_library; /* or NULL */
    uint64_t period;
    struct usage usage;
    struct tally_sums sums;
    ARRAY(struct tally_sums) intervals;
    bool mpi_on_several_threads, dropped_idle_threads;

    struct map row_index;
    ARRAY(struct tally_row) rows;
    struct map frame_index;
    ARRAY(struct tally_frame) frames;
    struct map object_index;
    ARRAY(struct format_object_record) objects;
    struct map call_index;
    ARRAY(struct tally_call) calls;
    struct map thread_index;
    ARRAY(struct tally_thread) threads;
    struct map file_index;
    ARRAY(const char *) files;
    struct heap_tally heap; /* in place of that table's rows */
    struct names names;
};

struct tally *tally_read(const char *file, const struct tally_options *options);

/* The same, and shows `watch` each row that counts. It sees all of the heap's, since those outside
 * the selection bear on it. The tally's timeline, selection and heap peaks are known by then. */
typedef void tally_watch(void *context, const struct tally *tally, const struct format_counts *row);
struct tally *tally_read_watched(const char *file, const struct tally_options *options,
                                 tally_watch *watch, void *context);
void tally_free(struct tally *tally);

/* NULL if the file does not define the id. */
struct tally_frame *tally_frame(const struct tally *tally, uint32_t stream, uint64_t id);
const struct format_object_record *tally_object(const struct tally *tally, uint64_t id);
const struct tally_call *tally_call(const struct tally *tally, uint64_t number);
const struct tally_thread *tally_thread(const struct tally *tally, uint64_t number);
const char *tally_file(const struct tally *tally, uint64_t id);

/* The index of a row's interval. One begun after the first reading counts as the last known. */
size_t tally_interval(const struct timeline *timeline, uint64_t number);

/* Whether a range or a phase was asked for. */
bool tally_selects(const struct tally_options *options);

/* What one of the sampler's periods is worth, in its unit. */
double tally_period_value(const struct tally *tally);

/* The times of the whole selection, and with `by_interval`, of one interval. */
struct times tally_times(const struct tally *tally);
struct times tally_interval_times(const struct tally *tally, size_t interval);

#endif

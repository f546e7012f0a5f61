/* The per-file work: one file's counters, summed over the selected intervals and still keyed by the
 * file's own ids. Tallies share nothing, so they are made on threads, and then merged. */
#ifndef ANALYSIS_MODEL_FILE_DATA_H
#define ANALYSIS_MODEL_FILE_DATA_H

#include "analysis/experiments/heap/heap_tally.h"
#include "analysis/run/process.h"

/* The item for a key in an array that a map indexes, which is new and zeroed if the key is. */
#define TALLY_ENTRY(index, array, key) array_entry(array, map_add(index, &(key), sizeof(key), NULL))

struct read_options {
    struct range range;
    const char *phase; /* or NULL */
    bool by_interval;  /* fill `intervals` */
    bool by_thread;    /* keep threads' rows apart */
};

struct file_row {
    struct {
        uint32_t table; /* enum format_table_type */
        uint32_t stream;
        uint64_t thread; /* 0 unless threads are kept apart */
        uint64_t words[2];
    } key;
    uint64_t values[FORMAT_VALUES_MAX];
};

struct file_frame {
    uint64_t caller, object, address;
    uint32_t node; /* for stacks_import(): 0 until then */
};

struct file_call {
    const char *name;
    bool startup; /* it starts or ends MPI */
};

struct file_thread {
    uint64_t tid;
    uint64_t periods, cpu_ns; /* of all its samples, selected or not */
    const char *name;         /* or NULL */
};

struct file_sums {
    uint64_t mpi_ticks, mpi_startup_ticks, periods;
};

enum tally_outcome { FILE_READ, FILE_UNREADABLE, FILE_UNSELECTED };

/* Its texts and bytes are its own. Each map indexes the array after it. A new member that
 * points anywhere needs a line in file_data_pack.c. */
struct file_data {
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
    struct file_sums sums;
    ARRAY(struct file_sums) intervals;
    bool mpi_on_several_threads, dropped_idle_threads;

    struct map row_index;
    ARRAY(struct file_row) rows;
    struct map frame_index;
    ARRAY(struct file_frame) frames;
    struct map object_index;
    ARRAY(struct format_object_record) objects;
    struct map call_index;
    ARRAY(struct file_call) calls;
    struct map thread_index;
    ARRAY(struct file_thread) threads;
    struct map file_index;
    ARRAY(const char *) files;
    struct heap_tally heap; /* in place of that table's rows */
    struct names names;
};

struct file_data *file_data_read(const char *file, const struct read_options *options);

/* The same, and shows `watch` each row that counts. It sees all of the heap's, since those outside
 * the selection bear on it. The tally's timeline, selection and heap peaks are known by then. */
typedef void tally_watch(void *context, const struct file_data *data,
                         const struct format_counts *row);
struct file_data *file_data_read_watched(const char *file, const struct read_options *options,
                                         tally_watch *watch, void *context);
void file_data_free(struct file_data *data);

/* NULL if the file does not define the id. */
struct file_frame *file_data_frame(const struct file_data *data, uint32_t stream, uint64_t id);
const struct format_object_record *file_data_object(const struct file_data *data, uint64_t id);
const struct file_call *file_data_call(const struct file_data *data, uint64_t number);
const struct file_thread *file_data_thread(const struct file_data *data, uint64_t number);
const char *file_data_file(const struct file_data *data, uint64_t id);

/* The index of a row's interval. One begun after the first reading counts as the last known. */
size_t timeline_interval(const struct timeline *timeline, uint64_t number);

/* Whether a range or a phase was asked for. */
bool read_options_select(const struct read_options *options);

/* What one of the sampler's periods is worth, in its unit. */
double tally_period_value(const struct file_data *data);

/* The times of the whole selection, and with `by_interval`, of one interval. */
struct times file_data_times(const struct file_data *data);
struct times tally_interval_times(const struct file_data *data, size_t interval);

#endif

/* What the analysis reads from one file: its timeline, its stacks, and each experiment's sources.
 * Stacks still have the file's own ids. Files share nothing, so they are read in parallel. */
#ifndef ANALYSIS_MODEL_FILE_DATA_H
#define ANALYSIS_MODEL_FILE_DATA_H

#include "analysis/model/segments.h"
#include "analysis/model/series.h"

/* The item for a key in an array that a map indexes, which is new and zeroed if the key is. */
#define INDEXED_ENTRY(index, array, key)                                                           \
    array_entry(array, map_add(index, &(key), sizeof(key), NULL))

/* Zeroed options read the whole file, with all threads together. */
struct read_options {
    struct range range;
    const char *phase;        /* or NULL */
    bool by_thread;           /* keep the threads' rows apart */
    bool by_phase;            /* the phases will be listed */
    bool busy_threads;        /* even so, leave out the samples of threads that only idled */
    bool no_rows;             /* only the stacks and names are wanted */
    struct segments segments; /* unless it is zeroed, keep the segments' rows apart */
    size_t processes;         /* how many files are read with these options, if that is known */
    uint64_t started_ns;      /* when the run started, if that is known */
};

/* Whether a range or a phase was asked for. */
bool read_options_select(const struct read_options *options);

struct file_frame {
    uint64_t caller, object, address;
    uint64_t entry; /* where its function was entered, if the experiment knows that; or else 0 */
    /* Unless it is 0, the id of a Python function in the same stream. `address` is then a line. */
    uint32_t python;
    uint32_t node;    /* in the profile's stacks; 0 until stacks_import() needs it */
    bool only_caller; /* it is needed only if an MPI site below it has no name */
    /* It is a stack_root record. `address` is then the stack that it continues into, as
     * decoder_stack() gives it, or 0. */
    bool is_root;
    bool is_entry;    /* it stands for a function as a whole, without what is inlined there */
    bool in_openmp;   /* it is in an OpenMP runtime, and `node` is that of the program's call */
    uint8_t activity; /* enum format_activity, from its root */
};

struct file_function {
    const char *name, *file;
    uint32_t line;
};

/* One way in which an MPI site was reached: two of a stream's stack ids. */
struct file_callers {
    uint32_t stream;
    uint64_t site, stack;
};

struct file_thread {
    uint64_t tid;
    const char *name;   /* or NULL */
    uint64_t end_ticks; /* 0 unless it ended before its process */
    uint64_t start_ticks;
};

/* A program that the process started, and that was not measured. */
struct file_escape {
    uint64_t cause; /* an enum format_escape_cause */
    bool replaced;
    double cpu_seconds;
    char program[FORMAT_ESCAPE_PROGRAM_SIZE];
};

enum { SOURCES_MAX = 4 };

/* One experiment's part of a file. */
struct decoded {
    bool ran; /* the file's header names the experiment */
    struct table sources[SOURCES_MAX];
};

typedef ARRAY(const char *) text_list;

enum file_outcome { FILE_READ, FILE_UNREADABLE, FILE_UNSELECTED };

/* It owns all that it points to. Each map indexes the array after it. A new member that points
 * anywhere must be added to file_pack.c. */
struct file_data {
    enum file_outcome outcome;
    struct error error; /* unless the file was read */
    struct timeline timeline;
    struct selection selection;
    struct format_status status;
    unsigned modules, traits; /* of its experiments; see process_modules() */
    bool maybe_stale; /* it is unfinished, and another host wrote it to a network file system */
    /* Calls have time from other intervals, or from unrecorded stretches; see spans_check_row(). */
    bool time_moved, time_added;
    text_list damage, notices; /* sentences from the reader, and from the runtime */
    size_t damage_count;       /* including the sentences that were not kept */
    struct file_escape escapes[FORMAT_ESCAPES_MAX];
    size_t escape_count;
    uint32_t crash_stream; /* with `crash_frame`, the stack at a fatal fault, unless that is 0 */
    uint64_t crash_frame;

    struct usage usage;
    const char *cpu_list;          /* the allowed CPUs at the end of the selection, or NULL */
    ARRAY(struct times) intervals; /* as the decoders left them; see file_data_times() */
    double sample_period;          /* what one sampling period is worth, in the sampler's unit */
    bool has_series;
    series_row_array series;
    double overhead_ns; /* the decoders' estimate of what their events cost */

    struct map frame_index;
    ARRAY(struct file_frame) frames;
    ARRAY(struct file_callers) callers;
    uint64_t interpreter; /* the id of the object that holds Python, if it has frames; or else 0 */
    struct map function_index;
    ARRAY(struct file_function) functions;
    struct map object_index;
    ARRAY(struct format_object_record) objects;
    struct map thread_index;
    ARRAY(struct file_thread) threads;
    struct map numbered_index;
    text_list numbered;
    ARRAY(struct decoded) experiments; /* in the order of descriptors() */
    struct names names;
};

struct file_data *file_data_read(const char *file, const struct read_options *options);
void file_data_free(struct file_data *data);

/* These return NULL if the file does not define the id. */
struct file_frame *file_data_frame(const struct file_data *data, uint32_t stream, uint64_t id);
const struct format_object_record *file_data_object(const struct file_data *data, uint64_t id);
const struct file_function *file_data_function(const struct file_data *data, uint32_t stream,
                                               uint64_t id);
const struct file_thread *file_data_thread(const struct file_data *data, uint64_t number);

/* The text of a record that only gives a number a name, such as FORMAT_RECORD_MPI_CALL. */
const char *file_data_name(const struct file_data *data, uint64_t record_type, uint64_t number);

struct descriptor;
const struct decoded *file_data_decoded(const struct file_data *data,
                                        const struct descriptor *descriptor);

/* The times of the selected intervals from `first` up to `last`. */
struct times file_data_times(const struct file_data *data, size_t first, size_t last);

#endif

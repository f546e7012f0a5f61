/* The omp experiment: OpenMP's regions, barriers and locks, the serial time, and the efficiency of
 * the threads. Times are summed over the processes, and waits also over the threads. */
#ifndef ANALYSIS_EXPERIMENTS_OMP_OMP_H
#define ANALYSIS_EXPERIMENTS_OMP_OMP_H

#include "analysis/diagnostics/advice.h"
#include "analysis/layout/list.h"
#include "analysis/model/threads/activities.h"

enum { OMP_REGIONS, OMP_WAITS, OMP_SERIAL, OMP_PROCESS };

/* One thread's part in a region. The figures of the region itself are in the row of thread 0. */
struct omp_region_row {
    struct row_keys keys;
    uint64_t number; /* of the thread in its team */
    uint64_t calls, threads, nested;
    uint64_t barriers;    /* how many inner ones thread 0 passed */
    double seconds;       /* elapsed */
    double outer_seconds; /* the same, unless the region is nested */
    double extra_seconds; /* the same, times the threads besides the one that opened it */
    double work_seconds, lock_seconds, mpi_seconds;
    double wait_seconds, closing_seconds; /* at all barriers, and at the closing one */
    double longest;                       /* merged rows keep the opener of the longest one */
    uint64_t opener;                      /* the stack that opened it */
    struct spread per_process;

    /* Derived after merging. */
    row_list by_thread;
    const struct omp_region_row *least, *most; /* of those, by their work */
    double least_work, mean_work, most_work;
};

/* A barrier or a lock, at its call. */
struct omp_wait_row {
    struct row_keys keys;
    uint64_t code; /* enum format_omp_kind */
    const char *kind;
    uint64_t is_lock, is_barrier;
    uint64_t holder_stack;
    const struct place *holder; /* NULL if it is unknown */
    uint64_t count;
    double wait_seconds;
};

/* Samples of a thread that opens regions, from when it was in none. */
struct omp_serial_row {
    struct row_keys keys;
    uint64_t samples;
    double seconds, mpi_seconds, mpi_startup_seconds;
    double heaviest; /* merged rows keep the stack of the one that had the most */
    uint64_t stack;
};

/* A file has one of these. It is about the whole file, whatever is selected. */
struct omp_process_row {
    struct row_keys keys;
    const char *runtime; /* NULL if the process did not use OpenMP */
    uint64_t threads;    /* the most that ran at once */
    double team_share;   /* of its time, in regions of several threads */
    /* If some threads had fewer CPUs than they were: how many, and their CPUs. */
    uint64_t crowded, cpus, first_cpu;
};

extern const struct shape omp_region_shape, omp_wait_shape, omp_serial_shape, omp_process_shape;

/* How the time of a process's threads divides. */
struct omp_times {
    double threads;
    /* Elapsed time: all, outside MPI's start and end, and outside the MPI calls between regions. */
    double seconds, running, outside_mpi;
    double serial; /* elapsed time outside regions and outside MPI */
    /* Summed over the threads. `idle` is the sum of the next two. */
    double total, idle, in_serial_code, beside_teams, wait, lock, mpi_inside;
};

struct omp_times omp_times_of(const struct results *results, const struct process *process);

/* Returns NULL for a process that did not use OpenMP. */
const struct omp_process_row *omp_process_of(const struct results *results,
                                             const struct process *process);

/* The results' summary. The efficiencies are fractions, or NAN. */
struct omp_summary {
    const char *runtime;
    uint64_t threads;
    struct omp_times sum; /* over the processes */
    struct {
        double serial, load_balance, locks;
        double parallel; /* their product */
        double hybrid;   /* that times MPI's parallel efficiency */
    } efficiency;
};

/* The decoder's state. */
struct omp_reading {
    struct omp_process_row process;
    bool samples_are_seconds;
    double team_ticks;
    struct table rows;  /* the selected ones, as the file has them */
    struct map openers; /* the threads that opened a region which was not nested */
    ARRAY(struct format_omp_binding_record) bindings;
};

void omp_record(struct decoder *decoder, const struct format_record *record);
void omp_decode(struct decoder *decoder, const struct format_counts *row);
void omp_state(struct decoder *decoder, const struct format_chunk *chunk, const void *payload,
               size_t size);
void omp_end(struct decoder *decoder);

uint32_t omp_locate_region(struct stacks *stacks, uint32_t node, void *row);
void omp_inspect_wait(struct stacks *stacks, uint32_t node, void *row);
void omp_inspect_serial(struct stacks *stacks, uint32_t node, void *row);

void omp_read_teams(struct stacks *stacks, struct file_data *data, const thread_state_list *states,
                    struct teams *teams);

extern const struct activity_spec omp_activities;

void omp_finish(struct results *results);
void omp_findings(const struct results *results, struct findings *findings);

double omp_thread_seconds(const struct results *results, const struct process *process);
void omp_divide(const struct results *results, struct time_account *account);
void omp_advise(const struct results *results, struct advice *advice);

#endif

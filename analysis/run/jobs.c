#include "analysis/run/jobs.h"

#include "common/map.h"
#include "common/order.h"

#include <sys/param.h>

/* Two jobs that start within this time of each other cannot be told apart. A process that has not
 * ended may also have lived this much longer than it was seen, because a sleeping one leaves no
 * trace. */
#define MARGIN_NS UINT64_C(1000000000)

/* The processes that have one run id. */
struct run {
    process_array processes;
    const struct process *leader; /* the first that started MPI, or else the first with a rank */
    const char *program;          /* the leader's, or "" if programs may differ */
    uint64_t start_ns, seen_ns, end_ns;
};

typedef ARRAY(struct run) run_array;

/* Neighbouring runs that may be one job. */
struct job {
    struct run *first, *last;
    struct map ranks;
    ARRAY(const struct run *) holders; /* of each rank */
    uint64_t end_ns;
    bool ambiguous;
};

static bool leads(const struct process *process, const struct process *leader) {
    return !leader || (ORDER(process_started_mpi(leader), process_started_mpi(process))
                           ?: ORDER(process->started_ns, leader->started_ns)) < 0;
}

static void add_process(struct run *run, struct process *process, enum join_rule rule) {
    bool ended = process->status.ending != FORMAT_ENDING_NONE;
    array_push(&run->processes, process);
    if (process->status.rank < 0)
        return;
    run->start_ns = run->leader ? MIN(run->start_ns, process->started_ns) : process->started_ns;
    run->seen_ns = MAX(run->seen_ns, process->seen_ns);
    run->end_ns = MAX(run->end_ns, process->seen_ns + (ended ? 0 : MARGIN_NS));
    if (leads(process, run->leader))
        run->leader = process;
    run->program = rule == JOIN_EVIDENT ? run->leader->program : "";
}

/* A run without ranks, or with all of them, is a job already. */
static bool lacks_ranks(const struct run *run) {
    struct map ranks = {0};
    array_each (process, &run->processes)
        if ((*process)->status.rank >= 0)
            map_add(&ranks, &(*process)->status.rank, sizeof(*process)->status.rank, NULL);
    size_t count = map_count(&ranks);
    map_free(&ranks);
    return count && (run->leader->status.ranks < 0 || count < (size_t)run->leader->status.ranks);
}

static int compare_kinds(const struct run *a, const struct run *b) {
    return ORDER(a->leader->status.ranks, b->leader->status.ranks)
               ?: strcmp(a->program, b->program)
               ?: strcmp(a->leader->experiments, b->leader->experiments)
               ?: strcmp(a->leader->selected_ranks, b->leader->selected_ranks);
}

static int compare_runs(const void *left, const void *right) {
    const struct run *a = left, *b = right;
    return compare_kinds(a, b)
               ?: ORDER(a->start_ns, b->start_ns) ?: strcmp(a->leader->run_id, b->leader->run_id);
}

/* Returns the runs that lack ranks, with those of a kind together and in the order of time. */
static run_array partial_runs(const process_array *processes, enum join_rule rule) {
    run_array runs = {0};
    struct map ids = {0};
    array_each (process, processes) {
        const char *id = (*process)->run_id;
        add_process(array_entry(&runs, map_add(&ids, id, strlen(id), NULL)), *process, rule);
    }
    map_free(&ids);
    array_each (run, &runs)
        if (!lacks_ranks(run) || run->leader->ambiguous)
            array_free(&run->processes);
    array_keep(&runs, run, run->processes.count);
    array_sort(&runs, compare_runs);
    return runs;
}

/* Returns the job's run that has one of this run's ranks, or NULL. */
static const struct run *find_rival(const struct job *job, const struct run *run) {
    array_each (process, &run->processes) {
        size_t at = map_find(&job->ranks, &(*process)->status.rank, sizeof(*process)->status.rank);
        if (at < job->holders.count)
            return job->holders.items[at];
    }
    return NULL;
}

static void add_run(struct job *job, struct run *run) {
    job->first = job->first ?: run;
    job->last = run;
    job->end_ns = MAX(job->end_ns, run->end_ns);
    array_each (process, &run->processes) {
        int rank = (*process)->status.rank;
        if (rank >= 0)
            *array_entry(&job->holders, map_add(&job->ranks, &rank, sizeof rank, NULL)) = run;
    }
}

static void finish(struct job *job) {
    for (struct run *run = job->first; run && run <= job->last; run++) {
        array_each (item, &run->processes) {
            struct process *process = *item;
            process->ambiguous = job->ambiguous;
            process->joined |= !job->ambiguous && job->first != job->last;
            if (job->ambiguous || run == job->first)
                continue;
            free(process->run_id);
            process->run_id = memory_printf("%s", job->first->leader->run_id);
        }
    }
    map_free(&job->ranks);
    array_free(&job->holders);
    *job = (struct job){0};
}

void jobs_join(const process_array *processes, enum join_rule rule) {
    run_array runs = partial_runs(processes, rule);
    struct job job = {0};
    array_each (run, &runs) {
        if (job.first &&
            (compare_kinds(job.first, run) || (rule == JOIN_EVIDENT && run->start_ns > job.end_ns)))
            finish(&job);
        /* A rank that comes again begins the next job. If both jobs were starting at once, nothing
         * says which ranks belong together. */
        const struct run *rival = job.first ? find_rival(&job, run) : NULL;
        if (rival) {
            bool close = run->start_ns - job.last->start_ns < MARGIN_NS;
            bool ambiguous = close && run->start_ns < rival->seen_ns;
            job.ambiguous |= ambiguous;
            finish(&job);
            job.ambiguous = ambiguous;
        }
        add_run(&job, run);
    }
    finish(&job);
    array_each (run, &runs)
        array_free(&run->processes);
    array_free(&runs);
}

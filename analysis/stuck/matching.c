/* Tells which pending sends and receives have a partner. A request that a wait includes may be
 * complete already, and a send that is over may never have been received, so the messages that were
 * lately sent and received take part too. In doubt, a send counts as received. */
#include "analysis/stuck/backlog.h"
#include "common/order.h"

/* How far two hosts' wall clocks are trusted to agree. */
#define CLOCK_SLACK_SECONDS 0.05

/* Of a thread's needs, for which the backlog is asked. */
enum { NEEDS_ASKED = 8 };

/* `source` and `tag` may be FORMAT_MPI_ANY, and `comm` 0 for any. */
struct queue_key {
    uint64_t comm;
    int64_t destination;
    int source, tag;
};

/* Sends, the earliest first. */
struct queue {
    operation_list sends;
    size_t next;
};

struct queues {
    struct map index;
    ARRAY(struct queue) all;
};

static int compare_times(const void *left, const void *right) {
    const struct job_operation *a = *(struct job_operation *const *)left;
    const struct job_operation *b = *(struct job_operation *const *)right;
    return ORDER(a->at, b->at) ?: ORDER(a->rank, b->rank) ?: ORDER(a->shown.tag, b->shown.tag);
}

static operation_list gather(const struct job *job, enum format_mpi_kind kind) {
    operation_list list = {0};
    array_each (rank, &job->ranks)
        array_each (item, &rank->operations)
            if ((*item)->shown.kind == kind && (*item)->shown.comm && !(*item)->shown.matched)
                array_push(&list, *item);
    array_sort(&list, compare_times);
    return list;
}

/* Each goes in the queue of every receive that it could match. */
static struct queues queue_up(const operation_list *sends, bool on_any_comm) {
    struct queues queues = {0};
    array_each (item, sends) {
        const struct stuck_operation *send = &(*item)->shown;
        for (int any = 0; any < (on_any_comm ? 8 : 4); any++) {
            struct queue_key key = {any & 4 ? 0 : send->comm, send->peer,
                                    any & 1 ? FORMAT_MPI_ANY : (*item)->rank,
                                    any & 2 ? FORMAT_MPI_ANY : send->tag};
            struct queue *queue =
                array_entry(&queues.all, map_add(&queues.index, &key, sizeof key, NULL));
            array_push(&queue->sends, *item);
        }
    }
    return queues;
}

static void queues_free(struct queues *queues) {
    array_each (queue, &queues->all)
        array_free(&queue->sends);
    array_free(&queues->all);
    map_free(&queues->index);
}

static struct queue_key key_of(const struct job_operation *receive) {
    return (struct queue_key){receive->shown.comm, receive->rank, receive->shown.peer,
                              receive->shown.tag};
}

/* The earliest that has no partner, or NULL. */
static struct job_operation *first_of(const struct queues *queues, struct queue_key key) {
    size_t index = map_find(&queues->index, &key, sizeof key);
    if (index >= queues->all.count)
        return NULL;
    struct queue *queue = &queues->all.items[index];
    while (queue->next < queue->sends.count && queue->sends.items[queue->next]->shown.matched)
        queue->next++;
    return queue->next < queue->sends.count ? queue->sends.items[queue->next] : NULL;
}

static double slack(const struct job *job, int a, int b) {
    return job_rank(job, a)->clock == job_rank(job, b)->clock ? 0 : CLOCK_SLACK_SECONDS;
}

/* Its receive may have been too long ago to be known. */
static bool is_forgotten(const struct job *job, const struct job_operation *send) {
    const struct job_rank *receiver = job_rank(job, send->shown.peer);
    return !send->needed && receiver &&
           send->at < receiver->horizon + slack(job, send->rank, receiver->rank);
}

static void pair(struct job_operation *receive, struct job_operation *send) {
    receive->shown.matched = send->shown.matched = true;
    receive->partner = send->over ? NULL : send;
    send->partner = receive->over ? NULL : receive;
}

static bool is_open_receive(const struct job_operation *need) {
    return !need->shown.matched &&
           (need->shown.kind == FORMAT_MPI_RECEIVE || need->shown.kind == FORMAT_MPI_PROBE);
}

static bool tag_fits(const struct job_operation *receive, const struct job_operation *send) {
    return receive->shown.tag == FORMAT_MPI_ANY || receive->shown.tag == send->shown.tag;
}

/* One that is stopped, as by a debugger, may have a message waiting from a sender far ahead. */
static void excuse_dormant(const struct job *job, const struct job_thread *thread) {
    for (size_t i = 0; i < thread->needs.count && i < NEEDS_ASKED; i++) {
        struct job_operation *need = thread->needs.items[i];
        const struct job_operation *send =
            is_open_receive(need) ? backlog_last_send(job, thread, need) : NULL;
        need->shown.matched |= send && send->shown.comm == need->shown.comm && tag_fits(need, send);
    }
}

void job_match(struct job *job) {
    operation_list sends = gather(job, FORMAT_MPI_SEND), receives = gather(job, FORMAT_MPI_RECEIVE);
    operation_list probes = gather(job, FORMAT_MPI_PROBE);
    struct queues queues = queue_up(&sends, false);
    array_each (receive, &receives) {
        struct job_operation *send = (*receive)->over ? first_of(&queues, key_of(*receive)) : NULL;
        if (send && send->at <= (*receive)->at + slack(job, send->rank, (*receive)->rank))
            pair(*receive, send);
    }
    array_each (send, &sends)
        (*send)->shown.matched |= is_forgotten(job, *send);
    array_each (probe, &probes)
        array_push(&receives, *probe);
    array_each (receive, &receives) {
        struct job_operation *send = (*receive)->over ? NULL : first_of(&queues, key_of(*receive));
        if (send)
            pair(*receive, send);
    }
    array_each (rank, &job->ranks)
        array_each (thread, &rank->threads)
            if (rank->seen - thread->ran > JOB_SETTLED_SECONDS / 2)
                excuse_dormant(job, thread);
    queues_free(&queues);
    array_free(&sends);
    array_free(&receives);
    array_free(&probes);
}

static const struct job_operation *near_send(const struct queues *queues,
                                             const struct job_operation *receive) {
    struct queue_key other_tag = key_of(receive), other_comm = key_of(receive);
    other_tag.tag = FORMAT_MPI_ANY;
    other_comm.comm = 0;
    return first_of(queues, other_comm) ?: first_of(queues, other_tag);
}

static void look_near(struct job *job, const struct queues *queues,
                      const struct job_operation *receive) {
    const struct job_operation *send = near_send(queues, receive);
    if (!receive->over && send && (receive->hopeless || send->hopeless))
        array_push(&job->near_misses, {receive, send, false});
}

static void look_in_backlog(struct job *job, const struct queues *queues,
                            const struct job_thread *thread) {
    for (size_t i = 0; i < thread->needs.count && i < NEEDS_ASKED; i++) {
        const struct job_operation *need = thread->needs.items[i];
        if (!need->hopeless || !is_open_receive(need) || near_send(queues, need))
            continue;
        const struct job_operation *send = backlog_last_send(job, thread, need);
        if (send && (send->shown.comm == need->shown.comm) != tag_fits(need, send))
            array_push(&job->near_misses, {need, send, true});
    }
}

void job_find_near_misses(struct job *job) {
    operation_list sends = gather(job, FORMAT_MPI_SEND);
    struct queues queues = queue_up(&sends, true);
    for (enum format_mpi_kind kind = FORMAT_MPI_RECEIVE; kind <= FORMAT_MPI_PROBE; kind++) {
        operation_list receives = gather(job, kind);
        array_each (receive, &receives)
            look_near(job, &queues, *receive);
        array_free(&receives);
    }
    array_each (rank, &job->ranks)
        array_each (thread, &rank->threads)
            look_in_backlog(job, &queues, thread);
    queues_free(&queues);
    array_free(&sends);
}

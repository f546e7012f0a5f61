#include "analysis/stuck/job.h"

#include "common/order.h"

struct job_rank *job_rank(const struct job *job, int64_t rank) {
    struct job_rank *ranks = job->ranks.items;
    if (rank >= 0 && (size_t)rank < job->ranks.count && ranks[rank].rank == rank)
        return &ranks[rank];
    size_t at = order_first_after(job->ranks.count, i, ranks[i].rank < rank);
    return at < job->ranks.count && ranks[at].rank == rank ? &ranks[at] : NULL;
}

const struct job_comm *job_comm(const struct job_rank *rank, uint64_t id) {
    const struct job_comm *comms = rank->comms.items;
    size_t at = order_first_after(rank->comms.count, i, comms[i].state->id < id);
    return at < rank->comms.count && comms[at].state->id == id ? &comms[at] : NULL;
}

int job_member(const struct job_comm *comm, size_t index) {
    const struct format_mpi_group *group = &comm->state->local;
    const int32_t *listed = comm->state->members;
    if (index >= (size_t)group->size) {
        index -= (size_t)group->size;
        listed += group->listed ? group->size : 0;
        group = &comm->state->remote;
    }
    int64_t rank = group->listed ? listed[index] : group->first + (int64_t)index * group->stride;
    return rank >= 0 && rank <= INT32_MAX ? (int)rank : -1;
}

bool job_left_mpi_open(const struct job_rank *rank) {
    const struct format_mpi_process *state = &rank->snapshot->process;
    return state->phase == FORMAT_MPI_OPEN || state->sessions_open > state->sessions_closing;
}

static int compare_numbers(const void *left, const void *right) {
    return ORDER(*(const int *)left, *(const int *)right);
}

void rank_list_tidy(rank_list *list) {
    array_sort(list, compare_numbers);
    size_t kept = 0;
    array_each (rank, list)
        if (!kept || *rank != list->items[kept - 1])
            list->items[kept++] = *rank;
    list->count = kept;
}

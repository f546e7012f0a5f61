#include "analysis/stuck/world.h"

#include "common/order.h"
#include "settings/ranks.h"

#include <signal.h>

struct world_rank *world_rank(const struct world *world, int64_t rank) {
    struct world_rank *ranks = world->ranks.items;
    if (rank >= 0 && (size_t)rank < world->ranks.count && ranks[rank].rank == rank)
        return &ranks[rank];
    size_t at = order_first_after(world->ranks.count, i, ranks[i].rank < rank);
    return at < world->ranks.count && ranks[at].rank == rank ? &ranks[at] : NULL;
}

const struct world_comm *world_comm(const struct world_rank *rank, uint64_t id) {
    const struct world_comm *comms = rank->comms.items;
    size_t at = order_first_after(rank->comms.count, i, comms[i].state->id < id);
    return at < rank->comms.count && comms[at].state->id == id ? &comms[at] : NULL;
}

struct operation *world_add_operation(struct world_rank *rank, struct operation operation) {
    return *array_extend(&rank->operations, 1) = memory_copy(&operation, sizeof operation);
}

bool world_left_mpi_open(const struct world_rank *rank) {
    const struct format_mpi_process *state = &rank->snapshot.process;
    return state->phase == FORMAT_MPI_OPEN || state->sessions_open > state->sessions_closing;
}

bool world_is_unended(const struct process *process) {
    return process->ending == ENDING_RUNNING || process->ending == ENDING_UNFINISHED ||
           process->ending == ENDING_SIGNAL;
}

bool world_was_terminated(const struct process *process) {
    uint32_t signal = process->ending_detail;
    return process->ending == ENDING_SIGNAL &&
           (signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
            signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGXCPU || signal == SIGALRM);
}

bool world_measures_teams(const struct process *process) {
    unsigned traits;
    return process_modules(process->experiments, &traits) & snapshot_team_reader()->modules;
}

bool world_shows_rank(const struct world *world, int rank) {
    return ranks_contain(world->profile->options.runs.ranks ?: "", rank);
}

static int compare_numbers(const void *left, const void *right) {
    return ORDER(*(const int *)left, *(const int *)right);
}

void rank_list_sort(rank_list *list) {
    array_sort(list, compare_numbers);
    array_keep(list, rank, rank == list->items || rank[0] != rank[-1]);
}

static void free_rank(struct world_rank *rank) {
    array_each (thread, &rank->threads) {
        array_free(&thread->probes);
        array_free(&thread->pending);
    }
    array_each (team, &rank->teams.teams)
        array_free(&team->members);
    array_each (member, &rank->members)
        array_free(&member->absent);
    array_each (row, &rank->rows) {
        array_free(&row->numbers);
        array_free(&row->absent);
    }
    array_free(&rank->threads);
    array_free_pointers(&rank->operations);
    array_free(&rank->comms);
    array_free(&rank->message_counts);
    array_free(&rank->teams.teams);
    array_free(&rank->teams.threads);
    array_free(&rank->members);
    array_free(&rank->rows);
    snapshot_free(&rank->snapshot);
}

void world_free(struct world *world) {
    array_each (rank, &world->ranks)
        free_rank(rank);
    array_each (other, &world->others)
        free_rank(other);
    array_each (wait, &world->comm_waits) {
        array_free(&wait->waiting);
        array_free(&wait->missing);
        array_free(&wait->different);
        array_free(&wait->unlike);
    }
    array_each (deadlock, &world->deadlocks) {
        array_free(&deadlock->ranks);
        array_free(&deadlock->path);
    }
    array_free(&world->ranks);
    array_free(&world->others);
    array_free(&world->with_teams);
    array_free(&world->comm_waits);
    map_free(&world->comm_wait_index);
    array_free(&world->deadlocks);
    array_free(&world->waiting_in_vain);
    array_free(&world->near_misses);
}

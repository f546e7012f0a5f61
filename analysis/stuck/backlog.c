#include "analysis/stuck/backlog.h"

/* Keeps memory in step with the ranks when every rank talks to every other. */
enum { PEERS_MAX = 256 };

struct traffic {
    uint64_t sent, received;
};

struct backlog {
    struct map index;
    ARRAY(struct traffic) peers;
};

static bool counted_all(const struct file_data *data) {
    const struct recording *recordings = data->timeline.recordings.items;
    return data->outcome == FILE_READ && !data->damage_count &&
           data->timeline.recordings.count == 1 && !recordings->start &&
           recordings->end == UINT64_MAX;
}

void backlog_load(struct job_rank *rank, const struct file_data *data) {
    if (!counted_all(data))
        return;
    struct backlog *backlog = rank->backlog = memory_zeroed(1, sizeof *backlog);
    array_each (row, &data->rows) {
        uint64_t kind = row->key.words[1] >> FORMAT_MESSAGE_KIND_SHIFT;
        if (row->key.table != FORMAT_TABLE_MPI_MESSAGES ||
            (kind != FORMAT_MESSAGE_SENT && kind != FORMAT_MESSAGE_RECEIVED))
            continue;
        uint64_t peer = row->key.words[0] - 1;
        struct traffic *traffic = TALLY_ENTRY(&backlog->index, &backlog->peers, peer);
        *(kind == FORMAT_MESSAGE_SENT ? &traffic->sent : &traffic->received) +=
            row->values[FORMAT_MESSAGES_COUNT];
    }
    if (backlog->peers.count > PEERS_MAX)
        backlog_free(rank);
}

void backlog_free(struct job_rank *rank) {
    if (!rank->backlog)
        return;
    map_free(&rank->backlog->index);
    array_free(&rank->backlog->peers);
    free(rank->backlog);
    rank->backlog = NULL;
}

static struct traffic traffic_with(const struct job_rank *rank, int peer) {
    size_t at = map_find(&rank->backlog->index, &(uint64_t){(uint64_t)peer}, sizeof(uint64_t));
    return at == MAP_MISSING ? (struct traffic){0} : rank->backlog->peers.items[at];
}

const struct job_operation *backlog_last_send(const struct job *job,
                                              const struct job_thread *thread,
                                              const struct job_operation *receive) {
    const struct job_rank *own = job_rank(job, receive->rank);
    const struct job_rank *source = job_rank(job, receive->shown.peer);
    if (!source || !source->backlog || !own->backlog)
        return NULL;
    /* Any other request may be complete already, and so may this one among several. */
    bool unmet = thread->needs.count == 1 || !thread->needs_all;
    uint64_t accounted = traffic_with(own, source->rank).received;
    array_each (item, &own->operations) {
        const struct stuck_operation *other = &(*item)->shown;
        accounted += other->kind == FORMAT_MPI_RECEIVE && !(*item)->over &&
                     (other->peer == source->rank || other->peer == FORMAT_MPI_ANY) &&
                     (*item != receive || !unmet);
    }
    const struct job_operation *last = NULL;
    array_each (item, &source->operations) {
        if ((*item)->shown.kind != FORMAT_MPI_SEND || (*item)->shown.peer != own->rank)
            continue;
        accounted += !(*item)->shown.matched;
        if ((*item)->shown.matched && (!last || (*item)->at > last->at))
            last = *item;
    }
    return traffic_with(source, own->rank).sent > accounted ? last : NULL;
}

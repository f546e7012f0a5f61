#include "analysis/experiments/mpi/mpi_traffic.h"

#include "common/order.h"

#include <limits.h>

static int compare_peers(const void *left, const void *right) {
    const struct mpi_peer *a = left, *b = right;
    return ORDER(b->bytes_sent, a->bytes_sent)
               ?: ORDER(b->bytes_received, a->bytes_received)
                  ?: ORDER(a->process->rank, b->process->rank)
                     ?: ORDER(a->peer, b->peer) ?: strcmp(a->process->file, b->process->file);
}

/* Keeps memory in step with the ranks when every rank talks to every other. */
static void fold_light_peers(struct mpi_profile *mpi, size_t first) {
    size_t count = mpi->peers.count - first;
    if (count <= mpi->peers_per_process + 1)
        return;
    qsort(&mpi->peers.items[first], count, sizeof *mpi->peers.items, compare_peers);
    struct mpi_peer *rest = &mpi->peers.items[first + mpi->peers_per_process];
    rest->peer = -1;
    while (&mpi->peers.items[mpi->peers.count - 1] > rest) {
        const struct mpi_peer *light = &mpi->peers.items[--mpi->peers.count];
        rest->messages_sent += light->messages_sent;
        rest->bytes_sent += light->bytes_sent;
        rest->messages_received += light->messages_received;
        rest->bytes_received += light->bytes_received;
    }
}

void mpi_traffic_add(struct mpi_profile *mpi, const struct process *process,
                     const struct file_data *data) {
    struct map index = {0};
    size_t first = mpi->peers.count;
    array_each (row, &data->rows) {
        uint64_t kind = row->key.words[1] >> FORMAT_MESSAGE_KIND_SHIFT;
        uint64_t size_class = row->key.words[1] & ((1 << FORMAT_MESSAGE_KIND_SHIFT) - 1);
        if (row->key.table != FORMAT_TABLE_MPI_MESSAGES || kind >= FORMAT_MESSAGE_KINDS ||
            size_class >= FORMAT_SIZE_CLASSES)
            continue;
        uint64_t messages = row->values[FORMAT_MESSAGES_COUNT];
        uint64_t bytes = row->values[FORMAT_MESSAGES_BYTES];
        mpi->sizes[kind][size_class].messages += messages;
        mpi->sizes[kind][size_class].bytes += bytes;
        if (kind == FORMAT_MESSAGE_COLLECTIVE || kind == FORMAT_MESSAGE_FILE)
            continue;

        int rank = row->key.words[0] <= INT_MAX ? (int)row->key.words[0] - 1 : -1;
        bool added, sent = kind == FORMAT_MESSAGE_SENT || kind == FORMAT_MESSAGE_PUT;
        size_t at = first + map_add(&index, &rank, sizeof rank, &added);
        if (added)
            array_push(&mpi->peers, {.process = process, .peer = rank});
        struct mpi_peer *peer = &mpi->peers.items[at];
        *(sent ? &peer->messages_sent : &peer->messages_received) += messages;
        *(sent ? &peer->bytes_sent : &peer->bytes_received) += bytes;
    }
    map_free(&index);
    fold_light_peers(mpi, first);
}

void mpi_traffic_finish(struct mpi_profile *mpi) {
    array_sort(&mpi->peers, compare_peers);
}

uint64_t mpi_size_lowest(unsigned size_class) {
    return size_class ? UINT64_C(1) << (size_class - 1) : 0;
}

uint64_t mpi_size_highest(unsigned size_class) {
    return size_class ? UINT64_MAX >> (64 - size_class) : 0;
}

const char *mpi_message_kind_name(unsigned kind) {
    static const char *const names[FORMAT_MESSAGE_KINDS] = {[FORMAT_MESSAGE_SENT] = "sent",
                                                            [FORMAT_MESSAGE_RECEIVED] = "received",
                                                            [FORMAT_MESSAGE_PUT] = "put",
                                                            [FORMAT_MESSAGE_GOT] = "got",
                                                            [FORMAT_MESSAGE_COLLECTIVE] =
                                                                "collective",
                                                            [FORMAT_MESSAGE_FILE] = "file"};
    return names[kind];
}

/* MPI's traffic by pair of ranks, and by message size. */
#include "prof/render/show.h"

/* The text lists this many pairs unless -quit says otherwise. */
enum { PEERS_SHOWN = 20 };

static void print_peers(const struct view *view, FILE *out) {
    size_t count = view->peers.count;
    if (view->request->quit.kind == QUIT_NEVER && count > PEERS_SHOWN)
        count = PEERS_SHOWN;
    if (!count)
        return;
    show_title(out, "MPI peers (point-to-point and one-sided), in descending order by bytes sent");
    struct grid grid = {0};
    grid_columns(&grid, "rank|peer|sent|messages|received|messages");
    for (size_t i = 0; i < count; i++) {
        const struct mpi_peer *peer = view->peers.items[i];
        grid_take(&grid, show_rank(peer->process));
        grid_take(&grid, peer->peer < 0 ? memory_printf("other") : memory_printf("%d", peer->peer));
        grid_take(&grid, show_bytes(peer->bytes_sent));
        grid_cell(&grid, "%" PRIu64, peer->messages_sent);
        grid_take(&grid, show_bytes(peer->bytes_received));
        grid_cell(&grid, "%" PRIu64, peer->messages_received);
    }
    grid_print(&grid, out);
    show_omitted(out, count, view->profile->mpi.peers.count);
}

static void print_sizes(const struct mpi_profile *mpi, FILE *out) {
    unsigned kinds[FORMAT_MESSAGE_KINDS], count = 0;
    bool class_used[FORMAT_SIZE_CLASSES] = {0};
    for (unsigned kind = 0; kind < FORMAT_MESSAGE_KINDS; kind++) {
        bool used = false;
        for (unsigned size = 0; size < FORMAT_SIZE_CLASSES; size++)
            if (mpi->sizes[kind][size].messages)
                used = class_used[size] = true;
        if (used)
            kinds[count++] = kind;
    }
    if (!count)
        return;
    show_title(out, "MPI message sizes: how many of each kind, and their volume");
    struct grid grid = {0};
    grid_columns(&grid, "bytes from|to");
    for (unsigned i = 0; i < count; i++)
        grid_columns(&grid, "%s|volume", mpi_message_kind_name(kinds[i]));
    for (unsigned size = 0; size < FORMAT_SIZE_CLASSES; size++) {
        if (!class_used[size])
            continue;
        grid_cell(&grid, "%" PRIu64, mpi_size_lowest(size));
        grid_cell(&grid, "%" PRIu64, mpi_size_highest(size));
        for (unsigned i = 0; i < count; i++) {
            const struct mpi_size *cell = &mpi->sizes[kinds[i]][size];
            grid_cell(&grid, "%" PRIu64, cell->messages);
            grid_take(&grid, show_bytes(cell->bytes));
        }
    }
    grid_print(&grid, out);
}

void mpi_messages_text(const struct view *view, FILE *out) {
    print_peers(view, out);
    print_sizes(&view->profile->mpi, out);
}

void mpi_messages_json(const struct view *view, struct json *json) {
    json_array(json, "mpi_peers");
    array_each (item, &view->peers) {
        const struct mpi_peer *peer = *item;
        json_object(json, NULL);
        show_json_rank(json, "rank", peer->process->rank);
        show_json_rank(json, "peer", peer->peer);
        json_count(json, "messages_sent", peer->messages_sent);
        json_count(json, "bytes_sent", peer->bytes_sent);
        json_count(json, "messages_received", peer->messages_received);
        json_count(json, "bytes_received", peer->bytes_received);
        json_end(json);
    }
    json_end(json);

    json_array(json, "mpi_sizes");
    for (unsigned kind = 0; kind < FORMAT_MESSAGE_KINDS; kind++) {
        for (unsigned size = 0; size < FORMAT_SIZE_CLASSES; size++) {
            const struct mpi_size *cell = &view->profile->mpi.sizes[kind][size];
            if (!cell->messages)
                continue;
            json_object(json, NULL);
            json_text(json, "kind", mpi_message_kind_name(kind));
            json_count(json, "min_bytes", mpi_size_lowest(size));
            json_count(json, "max_bytes", mpi_size_highest(size));
            json_count(json, "messages", cell->messages);
            json_count(json, "bytes", cell->bytes);
            json_end(json);
        }
    }
    json_end(json);
}

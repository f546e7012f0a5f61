#include "prof/parallel/workers.h"

#include "analysis/parallel/task.h"
#include "analysis/serve.h"
#include "prof/parallel/library.h"
#include "settings/launcher.h"

#include <stdio.h>
#include <unistd.h>

static struct team ranks_team; /* its size is 0 until MPI has started */

static void exchange(struct team *team) {
    const struct mpi_link *link = team->transport;
    size_t count = team->size * TEAM_TOPICS;
    uint64_t *sizes = memory_zeroed(2 * count, sizeof *sizes), *coming = sizes + count;
    for (size_t i = 0; i < count; i++)
        sizes[i] = team->outgoing[i].size;
    link->all_to_all(sizes, coming, TEAM_TOPICS * sizeof *sizes);
    ARRAY(struct mpi_transfer) transfers = {0};
    for (size_t i = 0; i < count; i++) {
        size_t peer = i / TEAM_TOPICS;
        struct buffer *out = &team->outgoing[i], *in = &team->incoming[i];
        if (peer == team->me) {
            buffer_move(in, out);
            continue;
        }
        buffer_clear(in);
        if (coming[i])
            array_push(&transfers, {buffer_extend(in, coming[i]), coming[i], (int)peer, false});
        if (out->size)
            array_push(&transfers, {out->bytes, out->size, (int)peer, true});
        buffer_clear(out); /* its bytes stay in place for the transfer */
    }
    link->transfer(transfers.items, transfers.count);
    array_free(&transfers);
    free(sizes);
}

static void leave(void) {
    team_close(&ranks_team);
    ((const struct mpi_link *)ranks_team.transport)->stop();
    ranks_team.size = 0;
}

enum workers_role workers_join(struct error *error) {
    int expected = launcher_ranks(environ), rank, ranks;
    if (launcher_rank(environ) < 0 || expected == 1)
        return WORKERS_LEADER;
    const struct mpi_link *link = library_link(error);
    if (!link)
        return WORKERS_FAILED;
    link->start(&rank, &ranks);
    if (ranks == 1 && (expected > 1 || launcher_rank(environ) > 0)) {
        link->stop();
        error_set(error, "the MPI library does not see the launcher's other ranks; use the mpirun "
                         "that belongs to it, or srun's --mpi option");
        return WORKERS_FAILED;
    }
    ranks_team =
        (struct team){(size_t)ranks, (size_t)rank, .exchange = exchange, .transport = (void *)link};
    team_open(&ranks_team);
    if (!rank) {
        static char buffer[BUFSIZ];
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer); /* MPI_Init of MPICH unbuffers stdout */
        task_use_ranks(&ranks_team);
        return WORKERS_LEADER;
    }
    analysis_serve(&ranks_team);
    leave();
    return WORKERS_DONE;
}

void workers_release(void) {
    if (!ranks_team.size)
        return;
    task_release_ranks();
    leave();
}

#include "prof/parallel/workers.h"

#include "analysis/parallel/task.h"
#include "analysis/serve.h"
#include "common/scratch.h"
#include "prof/parallel/mpi_link.h"
#include "settings/launcher.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static const struct family {
    const char *name, *title;
    const char *symbol; /* one that only this family's libraries define */
    const char *libraries[2];
} families[] = {
    {"openmpi", "Open MPI", "ompi_mpi_comm_world", {"libmpi.so.40"}},
    {"mpich", "MPICH", "MPIR_Dup_fn", {"libmpi.so.12", "libmpich.so.12"}},
};

enum { OPENMPI, MPICH };

static struct team ranks_team; /* its size is 0 until MPI has started */

static bool load_library(const struct family *family, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library && dlsym(library, family->symbol) && dlopen(path, RTLD_NOW | RTLD_GLOBAL);
}

/* Returns the folder that holds mpirun, or NULL. The MPI library is likely to be in ../lib from
 * there, where the loader may not search. */
static const char *launcher_folder(void) {
    char *rest = (char *)scratch_printf("%s", getenv("PATH") ?: "");
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder == '/' && access(scratch_printf("%s/mpirun", folder), X_OK) == 0)
            return folder;
    return NULL;
}

static bool load_family(const struct family *family) {
    const char *folder = launcher_folder();
    for (size_t i = 0; i < 2 && family->libraries[i]; i++) {
        const char *name = family->libraries[i];
        if ((folder && load_library(family, scratch_printf("%s/../lib/%s", folder, name))) ||
            load_library(family, name))
            return true;
    }
    return false;
}

static const struct mpi_link *load_link(const struct family *family, struct error *error) {
    const char *self = scratch_keep(realpath("/proc/self/exe", NULL) ?: memory_printf("./prof"));
    const char *path = scratch_printf("%.*s/../" SSRT_MODULEDIR "/prof_%s.so",
                                      (int)(strrchr(self, '/') - self), self, family->name);
    void *module = NULL;
    if (access(path, R_OK) != 0)
        error_set(error, "this build has no part for %s; install lib%s-dev and build ssrt again",
                  family->title, family->name);
    else if (!load_family(family))
        error_set(error, "cannot load %s's library, %s; add its folder to LD_LIBRARY_PATH",
                  family->title, family->libraries[0]);
    else if (!(module = dlopen(path, RTLD_NOW)))
        error_set(error, "%s", dlerror());
    return module ? dlsym(module, LINK_SYMBOL) : NULL;
}

/* The launcher's variables show the family. Slurm can launch either, so both are tried. */
static const struct mpi_link *choose_link(struct error *error) {
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return load_link(&families[OPENMPI], error);
    size_t likelier = getenv("PMI_RANK") || getenv("PMI_ID") ? MPICH : OPENMPI;
    struct error ignored;
    return load_link(&families[likelier], error)
               ?: getenv("SLURM_PROCID") ? load_link(&families[!likelier], &ignored)
                                         : NULL;
}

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
    const struct mpi_link *link = choose_link(error);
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

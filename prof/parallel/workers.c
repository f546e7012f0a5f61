#include "prof/parallel/workers.h"

#include "analysis/parallel/team.h"
#include "prof/parallel/mpi_link.h"
#include "settings/launcher.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static const struct family {
    const char *name, *title, *mark; /* the mark is a symbol that only its libraries have */
    const char *libraries[2];
} families[] = {
    {"openmpi", "Open MPI", "ompi_mpi_comm_world", {"libmpi.so.40"}},
    {"mpich", "MPICH", "MPIR_Dup_fn", {"libmpi.so.12", "libmpich.so.12"}},
};

enum { OPENMPI, MPICH };

static struct team crew;

static bool load_library(const struct family *family, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library && dlsym(library, family->mark) && dlopen(path, RTLD_NOW | RTLD_GLOBAL);
}

/* Where mpirun was installed, which the loader may not search. The caller frees it. */
static char *launcher_prefix(void) {
    char *list = memory_printf("%s", getenv("PATH") ?: ""), *rest = list, *prefix = NULL;
    for (const char *folder; !prefix && (folder = strsep(&rest, ":"));) {
        char *path = memory_printf("%s/mpirun", folder);
        if (*folder == '/' && access(path, X_OK) == 0)
            prefix = memory_printf("%s/..", folder);
        free(path);
    }
    free(list);
    return prefix;
}

static bool load_family(const struct family *family) {
    char *prefix = launcher_prefix();
    bool loaded = false;
    for (size_t i = 0; !loaded && i < 2 && family->libraries[i]; i++) {
        char *path = prefix ? memory_printf("%s/lib/%s", prefix, family->libraries[i]) : NULL;
        loaded = (path && load_library(family, path)) || load_library(family, family->libraries[i]);
        free(path);
    }
    free(prefix);
    return loaded;
}

static const struct crew_link *load_link(const struct family *family, struct error *error) {
    char *self = realpath("/proc/self/exe", NULL) ?: memory_printf("./prof");
    char *path = memory_printf("%.*s/../" SSRT_MODULEDIR "/prof_%s.so",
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
    free(path);
    free(self);
    return module ? dlsym(module, CREW_LINK_SYMBOL) : NULL;
}

/* Each family's own launcher tells; Slurm's PMIx serves both. */
static const struct crew_link *choose_link(struct error *error) {
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return load_link(&families[OPENMPI], error);
    size_t likelier = getenv("PMI_RANK") || getenv("PMI_ID") ? MPICH : OPENMPI;
    struct error ignored;
    return load_link(&families[likelier], error)
               ?: getenv("SLURM_PROCID") ? load_link(&families[!likelier], &ignored)
                                         : NULL;
}

static void exchange(struct team *team) {
    const struct crew_link *link = team->link;
    size_t boxes = team->size * TEAM_BOXES;
    uint64_t *sizes = memory_zeroed(2 * boxes, sizeof *sizes), *coming = sizes + boxes;
    for (size_t i = 0; i < boxes; i++)
        sizes[i] = team->out[i / TEAM_BOXES].boxes[i % TEAM_BOXES].size;
    link->swap(sizes, coming, TEAM_BOXES * sizeof *sizes);
    ARRAY(struct crew_transfer) transfers = {0};
    for (size_t i = 0; i < boxes; i++) {
        size_t peer = i / TEAM_BOXES;
        struct buffer *out = &team->out[peer].boxes[i % TEAM_BOXES];
        struct buffer *in = &team->in[peer].boxes[i % TEAM_BOXES];
        buffer_clear(in);
        if (peer == team->me) {
            struct buffer spent = *in;
            *in = *out;
            *out = spent;
            continue;
        }
        if (coming[i])
            array_push(&transfers, {buffer_extend(in, coming[i]), coming[i], (int)peer, false});
        if (out->size)
            array_push(&transfers, {out->bytes, out->size, (int)peer, true});
        buffer_clear(out);
    }
    link->transfer(transfers.items, transfers.count);
    array_free(&transfers);
    free(sizes);
}

static void leave(void) {
    team_close(&crew);
    ((const struct crew_link *)crew.link)->stop();
}

enum crew_role crew_join(struct error *error) {
    int expected = launcher_ranks(environ), rank, ranks;
    if (launcher_rank(environ) < 0 || expected == 1)
        return CREW_LEADER;
    const struct crew_link *link = choose_link(error);
    if (!link)
        return CREW_FAILED;
    link->start(&rank, &ranks);
    if (ranks == 1 && (expected > 1 || launcher_rank(environ) > 0)) {
        link->stop();
        error_set(error, "the MPI library does not see the launcher's other ranks; use the mpirun "
                         "that belongs to it, or srun's --mpi option");
        return CREW_FAILED;
    }
    crew = (struct team){(size_t)ranks, (size_t)rank, .exchange = exchange, .link = (void *)link};
    team_open(&crew);
    if (!rank) {
        static char buffer[BUFSIZ];
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer); /* MPICH has taken its buffer away */
        team_crew = &crew;
        return CREW_LEADER;
    }
    team_serve(&crew);
    leave();
    return CREW_SERVED;
}

void crew_dismiss(void) {
    if (!team_crew)
        return;
    team_call(TEAM_DISMISS, NULL);
    team_crew = NULL;
    leave();
}

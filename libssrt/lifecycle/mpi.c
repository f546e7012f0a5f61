/* Keeps what every experiment must know about MPI: when it starts, which rank this process is, and
 * which dlclose calls are the MPI library's rather than the program's. */
#include "libssrt/lifecycle/mpi.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/experiment.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/state.h"
#include "libssrt/control/termination.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/text.h"
#include "libssrt/store/disk.h"
#include "libssrt/store/file.h"
#include "libssrt/store/identity.h"
#include "settings/ranks.h"

#include <link.h>

static int calls_under_way;
static bool has_started;

static void tell_modules(void) {
    if (state_is_over())
        return;
    ssrt_lock();
    modules_call(mpi_boundary);
    ssrt_unlock();
}

void ssrt_mpi_enter(bool starts) {
    ssrt_start();
    if (starts && !state_is_over()) {
        ssrt_lock();
        has_started = true;
        file_status.flags |= FORMAT_STATUS_MPI_STARTED;
        file_publish_status();
        state_need_file();
        ssrt_unlock();
    }
    if (__atomic_fetch_add(&calls_under_way, 1, __ATOMIC_RELAXED) == 0)
        tell_modules();
}

void ssrt_mpi_leave(void) {
    if (__atomic_sub_fetch(&calls_under_way, 1, __ATOMIC_RELAXED) == 0)
        tell_modules();
}

void ssrt_mpi_rank(int rank, int ranks) {
    const struct settings *settings = &experiment_settings;
    if (!ranks_contain(settings->ranks, rank))
        experiment_stop();
    if (state_is_over())
        return;
    ssrt_lock();
    /* Put the rank in the file's name, unless the program runs alone without a launcher. */
    if (rank != file_status.rank && (ranks > 1 || file_status.rank >= 0) &&
        file_state() == FILE_OPEN)
        disk_rename(settings->output_directory, identity_file_name(settings, rank));
    file_status.rank = rank;
    file_status.ranks = ranks;
    file_publish_status();
    ssrt_unlock();
}

void ssrt_mpi_pcontrol(int level) {
    if (level == 0 || level == 1)
        experiment_suspend(level == 0);
    else if (level == 2)
        experiment_point(FORMAT_CALIPER_USER, format_text_of(NULL));
}

void ssrt_mpi_abort(int code) {
    char buffer[64];
    struct text text = TEXT_IN(buffer);
    text_add(&text, code < 0 ? "called MPI_Abort with code -" : "called MPI_Abort with code ");
    text_add_number(&text, (uint64_t)(code < 0 ? -(int64_t)code : code), 0);
    if (state_is_over() || !process_is_own())
        return;
    ssrt_record_for_process(FORMAT_RECORD_WARNING,
                            &(struct format_warning_record){format_text_of(buffer)});
    termination_expect(FORMAT_ENDING_EXIT, code & 0xff);
}

static int is_mpi_itself(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    return text_starts_with(text_base_name(object->dlpi_name), "libmpi");
}

static bool is_mpi_library(const char *path) {
    static const char *const own[] = {
        "libmpi.",     "libmpi_",     "libmpich",    "libmpifort", "libmpicxx",
        "libopen-pal", "libopen-rte", "libopen_mpi", "libprrte",   "libpmi",
        "libmca_",     "mca_",        "pmix_mca_",   "libompi",    "libpals",
    };
    /* Programs without MPI use these libraries too, so they count only if MPI is present. Their
     * constructors close objects while MPI is being loaded. */
    static const char *const helpers[] = {
        "libucs.", "libucp.", "libuct",     "libucm",    "libucc",   "libfabric", "libhwloc",
        "hwloc_",  "libpsm",  "libibverbs", "librdmacm", "libhcoll", "libltdl",
    };
    const char *name = text_base_name(path);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (text_starts_with(name, own[i]))
            return true;
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++)
        if (text_starts_with(name, helpers[i]))
            return has_started || dl_iterate_phdr(is_mpi_itself, NULL);
    return text_starts_with(name, "ssrt_") || text_starts_with(name, "libssrt.") ||
           text_starts_with(name, "libss.so.0");
}

enum { NOT_HERE, IN_PROGRAM, IN_MPI };

static int classify(struct dl_phdr_info *object, size_t size, void *caller) {
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)caller - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return is_mpi_library(object->dlpi_name) ? IN_MPI : IN_PROGRAM;
    }
    return NOT_HERE;
}

bool mpi_owns_dlclose(const void *caller) {
    return __atomic_load_n(&calls_under_way, __ATOMIC_RELAXED) > 0 ||
           dl_iterate_phdr(classify, (void *)caller) == IN_MPI;
}

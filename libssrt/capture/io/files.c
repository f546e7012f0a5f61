#include "libssrt/capture/io/files.h"

#include "libssrt/sdk/id_table.h"
#include "libssrt/sdk/text.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

uint32_t files_by_descriptor[FILES_DESCRIPTORS];

/* These change under the runtime's lock. */
static unsigned descriptors_used;
static struct id_table ids; /* keyed by the hash of a file's name */
static uint32_t last_id;
static char link_target[PATH_MAX], description[64];

/* Describes a pipe or socket without its inode number. The number means nothing to a user, and
 * would make each one a separate file in the report. */
static const char *describe(int descriptor, char *kind) {
    static const char *const standard[] = {"stdin (", "stdout (", "stderr ("};
    struct text text = TEXT_IN(description);
    if (!text_starts_with(kind, "anon_inode:"))
        kind[strcspn(kind, ":")] = '\0';
    text_add(&text, descriptor <= 2 ? standard[descriptor] : "(");
    text_add(&text, kind);
    text_add(&text, ")");
    return description;
}

/* Returns the name of the descriptor's file, or NULL if the descriptor is not open. */
static const char *name_of(int descriptor) {
    static const char deleted[] = " (deleted)";
    struct text text = TEXT_IN(description);
    text_add(&text, "/proc/thread-self/fd/");
    text_add_number(&text, (uint64_t)descriptor, 0);
    long size = sys(readlinkat, AT_FDCWD, description, link_target, sizeof link_target - 1);
    if (size <= 0) {
        text = TEXT_IN(description);
        text_add(&text, "descriptor ");
        text_add_number(&text, (uint64_t)descriptor, 0);
        return sys(fcntl, descriptor, F_GETFD) < 0 ? NULL : description;
    }
    link_target[size] = '\0';
    long stem = size - (long)strlen(deleted);
    if (stem > 0 && strcmp(link_target + stem, deleted) == 0)
        link_target[stem] = '\0';
    return link_target[0] == '/' ? link_target : describe(descriptor, link_target);
}

static uint32_t id_of(const char *name) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 0x100000001b3u;
    uint32_t length = (uint32_t)strlen(name), id = id_table_find(&ids, length, hash);
    if (id)
        return id;
    id = ++last_id;
    ssrt_record_for_process(FORMAT_RECORD_IO_FILE,
                            &(struct format_io_file_record){id, {name, length}});
    id_table_add(&ids, length, hash, id);
    return id;
}

uint32_t files_look_up(const struct ssrt_recorder *recorder, int descriptor) {
    if (sys(getpid) != recorder->pid)
        return 0;
    ssrt_lock();
    const char *name = descriptor < 0 ? NULL : name_of(descriptor);
    uint32_t id = id_of(name ? name : "(no file)");
    if (name && descriptor < FILES_DESCRIPTORS) {
        if ((unsigned)descriptor >= descriptors_used)
            __atomic_store_n(&descriptors_used, (unsigned)descriptor + 1, __ATOMIC_RELAXED);
        __atomic_store_n(&files_by_descriptor[descriptor], id, __ATOMIC_RELEASE);
    }
    ssrt_unlock();
    return id;
}

void files_forget(int descriptor) {
    files_forget_range((unsigned)descriptor, (unsigned)descriptor);
}

void files_forget_range(unsigned first, unsigned last) {
    unsigned used = __atomic_load_n(&descriptors_used, __ATOMIC_RELAXED);
    for (unsigned descriptor = first; descriptor <= last && descriptor < used; descriptor++)
        __atomic_store_n(&files_by_descriptor[descriptor], 0, __ATOMIC_RELAXED);
}

/* The parent's table is not unmapped, because another thread may have been replacing it at the time
 * of the fork. */
void files_after_fork(void) {
    files_forget_range(0, UINT_MAX);
    ids = (struct id_table){0};
    last_id = 0;
}

#include "libssrt/store/disk.h"

#include "libssrt/sdk/system.h"
#include "libssrt/sdk/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { SUFFIXES = 100000, CLOCK_SLACK_SECONDS = 2 };

static char path[PATH_MAX];
static struct stat identity;
static bool plain_writes;

/* The arguments and the result of one operation that runs in a helper thread. */
struct operation {
    long (*step)(long file, struct operation *operation);
    const char *folder, *name;
    uint64_t offset;
    size_t size;
    char *memory;
    long seconds;
    long result;
};

static struct operation to_create; /* its name is NULL once the file exists */

static bool make_path(char (*buffer)[PATH_MAX], const struct operation *operation,
                      unsigned attempt) {
    struct text text = TEXT_IN(*buffer);
    text_add(&text, operation->folder);
    text_add(&text, "/");
    text_add(&text, operation->name);
    if (attempt > 1) {
        text_add(&text, ".");
        text_add_number(&text, attempt, 0);
    }
    return text.size + 1 < text.capacity;
}

/* Creates a file under the first free name. Returns its descriptor or -errno, and leaves the name
 * in `buffer`. */
static long claim_name(char (*buffer)[PATH_MAX], const struct operation *operation) {
    long file = -EEXIST;
    for (unsigned attempt = 1; file == -EEXIST && attempt < SUFFIXES; attempt++) {
        if (!make_path(buffer, operation, attempt))
            return -ENAMETOOLONG;
        file = sys(openat, AT_FDCWD, *buffer, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    return file;
}

void disk_name(const char *folder, const char *name) {
    to_create = (struct operation){.folder = folder, .name = name};
    identity = (struct stat){0};
    plain_writes = false;
}

static bool is_ours(const struct stat *status) {
    return status->st_dev == identity.st_dev && status->st_ino == identity.st_ino;
}

/* This and reopen() return a descriptor or -errno. */
static long create(void) {
    long file = claim_name(&path, &to_create);
    if (file < 0)
        return file;
    to_create.name = NULL;
    sys(fstat, file, &identity);
    /* The program's umask must not lock the runtime out of its own file. */
    if ((identity.st_mode & 0600) != 0600)
        sys(fchmod, file, (identity.st_mode & 0777) | 0600);
    return file;
}

static long reopen(void) {
    struct stat status = {0};
    long file = sys(openat, AT_FDCWD, path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || (sys(fstat, file, &status) == 0 && is_ours(&status)))
        return file;
    sys(close, file);
    return -ESTALE;
}

static void open_and_step(void *argument) {
    struct operation *operation = argument;
    long file = operation->result = to_create.name ? create() : reopen();
    if (file < 0)
        return;
    operation->result = operation->step(file, operation);
    sys(close, file);
}

static int with_file(struct operation *operation) {
    ssrt_in_helper_thread(open_and_step, operation);
    return (int)-operation->result;
}

static long rename_step(long file, struct operation *operation) {
    (void)file;
    static char new_path[PATH_MAX];
    long placeholder = claim_name(&new_path, operation);
    if (placeholder < 0)
        return placeholder;
    sys(close, placeholder);
    long result = sys(renameat, AT_FDCWD, path, AT_FDCWD, new_path);
    if (result == 0)
        memcpy(path, new_path, sizeof path);
    else
        sys(unlinkat, AT_FDCWD, new_path, 0);
    return result;
}

int disk_rename(const char *folder, const char *name) {
    return with_file(&(struct operation){.step = rename_step, .folder = folder, .name = name});
}

void disk_remove(void) {
    struct stat status = {0};
    if (sys(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && is_ours(&status))
        sys(unlinkat, AT_FDCWD, path, 0);
}

const char *disk_path(void) {
    return path;
}

static void find_newer(void *argument) {
    struct operation *operation = argument;
    _Alignas(struct dirent64) static char entries[8192];
    long folder = sys(openat, AT_FDCWD, operation->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
         size;
    if (folder < 0)
        return;
    while (!operation->result && (size = sys(getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size && !operation->result;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            struct stat status = {0};
            if (strstr(entry->d_name, operation->name))
                sys(newfstatat, folder, entry->d_name, &status, 0);
            operation->result = status.st_mtime + CLOCK_SLACK_SECONDS >= operation->seconds;
            at += entry->d_reclen;
        }
    }
    sys(close, folder);
}

bool disk_has_newer(const char *folder, const char *type, uint64_t realtime_ns) {
    char infix[NAME_MAX];
    struct text text = TEXT_IN(infix);
    text_add(&text, ".");
    text_add(&text, type);
    text_add(&text, ".");
    struct operation operation = {
        .folder = folder, .name = infix, .seconds = (long)(realtime_ns / 1000000000)};
    ssrt_in_helper_thread(find_newer, &operation);
    return operation.result;
}

/* The limit is checked before writing. If no helper thread can be created, the write runs on the
 * program's thread, and its SIGXFSZ would reach the program. */
static bool within_size_limit(uint64_t size) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    sys(prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    return size <= limit.rlim_cur;
}

static long write_step(long file, struct operation *operation) {
    if (!within_size_limit(operation->offset + operation->size))
        return -EFBIG;
    for (size_t done = 0; done < operation->size;) {
        long written = sys(pwrite64, file, operation->memory + done, operation->size - done,
                           operation->offset + done);
        if (written <= 0)
            return written ? written : -EIO;
        done += (size_t)written;
    }
    return 0;
}

/* Allocates disk space for a range of the file. A store to a mapped page without space behind it
 * would raise SIGBUS. */
static long reserve(long file, struct operation *operation) {
    if (!within_size_limit(operation->offset + operation->size))
        return -EFBIG;
    long result = sys(fallocate, file, 0, operation->offset, operation->size);
    if (result != -EOPNOTSUPP && result != -ENOSYS && result != -EINVAL)
        return result;
    struct operation zeros = *operation;
    zeros.memory = ssrt_map(operation->size);
    result = zeros.memory ? write_step(file, &zeros) : -ENOMEM;
    ssrt_unmap(zeros.memory, operation->size);
    /* NFS reports a full disk only when the data reaches the server. */
    return result ? result : sys(fdatasync, file);
}

static long map_step(long file, struct operation *operation) {
    long result = reserve(file, operation);
    if (result < 0) {
        sys(ftruncate, file, operation->offset); /* give back a partial reservation */
        return result;
    }
    if (!plain_writes) {
        result = sys(mmap, 0, operation->size, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                     operation->offset);
        operation->memory = (char *)result;
        if (result >= 0)
            return 0;
        if (result == -ENOMEM || result == -EAGAIN || operation->offset)
            return result;
        plain_writes = true;
    }
    operation->memory = ssrt_map(operation->size);
    return operation->memory ? 0 : -ENOMEM;
}

int disk_map(uint64_t offset, size_t size, char **memory) {
    struct operation operation = {.step = map_step, .offset = offset, .size = size};
    int error = with_file(&operation);
    *memory = error ? NULL : operation.memory;
    return error;
}

bool disk_is_mapped(void) {
    return !plain_writes;
}

int disk_write(uint64_t offset, const char *memory, size_t size) {
    return with_file(&(struct operation){
        .step = write_step, .offset = offset, .size = size, .memory = (char *)memory});
}

static long truncate_step(long file, struct operation *operation) {
    return sys(ftruncate, file, operation->size);
}

int disk_truncate(uint64_t size) {
    return with_file(&(struct operation){.step = truncate_step, .size = size});
}

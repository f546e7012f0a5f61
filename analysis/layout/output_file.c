#include "analysis/layout/output_file.h"

#include "common/array.h"
#include "format/layout.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *volatile unfinished;

static void remove_and_die(int number) {
    if (unfinished)
        unlink(unfinished);
    raise(number);
}

static void guard(const char *temporary) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU};
    unfinished = temporary;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action = (struct sigaction){.sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND};
        sigaction(endings[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a size limit becomes an error like any other */
}

static bool cannot_write(const char *path, int cause, struct error *error) {
    return error_set(error, "cannot write %s: %s", path, strerror(cause));
}

static bool is_stdout(const char *path) {
    struct stat file, out;
    return strcmp(path, "-") == 0 || (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
                                      file.st_dev == out.st_dev && file.st_ino == out.st_ino);
}

/* Refuses to replace an experiment file or a program. If the user forgets an option's value, the
 * option takes the first operand as its value, and that operand is such a file. */
static bool may_replace(const char *path, struct error *error) {
    char start[sizeof FORMAT_MAGIC - 1] = {0};
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK), cause = errno;
    if (descriptor < 0)
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    else
        cause = 0;
    if (descriptor >= 0 && read(descriptor, start, sizeof start) < 0)
        cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    const char *kind = memcmp(start, FORMAT_MAGIC, sizeof start) == 0 ? "an experiment file"
                       : memcmp(start, ELFMAG, SELFMAG) == 0          ? "a program or library"
                                                                      : NULL;
    if (kind)
        return error_set(error, "%s is %s, and is never overwritten; name another file to write",
                         path, kind);
    return !cause || cannot_write(path, cause, error);
}

/* Returns the path's folder with its final slash, or an empty text for the current folder. */
static char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return memory_text(path, slash ? (size_t)(slash + 1 - path) : 0);
}

bool output_file_check(const char *path, struct error *error) {
    struct stat status;
    if (!*path)
        return error_set(error, "the name of the file to write is empty");
    if (strcmp(path, "-") == 0)
        return true;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? cannot_write(path, EISDIR, error)
                                       : !S_ISREG(status.st_mode) || may_replace(path, error);
    if (errno != ENOENT)
        return cannot_write(path, errno, error);
    char *folder = folder_of(path);
    bool ok = access(*folder ? folder : ".", W_OK | X_OK) == 0 || cannot_write(path, errno, error);
    free(folder);
    return ok;
}

/* The temporary file goes beside the target of a symbolic link, so that the link stays. */
static int open_temporary(struct output_file *file, const struct stat *old) {
    file->target = realpath(file->path, NULL) ?: memory_printf("%s", file->path);
    char *folder = folder_of(file->target);
    int descriptor = -1;
    for (unsigned attempt = 0; descriptor < 0 && (!attempt || errno == EEXIST); attempt++) {
        free(file->temporary);
        file->temporary = memory_printf("%s.ssrt-%d-%u.part", folder, (int)getpid(), attempt);
        descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          old ? old->st_mode & ACCESSPERMS : DEFFILEMODE);
    }
    free(folder);
    if (descriptor >= 0)
        guard(file->temporary);
    if (descriptor >= 0 && old)
        fchmod(descriptor, old->st_mode & ACCESSPERMS);
    return descriptor;
}

bool output_file_open(struct output_file *file, const char *path, struct error *error) {
    *file = (struct output_file){.path = path};
    if (!output_file_check(path, error))
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int descriptor = is_stdout(path)                   ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                     : exists && !S_ISREG(old.st_mode) ? open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC)
                                                       : open_temporary(file, exists ? &old : NULL);
    file->out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file->out)
        return true;
    cannot_write(path, errno, error);
    if (descriptor >= 0)
        close(descriptor);
    output_file_discard(file);
    return false;
}

bool output_file_commit(struct output_file *file, struct error *error) {
    int cause = fflush(file->out) != 0 || ferror(file->out) ? errno ?: EIO : 0;
    if (!cause && file->temporary && fsync(fileno(file->out)) != 0 && errno != EINVAL)
        cause = errno;
    if (fclose(file->out) != 0 && !cause)
        cause = errno;
    file->out = NULL;
    bool ok = !cause || cannot_write(file->path, cause, error);
    if (ok && file->temporary) {
        ok = output_file_check(file->path, error) &&
             (rename(file->temporary, file->target) == 0 || cannot_write(file->path, errno, error));
        if (ok)
            unfinished = NULL;
    }
    output_file_discard(file);
    return ok;
}

void output_file_discard(struct output_file *file) {
    if (file->out)
        fclose(file->out);
    if (unfinished)
        unlink(unfinished);
    unfinished = NULL;
    free(file->temporary);
    free(file->target);
    *file = (struct output_file){0};
}

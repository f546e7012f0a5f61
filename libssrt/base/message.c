#include "libssrt/base/message.h"

#include "libssrt/base/process.h"
#include "libssrt/sdk/text.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

static enum message_level most_level;
static struct stat first_stderr;

void message_start(enum message_level most) {
    most_level = most;
    sys(fstat, STDERR_FILENO, &first_stderr);
}

static void write_line(void *argument) {
    const struct text *line = argument;
    struct stat now = {0};
    /* The lock is held, so wait at most a second for room in a pipe that nobody reads. */
    struct pollfd room = {STDERR_FILENO, POLLOUT, 0};
    if (sys(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
        now.st_ino == first_stderr.st_ino &&
        sys(ppoll, &room, 1, &(struct timespec){.tv_sec = 1}) != 0)
        sys(write, STDERR_FILENO, line->data, line->size);
}

void message_parts(enum message_level level, const char *const *parts) {
    static char buffer[PATH_MAX + 1024];
    if (level > most_level)
        return;
    ssrt_lock();
    struct text line = TEXT_IN(buffer);
    text_add(&line, "ssrt: ");
    for (; *parts; parts++)
        text_add(&line, *parts);
    for (size_t i = 0; i < line.size; i++)
        if ((unsigned char)buffer[i] < ' ' || buffer[i] == '\x7f')
            buffer[i] = '?';
    buffer[line.size++] = '\n';
    process_in_helper_thread_with_descriptors(write_line, &line);
    ssrt_unlock();
}

const char *message_cause(int error) {
    static const struct {
        int error;
        const char *text;
    } causes[] = {
        {ENOSPC, "No space left on device"},
        {EDQUOT, "Disk quota exceeded"},
        {EFBIG, "File too large for the file-size limit (ulimit -f)"},
        {ENOENT, "No such file or directory"},
        {ENOTDIR, "Not a directory"},
        {EACCES, "Permission denied"},
        {EPERM, "Operation not permitted"},
        {EROFS, "Read-only file system"},
        {ENOMEM, "Cannot allocate memory"},
        {EMFILE, "Too many open files"},
        {ENFILE, "Too many open files in system"},
        {ESTALE, "Stale file handle: the file was replaced"},
        {ENAMETOOLONG, "File name too long"},
        {EEXIST, "File exists"},
        {EAGAIN, "Resource temporarily unavailable"},
        {EIO, "Input/output error"},
    };
    static char other[32];
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].error == error)
            return causes[i].text;
    struct text text = TEXT_IN(other);
    text_add(&text, "system error ");
    text_add_number(&text, (uint64_t)error, 0);
    return other;
}

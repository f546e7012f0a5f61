#include "ssrun/output.h"

#include "common/memory.h"
#include "settings/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

/* With less room than this, not even a file's first page fits. With more, the runtime records what
 * it can and says when it stops, so ssrun need not warn too. */
enum { ROOM_NEEDED = 4096 };

/* Does what mkdir -p does, allowing for other ranks that do the same at the same moment. Returns 0
 * or an errno value. A mkdir locks the parent even if it fails, so it comes after a look. */
static int make_folders(const char *folder) {
    if (access(folder, F_OK) == 0)
        return 0;
    char *path = memory_printf("%s/", folder);
    int cause = 0;
    for (char *slash = path; !cause && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        int refusal = access(path, F_OK) == 0 || mkdir(path, 0777) == 0 ? 0 : errno;
        if (refusal && access(path, F_OK) != 0)
            cause = refusal;
        *slash = '/';
    }
    free(path);
    return cause;
}

static bool is_full(const char *folder) {
    struct statvfs system;
    if (statvfs(folder, &system) != 0)
        return false;
    /* A file system that reports zero blocks or zero files in total has no limit on them. */
    fsblkcnt_t blocks = geteuid() == 0 ? system.f_bfree : system.f_bavail;
    return (system.f_blocks && blocks < ROOM_NEEDED && blocks * system.f_frsize < ROOM_NEEDED) ||
           (system.f_files && !system.f_ffree);
}

/* Returns 0, or the errno value that says why no file can be created in the folder. */
static int check_folder(const char *folder, char absolute[PATH_MAX]) {
    /* The slash makes a file that is no folder an error. */
    char *path = memory_printf("%s/", folder);
    bool usable = realpath(path, absolute) && !faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS);
    int cause = usable ? 0 : errno;
    free(path);
    if (cause)
        return cause;
    return is_full(absolute) ? ENOSPC : 0;
}

char *output_host_folder(const char *folder) {
    struct utsname system;
    uname(&system);
    char *own = memory_printf("/" SETTINGS_HOST_FOLDER "%s", system.nodename);
    /* An outer ssrun may have chosen that folder already. */
    const char *last = strrchr(folder, '/');
    char *path =
        memory_printf("%s%s", *folder ? folder : ".", last && !strcmp(last, own) ? "" : own);
    free(own);
    return path;
}

bool output_prepare(const char *folder, bool create, char absolute[PATH_MAX], struct error *error) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < ROOM_NEEDED)
        return error_set(error,
                         "the file size limit of %u bytes leaves no room for a file; raise "
                         "it with ulimit -f",
                         (unsigned)limit.rlim_cur);
    int cause = create ? make_folders(folder) : 0;
    if (cause)
        return error_set(error,
                         "cannot make the output directory %.1000s: %s; name another with -o",
                         folder, strerror(cause));
    cause = check_folder(*folder ? folder : ".", absolute);
    if (cause)
        return error_set(
            error, "cannot write in the %s directory%s%.1000s: %s; name another with -o",
            *folder ? "output" : "current", *folder ? " " : "", folder, strerror(cause));
    return true;
}

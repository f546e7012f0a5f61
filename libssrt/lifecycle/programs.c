/* Looks at each program that is about to be started, and notes those that the runtime will not be
 * loaded into. Under the ideal experiment, it also lets those run without Valgrind. */
#include "libssrt/base/origin.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/escapes.h"
#include "libssrt/control/modules.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/sdk/text.h"
#include "libssrt/sdk/valgrind.h"
#include "settings/values.h"

#include <fcntl.h>
#include <link.h>
#include <paths.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The caller may have little stack, so a program with a longer path is not looked at. */
enum { PATH_SIZE = 512 };

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

struct target {
    char path[PATH_SIZE];
    struct stat file;
    enum format_escape_cause cause;
};

static bool is_executable(struct target *target, const char *folder, size_t length,
                          const char *name) {
    struct text text = TEXT_IN(target->path);
    text_add_some(&text, folder, length);
    text_add(&text, length ? "/" : "");
    text_add(&text, name);
    return text.size + 1 < PATH_SIZE &&
           sys(newfstatat, AT_FDCWD, target->path, &target->file, 0) == 0 &&
           S_ISREG(target->file.st_mode) && sys(faccessat, AT_FDCWD, target->path, X_OK) == 0;
}

static bool find(struct target *target, const struct ssrt_program *program) {
    if (!program->searches || strchr(program->path, '/'))
        return is_executable(target, "", 0, program->path);
    const char *folder = values_lookup(environ, "PATH") ?: _PATH_DEFPATH;
    do {
        const char *end = strchr(folder, ':') ?: folder + strlen(folder);
        if (is_executable(target, folder, (size_t)(end - folder), program->path))
            return true;
        folder = end;
    } while (*folder++);
    return false;
}

static enum format_escape_cause cause_in_file(long file, const struct target *target) {
    ElfW(Ehdr) header = {0};
    ElfW(Phdr) segment = {0};
    if (sys(pread64, file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return FORMAT_ESCAPE_NONE;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return FORMAT_ESCAPE_FOREIGN;
    if ((target->file.st_mode & S_ISUID && target->file.st_uid != sys(getuid)) ||
        (target->file.st_mode & S_ISGID && target->file.st_gid != sys(getgid)))
        return FORMAT_ESCAPE_PRIVILEGED;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (sys(pread64, file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) !=
                sizeof segment ||
            segment.p_type == PT_INTERP)
            return FORMAT_ESCAPE_NONE;
    /* The loader itself has no interpreter either. */
    const char *name = text_base_name(target->path);
    return text_starts_with(name, "ld-") || text_starts_with(name, "ld.so") ? FORMAT_ESCAPE_NONE
                                                                            : FORMAT_ESCAPE_STATIC;
}

static void inspect(void *argument) {
    struct target *target = argument;
    long file = sys(openat, AT_FDCWD, target->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    target->cause = cause_in_file(file, target);
    sys(close, file);
}

static enum format_escape_cause cause_in_environment(char *const *environment) {
    if (!values_lookup(environment, SETTINGS_PREFIX "EXPERIMENT_TYPE") &&
        !values_lookup(environment, SETTINGS_PREFIX "MARCHING_ORDERS"))
        return FORMAT_ESCAPE_ENVIRONMENT;
    return escapes_preload_runtime(environment) ? FORMAT_ESCAPE_NONE : FORMAT_ESCAPE_PRELOAD;
}

/* A shell's command says more than the shell's own name. */
static const char *name_of(const struct ssrt_program *program) {
    char *const *words = program->arguments;
    if (!words || !words[0])
        return program->path ?: "a program";
    const char *base = text_base_name(words[0]);
    bool is_shell = !strcmp(base, "sh") || !strcmp(base, "bash");
    return is_shell && words[1] && !strcmp(words[1], "-c") && words[2] ? words[2]
                                                                       : program->path ?: words[0];
}

/* This holds whether or not the process is recording. */
static bool valgrind_follows_exec(void) {
    return experiment_settings.experiments[MODULE_IDEAL] && experiment_settings.trace_exec &&
           valgrind_is_running();
}

static void follow(bool follows) {
    if (valgrind_follows_exec())
        valgrind_request(VALGRIND_CHANGE_OPTION,
                         follows ? "--trace-children=yes" : "--trace-children=no", NULL);
}

/* Valgrind fails an exec that it would follow into such a file, even if the caller owns it. */
static bool valgrind_refuses(const struct target *target) {
    return target->file.st_mode & (S_ISUID | S_ISGID) ||
           sys(getxattr, target->path, "security.capability", 0, 0) >= 0;
}

/* The helper thread opens the file. Other threads must not see a descriptor come and go, and
 * closing one would release the process's locks on that file. */
void ssrt_before_program(const struct ssrt_program *program) {
    struct target target = {.cause = FORMAT_ESCAPE_NONE};
    bool is_watched = escapes_are_watched(), is_followed = valgrind_follows_exec();
    if (!(is_watched || is_followed) || (program->path && !find(&target, program)))
        return;
    if (program->path && is_followed && valgrind_refuses(&target))
        target.cause = FORMAT_ESCAPE_PRIVILEGED;
    else if (program->path && process_is_own())
        ssrt_in_helper_thread(inspect, &target);
    else if (program->path)
        inspect(&target);
    enum format_escape_cause cause = target.cause ?: cause_in_environment(program->environment);
    if (!cause)
        return;
    if (is_watched)
        escapes_add(cause, name_of(program), program->replaces);
    follow(false);
}

void ssrt_after_program(void) {
    follow(true);
}

uint64_t ssrt_system_begin(void) {
    if (!process_is_own())
        return 0;
    origin_in_system(true);
    follow(experiment_settings.trace_system);
    return escapes_children_cpu_us();
}

void ssrt_system_end(const char *command, uint64_t begun) {
    if (!process_is_own())
        return;
    origin_in_system(false);
    follow(true);
    if (!command || !escapes_are_watched())
        return;
    enum format_escape_cause cause = cause_in_environment(environ);
    if (!experiment_settings.trace_system)
        escapes_add_system(command, begun);
    else if (cause)
        escapes_add(cause, command, false);
}

#include "libssrt/base/origin.h"

#include "libssrt/base/process.h"
#include "libssrt/sdk/text.h"
#include "settings/launcher.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENTRY SETTINGS_LINEAGE "="

/* The layout of the variable's value: the origin ('-' when ssrun set it), a flag for "inside
 * system()", a flag for "an error was reported", and a pid. The name of a file to remove may
 * follow. */
enum { AT_ORIGIN, AT_IN_SYSTEM, AT_COMPLAINED, AT_PID, WIDTH = sizeof SETTINGS_LINEAGE_FIRST - 1 };

static char own_entry[] = ENTRY SETTINGS_LINEAGE_FIRST;
static char *const value = own_entry + sizeof ENTRY - 1;
static enum origin origin;

/* Finds the variable in the environment. getenv cannot be used: shells replace it with their own,
 * which does not work before main. */
static char **find_inherited(void) {
    for (char **at = environ; *at; at++)
        if (text_starts_with(*at, ENTRY))
            return strlen(*at) >= sizeof own_entry - 1 ? at : NULL;
    return NULL;
}

bool origin_is_inherited(void) {
    return find_inherited();
}

static void export(const char *name, const char *text) {
    int (*set)(const char *, const char *, int) = process_libc_function("setenv");
    set(name, text, true);
}

static void complete_settings(struct settings *settings) {
    if (!settings->run_id[0]) {
        launcher_run_id(environ, settings->run_id);
        export(SETTINGS_PREFIX "RUN_ID", settings->run_id);
    }
    static char folder[PATH_MAX];
    long size = settings->output_directory[0] == '/' ? 0 : sys(getcwd, folder, sizeof folder);
    if (size <= 0)
        return;
    struct text text = {folder, (size_t)size - 1, sizeof folder};
    if (settings->output_directory[0]) {
        text_add(&text, "/");
        text_add(&text, settings->output_directory);
    }
    memcpy(settings->output_directory, folder, sizeof folder);
    export(SETTINGS_PREFIX "OUTPUT_DIRECTORY", folder);
}

static enum origin origin_from_value(const char *command, const char *own_pid) {
    enum origin before = (enum origin)(value[AT_ORIGIN] - '0');
    if (value[AT_ORIGIN] == '-')
        return ORIGIN_MAIN;
    bool same_process = memcmp(value + AT_PID, own_pid, WIDTH - AT_PID) == 0;
    bool is_shell = memcmp(command, "sh\0-c", sizeof "sh\0-c") == 0;
    if (before == ORIGIN_SYSTEM || (value[AT_IN_SYSTEM] == '1' && is_shell && !same_process))
        return ORIGIN_SYSTEM;
    return same_process && before != ORIGIN_FORK_EXEC ? ORIGIN_EXEC : ORIGIN_FORK_EXEC;
}

/* Removes the file that this process wrote before its exec. The name comes from the environment and
 * cannot be trusted, so it must hold this process's pid and no slash. */
static void remove_predecessor(const char *folder, const char *name) {
    static char path[PATH_MAX];
    struct text text = TEXT_IN(path);
    text_add(&text, ".f");
    text_add_number(&text, (uint64_t)process->pid, 0);
    if (strchr(name, '/') || !strstr(name, path))
        return;
    text = TEXT_IN(path);
    text_add(&text, folder);
    text_add(&text, "/");
    text_add(&text, name);
    sys(unlinkat, AT_FDCWD, path, 0);
}

void origin_start(struct settings *settings, const char *command) {
    complete_settings(settings);
    char **inherited = find_inherited();
    const char *predecessor = inherited ? *inherited + sizeof own_entry - 1 : "";
    if (inherited) { /* use a copy, since a program may write its title over the original */
        memcpy(own_entry, *inherited, sizeof own_entry - 1);
        *inherited = own_entry;
    } else {
        ((int (*)(char *))process_libc_function("putenv"))(own_entry);
    }
    char pid[WIDTH - AT_PID + 1];
    struct text text = TEXT_IN(pid);
    text_add_number(&text, (uint64_t)process->pid, WIDTH - AT_PID);
    origin = origin_from_value(command, pid);
    if (*predecessor)
        remove_predecessor(settings->output_directory, predecessor);
    value[AT_ORIGIN] = (char)('0' + origin);
    value[AT_IN_SYSTEM] = '0';
    memcpy(value + AT_PID, pid, sizeof pid);
}

static int system_calls;

/* The variable keeps the parent's pid. A program that this child execs sees that the pid is not its
 * own, and so knows that there was a fork. */
void origin_after_fork(void) {
    if (origin != ORIGIN_SYSTEM)
        origin = ORIGIN_FORK;
    system_calls = 0;
    value[AT_IN_SYSTEM] = '0';
}

enum origin origin_kind(void) {
    return origin;
}

const char *origin_code(void) {
    static const char *const codes[] = {"m", "f", "e", "fe", "s"};
    return codes[origin];
}

bool origin_is_followed(const struct settings *settings) {
    const bool followed[] = {
        [ORIGIN_MAIN] = true,
        [ORIGIN_FORK] = settings->trace_fork,
        [ORIGIN_EXEC] = settings->trace_exec,
        [ORIGIN_FORK_EXEC] = settings->trace_fork && settings->trace_exec,
        [ORIGIN_SYSTEM] = settings->trace_system,
    };
    return followed[origin];
}

void origin_in_system(bool inside) {
    ssrt_lock();
    system_calls += inside ? 1 : -1;
    value[AT_IN_SYSTEM] = system_calls > 0 ? '1' : '0';
    ssrt_unlock();
}

bool origin_claim_first_error(void) {
    return __atomic_exchange_n(&value[AT_COMPLAINED], '1', __ATOMIC_RELAXED) != '1';
}

void origin_pass_on_removal(char *const *environment, char **copy, const char *name) {
    static char entry[sizeof own_entry + NAME_MAX];
    for (; (*copy = *environment); environment++, copy++) {
        if (!text_starts_with(*copy, ENTRY) || strlen(*copy) != sizeof own_entry - 1)
            continue;
        struct text text = TEXT_IN(entry);
        text_add(&text, *copy);
        text_add(&text, name);
        *copy = entry;
    }
}

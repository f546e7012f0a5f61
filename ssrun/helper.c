#include "ssrun/helper.h"

#include "settings/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool spawn(char *const *command, int output, bool with_errors, pid_t *helper,
                  struct error *error) {
    word_list environment = {0};
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, SETTINGS_PREFIX, strlen(SETTINGS_PREFIX)) != 0)
            array_push(&environment, *entry);
    array_push(&environment, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (with_errors)
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int cause = posix_spawn(helper, command[0], &actions, NULL, command, environment.items);
    posix_spawn_file_actions_destroy(&actions);
    array_free(&environment);
    return !cause || error_set(error, "cannot run %s: %s", command[0], strerror(cause));
}

/* Waits for the helper and discards its SIGCHLD, which the program would otherwise inherit as a
 * pending signal. */
static void reap(pid_t helper, bool was_pending) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    waitpid(helper, NULL, 0);
    if (!was_pending)
        sigtimedwait(&child, NULL, &(struct timespec){0});
}

static void read_lines(int descriptor, word_list *lines) {
    FILE *in = fdopen(descriptor, "r");
    char *line = NULL;
    size_t room = 0;
    while (in && getline(&line, &room, in) > 0)
        array_push(lines, memory_text(line, strcspn(line, "\n")));
    free(line);
    if (in)
        fclose(in);
}

bool helper_run(char *const *command, bool with_errors, word_list *lines, struct error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    sigset_t pending;
    sigpending(&pending);
    pid_t helper;
    bool started = spawn(command, ends[1], with_errors, &helper, error);
    close(ends[1]);
    read_lines(ends[0], lines);
    if (started)
        reap(helper, sigismember(&pending, SIGCHLD));
    return started;
}

/* The first process of a pid namespace would get the orphan back as its child. So would a
 * subreaper, which therefore gives up that role for a moment. */
bool helper_detach(void (*function)(const void *), const void *argument) {
    sigset_t pending;
    sigpending(&pending);
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    prctl(PR_SET_CHILD_SUBREAPER, 0L);
    pid_t child = getpid() == 1 ? -1 : fork();
    if (child == 0) {
        setsid();
        if (fork() == 0)
            function(argument);
        _exit(0);
    }
    if (child > 0)
        reap(child, sigismember(&pending, SIGCHLD));
    prctl(PR_SET_CHILD_SUBREAPER, (long)is_subreaper);
    return child > 0;
}

#include "libssrt/lifecycle/exit.h"

#include "libssrt/base/process.h"
#include "libssrt/control/termination.h"
#include "libssrt/lifecycle/hooks.h"

#include <stdlib.h>

static int quick_exit_status;

void ssrt_exit(int status) {
    if (process_is_own())
        termination_record(FORMAT_ENDING_EXIT, status & 0xff);
}

void ssrt_quick_exit(int status) {
    quick_exit_status = status;
}

static void on_quick_exit(void) {
    ssrt_exit(quick_exit_status);
}

static void on_normal_exit(int status, void *unused) {
    (void)unused;
    ssrt_exit(status);
}

void exit_register_handlers(void) {
    on_exit(on_normal_exit, NULL);
    at_quick_exit(on_quick_exit);
}

int ssrt_daemon(int (*real)(int, int), int keep_folder, int keep_descriptors) {
    int parent = process_is_own() ? process->pid : 0;
    if (parent)
        termination_expect(FORMAT_ENDING_EXIT, 0);
    int result = real(keep_folder, keep_descriptors);
    if (parent && parent == process->pid)
        termination_cancel();
    return result;
}

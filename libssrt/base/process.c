#include "libssrt/base/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <sys/mman.h>

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

static struct process before_start;
struct process *process = &before_start;

bool process_start(void) {
    struct process *page = ssrt_map(sizeof *page);
    if (!page)
        return false;
    sys(madvise, page, sizeof *page, MADV_WIPEONFORK);
    process = page;
    process->pid = (int)sys(getpid);
    return true;
}

void process_after_fork(void) {
    memset(process, 0, sizeof *process); /* kernels before 4.14 lack MADV_WIPEONFORK */
    process->pid = (int)sys(getpid);
}

size_t process_read_file(const char *path, char *buffer, size_t size) {
    long file = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : sys(read, file, buffer, size - 1);
    if (file >= 0)
        sys(close, file);
    size = length < 0 ? 0 : (size_t)length;
    buffer[size] = '\0';
    return size;
}

void *process_libc_function(const char *name) {
    static void *libc;
    if (!libc)
        libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(libc ? libc : RTLD_DEFAULT, name);
}

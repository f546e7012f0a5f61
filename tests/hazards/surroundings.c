// Moves to a directory and removes it, sets a umask that forbids all, holds a record lock, and
// counts its threads. Nothing may appear in the directory, and the rest must stay as it was set.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>

static int locked_file;

static void expect_lock(void) {
    struct flock lock = {.l_type = F_WRLCK};
    burn(0.05);
    require(!fcntl(locked_file, F_GETLK, &lock) && lock.l_type == F_WRLCK, "the lock was lost");
}

static void expect_one_thread(void) {
    for (double end = now() + 0.05; now() < end;)
        require(!unshare(CLONE_THREAD), "the process has a second thread");
}

int main(void) {
    char folder[] = "elsewhere.XXXXXX", path[4096];
    locked_file = memfd_create("locked", 0);
    require(!fcntl(locked_file, F_SETLK, &(struct flock){.l_type = F_WRLCK}), "cannot lock");
    require(mkdtemp(folder) && !chdir(folder) && getcwd(path, sizeof path), "cannot move");
    umask(0777);
    expect_one_thread();
    require(!status_of(expect_one_thread) && !status_of(expect_lock), "a child failed");
    require(!rmdir(path), "a file appeared in the working directory");
    burn(0.2);
    require(!status_of(expect_lock), "a child failed");
    require(umask(022) == 0777, "the umask changed");
    pass();
    return 0;
}

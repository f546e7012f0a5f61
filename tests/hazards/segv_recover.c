// Tracks writes to a protected page with its own SIGSEGV handler, which unprotects and returns.
// The action must first read back as SIG_DFL, and each fault must arrive once with its address.
#include "tests/hazards/hazard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static char *page;
static size_t page_size;
static void *volatile fault_address;
static volatile sig_atomic_t faults;

static void unprotect(int sig, siginfo_t *info, void *context) {
    static const char why[] = "the handler got a fault that is not the program's\n";
    char *address = info->si_addr;
    if (sig != SIGSEGV || !context || address < page || address >= page + page_size)
        _exit(write(1, why, sizeof why - 1) != 0);
    fault_address = address;
    faults++;
    mprotect(page, page_size, PROT_READ | PROT_WRITE);
}

int main(void) {
    struct sigaction action = {.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO}, seen;
    page_size = sysconf(_SC_PAGESIZE);
    page = mmap(NULL, page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(page != MAP_FAILED && !sigaction(SIGSEGV, &action, &seen), "setup failed");
    require(seen.sa_handler == SIG_DFL, "SIGSEGV did not start as SIG_DFL");
    int writes = 0;
    for (double end = now() + 0.5; now() < end;) {
        volatile char *target = page + writes % page_size;
        mprotect(page, page_size, PROT_NONE);
        *target = 'x';
        require(faults == ++writes, "a fault was lost or repeated");
        require(fault_address == target && *target == 'x', "a fault had the wrong address");
        burn(0.00001);
    }
    sigaction(SIGSEGV, NULL, &seen);
    require(seen.sa_sigaction == unprotect, "the program's handler does not read back");
    require((seen.sa_flags & (SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER)) == SA_SIGINFO,
            "the program's flags do not read back");
    pass();
    return 0;
}

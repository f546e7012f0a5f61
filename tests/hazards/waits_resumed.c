// Restarting handlers interrupt a wait for a whole message: one writes, on a small alternate stack
// that lies above the wait, and one jumps within itself. The message must still come whole.
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/socket.h>

static int pair[2], handled[2];
static pthread_t receiver;

static void acknowledge(int signal) {
    require(write(handled[1], &signal, 1) == 1, "write failed");
}

static void jump_within(int signal) {
    jmp_buf here;
    if (!setjmp(here))
        longjmp(here, 1);
    acknowledge(signal);
}

static void *send_slowly(void *unused) {
    char byte;
    usleep(30000);
    pthread_kill(receiver, SIGUSR1);
    require(read(handled[0], &byte, 1) == 1, "read failed");
    for (int i = 0; i < 2; i++) {
        usleep(20000);
        require(write(pair[1], &byte, 1) == 1, "write failed");
    }
    return unused;
}

static void receive(void (*handler)(int), int flags, const char *why) {
    char message[2];
    pthread_t sender;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    require(!pthread_create(&sender, NULL, send_slowly, NULL), "pthread_create failed");
    require(recv(pair[0], message, sizeof message, MSG_WAITALL) == sizeof message, why);
    pthread_join(sender, NULL);
}

int main(void) {
    char stack[30000];
    receiver = pthread_self();
    require(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && !pipe(handled) &&
                !sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL),
            "setup failed");
    receive(acknowledge, SA_RESTART | SA_ONSTACK, "cut short after a handler on its own stack");
    receive(jump_within, SA_RESTART, "cut short after a jump within a handler");
    receive(jump_within, SA_RESTART | SA_ONSTACK, "cut short after both");
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    burn(0.05);
    pass();
    return 0;
}

#include "libssrt/capture/mpi/part/handlers.h"

#include "libssrt/capture/mpi/part/call.h"

// clang-format off
#define PROXIES(X)                                                                                 \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
// clang-format on

static uintptr_t handlers[0 PROXIES(CALL_ONE)];

/* Calls the program's handler and notes that it returned. A handler that leaves by longjmp or a
 * throw abandons the MPI call too, so it needs no note. */
static void proxy(unsigned number, void *object, void *code, void *more, void *yet_more) {
    ((void (*)(void *, void *, ...))handlers[number])(object, code, more, yet_more);
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_MPI);
    if (!recorder)
        return;
    thread_of(recorder)->handled.ticks = ssrt_ticks();
    thread_of(recorder)->handled.inside = thread_of(recorder)->inside;
}

#define DEFINE(number)                                                                             \
    static void proxy_##number(void *object, void *code, void *more, void *yet_more) {             \
        proxy(number, object, code, more, yet_more);                                               \
    }
PROXIES(DEFINE)

uintptr_t handlers_proxy(uintptr_t handler) {
#define ROW(number) proxy_##number,
    static void (*const proxies[])(void *, void *, void *, void *) = {PROXIES(ROW)};
    for (size_t i = 0; handler && i < sizeof proxies / sizeof *proxies; i++) {
        uintptr_t function = (uintptr_t)proxies[i], held = 0;
        if (function == handler ||
            __atomic_compare_exchange_n(&handlers[i], &held, handler, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            held == handler)
            return function;
    }
    return handler;
}

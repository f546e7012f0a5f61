/* Lets a test program say what the report must show. Each rank writes lines of
 * "phase call calls sent received" to expected.RANK. */
#ifndef TESTS_PROGRAMS_MPI_EXPECT_H
#define TESTS_PROGRAMS_MPI_EXPECT_H

#include <SpeedShop/api.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, size;
static FILE *expectations;
static const char *current_phase = "start";

#define REQUIRE(condition) require(condition, #condition, __LINE__)
static inline void require(int holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s does not hold\n", line, what);
        exit(1);
    }
}

static inline void expect(const char *call, long calls, long sent, long received) {
    fprintf(expectations, "%s MPI_%s %ld %ld %ld\n", current_phase, call, calls, sent, received);
}

/* Make a call and expect it once. */
#define MOVE(sent, received, name, ...) (expect(#name, 1, sent, received), MPI_##name(__VA_ARGS__))
#define CALL(name, ...) (expect(#name, 1, 0, 0), MPI_##name(__VA_ARGS__))

/* Bytes that complete now, for a call made before. */
#define ARRIVED(received, name) expect(#name, 0, 0, received)

static inline void phase(const char *label) {
    current_phase = label;
    ssrt_caliper_point(1, label);
}

/* Nothing before the first phase is checked. Gives the level of thread support. */
static inline int start(int level) {
    char name[32];
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(name, sizeof name, "expected.%d", rank);
    expectations = fopen(name, "w");
    REQUIRE(expectations != NULL);
    return level;
}

static inline int finish(void) {
    phase("finish");
    expect("Finalize", 1, 0, 0);
    MPI_Finalize();
    return fclose(expectations);
}

#endif

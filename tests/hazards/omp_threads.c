// flags: -fopenmp
/* Several threads open nested regions at once and then end, while children fork from inside a
 * region and go on to its end. */
#include "tests/hazards/hazard.h"

#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>

static void *open_regions(void *result) {
    omp_set_max_active_levels(2);
    for (int round = 0; round < 10; round++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp atomic
        ++*(int *)result;
    }
    return NULL;
}

int main(void) {
    enum { THREADS = 3 };
    for (int round = 0; round < 3; round++) {
        pthread_t threads[THREADS];
        int counts[THREADS] = {0};
        for (int i = 0; i < THREADS; i++)
            require(pthread_create(&threads[i], NULL, open_regions, &counts[i]) == 0,
                    "a wrong result");
        pid_t child = -1;
#pragma omp parallel num_threads(1)
        {
            child = fork();
#ifdef __clang__
            if (!child) /* LLVM's runtime forgets its teams in a child */
                _exit(7);
#endif
#pragma omp barrier
        }
        if (!child)
            _exit(7);
        int status;
        require(waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                    WEXITSTATUS(status) == 7,
                "a wrong result");
        for (int i = 0; i < THREADS; i++)
            require(pthread_join(threads[i], NULL) == 0 && counts[i] == 40, "a wrong result");
    }
    pass();
}

/* clang compiles this, and gcc the team_size() of copies.c. Their regions take turns. */
#include <stdio.h>

int team_size(void);
void relay(void (*function)(void));

void relay(void (*function)(void)) {
    function();
}

int main(void) {
    for (int round = 0; round < 2; round++) {
        int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
        threads++;
        printf("%d %d\n", threads, team_size());
    }
    return 0;
}

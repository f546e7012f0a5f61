/* Each region ends in a tail call. With -Os, gcc then leaves a line of one region at the first
 * address of the next. */
#include <stdlib.h>

#define USE(size)                                                                                  \
    {                                                                                              \
        void *block = malloc(size);                                                                \
        free(block);                                                                               \
    }

int main(void) {
#pragma omp parallel num_threads(1) /* one byte */
    USE(1)
#pragma omp parallel num_threads(1) /* two bytes */
    USE(2)
#pragma omp parallel num_threads(1) /* three bytes */
    USE(3)
    return 0;
}

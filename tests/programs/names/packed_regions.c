/* Each region ends in a tail call. With -Os, gcc then leaves a line of one region at the first
 * address of the next. */
#include <stdlib.h>

int main(void) {
#pragma omp parallel num_threads(1) /* one byte */
    free(malloc(1));
#pragma omp parallel num_threads(1) /* two bytes */
    free(malloc(2));
#pragma omp parallel num_threads(1) /* three bytes */
    free(malloc(3));
    return 0;
}

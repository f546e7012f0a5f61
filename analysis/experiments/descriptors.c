/* The list of all experiments. The build defines EXPERIMENTS from the names of the folders here. */
#include "analysis/model/descriptor.h"
#include "common/order.h"

#include <pthread.h>

#define DECLARE(name) extern const struct descriptor name##_descriptor;
#define ADDRESS(name) &name##_descriptor,
#include "analysis/experiments/folders.inc"

EXPERIMENTS(DECLARE)
static const struct descriptor *all[] = {EXPERIMENTS(ADDRESS)};
const size_t descriptor_count = sizeof all / sizeof(const void *);

/* Subtracting one makes an order of 0 the highest. */
static int compare_descriptors(const void *left, const void *right) {
    const struct descriptor *a = *(const struct descriptor *const *)left;
    const struct descriptor *b = *(const struct descriptor *const *)right;
    return ORDER(a->metric_order - 1, b->metric_order - 1) ?: strcmp(a->name, b->name);
}

static void sort(void) {
    qsort(all, descriptor_count, sizeof(struct descriptor *), compare_descriptors);
}

const struct descriptor *const *descriptors(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sort);
    return all;
}

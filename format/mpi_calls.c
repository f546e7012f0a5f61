#include "format/mpi_calls.h"

#include "common/map.h"

#include <pthread.h>

/* The extra last row stands for an unknown call. */
static const struct {
    const char *name, *fortran_name;
    unsigned classes;
} rows[CALL_COUNT + 1] = {
#define ROW(name, fortran, arguments, wrapper, classes) {"MPI_" #name, #fortran, classes},
    CALLS(ROW)};

static struct map ids;

static void index_names(void) {
    for (size_t id = 0; id < CALL_COUNT; id++)
        map_add(&ids, rows[id].name, strlen(rows[id].name), NULL);
}

enum call_id mpi_call_find(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_names);
    size_t id = name ? map_find(&ids, name, strlen(name)) : MAP_MISSING;
    return id == MAP_MISSING ? CALL_COUNT : (enum call_id)id;
}

const char *mpi_call_name(enum call_id id) {
    return rows[id].name;
}

unsigned mpi_call_classes(const char *name) {
    return rows[mpi_call_find(name)].classes & ((1U << COLLECTIVE_OP_SHIFT) - 1);
}

enum collective_op mpi_call_collective_op(const char *name) {
    return (enum collective_op)(rows[mpi_call_find(name)].classes >> COLLECTIVE_OP_SHIFT);
}

/* A large-count form has the same Fortran name as its ordinary form. */
bool mpi_calls_are_same(const char *a, const char *b) {
    if (strcmp(a, b) == 0)
        return true;
    const char *first = rows[mpi_call_find(a)].fortran_name;
    const char *second = rows[mpi_call_find(b)].fortran_name;
    return first && second && strcmp(first, second) == 0;
}

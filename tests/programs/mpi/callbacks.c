/* MPI calls made from callbacks, and a handler that jumps out of the call that failed. */
#include "expect.h"

#include <setjmp.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

static jmp_buf escape;
static int errors, deletions;

static void on_error(MPI_Comm *comm, int *code, ...) {
    int class;
    (void)comm;
    CALL(Error_class, *code, &class);
    if (++errors == 3)
        longjmp(escape, 1);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
    int one = 1, sum;
    (void)comm, (void)key, (void)value, (void)state;
    MOVE(4, 4, Allreduce, &one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    deletions += sum == size;
    return MPI_SUCCESS;
}

static void add(void *from, void *to, int *count, MPI_Datatype *type) {
    int bytes;
    CALL(Type_size, *type, &bytes);
    *(int *)to += *(int *)from * *count;
}

static int on_query(void *state, MPI_Status *status) {
    (void)state;
    CALL(Status_set_elements, status, MPI_INT, 5);
    CALL(Status_set_cancelled, status, 0);
    return MPI_SUCCESS;
}

static int on_free(void *state) {
    (void)state;
    return MPI_SUCCESS;
}

static int on_cancel(void *state, int complete) {
    (void)complete;
    return on_free(state);
}

/* Its calls are deeper in the stack than the one that was abandoned. */
__attribute__((noinline)) static void call_from_below(void) {
    volatile char room[8192] = {0};
    for (int i = 0; i < 3; i++)
        CALL(Barrier, MPI_COMM_WORLD);
    (void)room[0];
}

int main(void) {
    int key, a = 1, b = 2;
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Op op;
    start(MPI_THREAD_SINGLE);
    phase("callbacks");
    CALL(Op_create, add, 1, &op);
    CALL(Reduce_local, &a, &b, 1, MPI_INT, op);
    CALL(Op_free, &op);
    CALL(Grequest_start, on_query, on_free, on_cancel, NULL, &request);
    CALL(Grequest_complete, request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    CALL(Comm_create_keyval, MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    CALL(Comm_set_attr, MPI_COMM_SELF, key, NULL);
    CALL(Comm_create_errhandler, on_error, &handler);
    CALL(Comm_set_errhandler, MPI_COMM_WORLD, handler);
    CALL(Errhandler_free, &handler);
    CALL(Send, &a, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
    CALL(Send, &a, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD);
    phase("jump");
    if (!setjmp(escape))
        MPI_Send(&a, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
    call_from_below();
    CALL(Barrier, MPI_COMM_WORLD);
    return finish() || errors != 3 || deletions != 1 || b != 3;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

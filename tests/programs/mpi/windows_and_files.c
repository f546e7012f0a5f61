/* One-sided calls, MPI-IO and the tool interface, on two ranks. */
#include "expect.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

static int out[64], in[64];
static MPI_Request request;

#define WAITED(...) (MOVE(__VA_ARGS__, &request), CALL(Wait, &request, MPI_STATUS_IGNORE))

static void windows(void) {
    int other = 1 - rank, *memory;
    MPI_Win window;
    phase("windows");
    CALL(Win_allocate, 256, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    CALL(Win_lock_all, 0, window);
    MOVE(12, 0, Put, out, 3, MPI_INT, other, 0, 3, MPI_INT, window);
    CALL(Put, out, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, window);
    MOVE(0, 20, Get, in, 5, MPI_INT, other, 8, 5, MPI_INT, window);
    MOVE(8, 0, Accumulate, out, 2, MPI_INT, other, 16, 2, MPI_INT, MPI_SUM, window);
    MOVE(8, 8, Get_accumulate, out, 2, MPI_INT, in + 8, 2, MPI_INT, other, 16, 2, MPI_INT, MPI_SUM,
         window);
    MOVE(0, 4, Fetch_and_op, NULL, in + 12, MPI_INT, other, 20, MPI_NO_OP, window);
    WAITED(12, 0, Rput, out, 3, MPI_INT, other, 24, 3, MPI_INT, window);
    WAITED(0, 20, Rget, in + 16, 5, MPI_INT, other, 8, 5, MPI_INT, window);
    WAITED(8, 0, Raccumulate, out, 2, MPI_INT, other, 16, 2, MPI_INT, MPI_SUM, window);
    WAITED(0, 8, Rget_accumulate, out, 2, MPI_INT, in + 24, 2, MPI_INT, other, 16, 2, MPI_INT,
           MPI_NO_OP, window);
    CALL(Win_unlock_all, window);
    CALL(Win_free, &window);
    CALL(Win_allocate_shared, 256, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    CALL(Win_fence, 0, window);
    MOVE(4, 4, Compare_and_swap, out, out + 1, in, MPI_INT, other, 0, window);
    CALL(Win_fence, 0, window);
    CALL(Win_free, &window);
}

/* The library makes many MPI calls of its own in these. */
static void files(void) {
    MPI_File file;
    MPI_Offset at = 64L * rank;
    MPI_Status *ignored = MPI_STATUS_IGNORE;
    phase("writes");
    CALL(File_open, MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MOVE(64, 0, File_write_at_all, file, at, out, 16, MPI_INT, ignored);
    MOVE(8, 0, File_write_at, file, at, out, 2, MPI_INT, ignored);
    MOVE(12, 0, File_write_ordered, file, out, 3, MPI_INT, ignored);
    WAITED(16, 0, File_iwrite_at, file, at, out, 4, MPI_INT);
    MOVE(20, 0, File_write_at_all_begin, file, at, out, 5, MPI_INT);
    CALL(File_write_at_all_end, file, out, ignored);
    CALL(File_sync, file);
    CALL(Barrier, MPI_COMM_WORLD);
    phase("reads");
    MOVE(0, 8, File_read, file, in, 2, MPI_INT, ignored);
    MOVE(0, 12, File_read_all, file, in, 3, MPI_INT, ignored);
    MOVE(0, 28, File_read_at, file, 100, in, 64, MPI_INT, ignored);
    WAITED(0, 16, File_iread_at, file, at, in, 4, MPI_INT);
    CALL(File_read_at_all_begin, file, at, in, 5, MPI_INT);
    phase("split_read");
    CALL(File_read_at_all_end, file, in, ignored);
    ARRIVED(20, File_read_at_all_begin);
    CALL(File_close, &file);
}

int main(void) {
    int level, variables;
    start(MPI_THREAD_SINGLE);
    windows();
    files();
    phase("tools");
    CALL(T_init_thread, MPI_THREAD_SINGLE, &level);
    CALL(T_cvar_get_num, &variables);
    expect("T_finalize", 1, 0, 0);
    MPI_T_finalize();
    return finish();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

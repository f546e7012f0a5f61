/* Each rank writes 1 MiB with nonblocking MPI-IO, reads it back, and leaks 24 bytes. */
#include <mpi.h>
#include <stdlib.h>

static char data[1 << 20];
void *volatile kept;

int main(int count, char **words) {
    MPI_File file;
    MPI_Request request;
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    kept = malloc(24); /* leaked */
    MPI_Offset offset = rank * (MPI_Offset)sizeof data;
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_iwrite_at(file, offset, data, sizeof data, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_File_iread_at(file, offset, data, sizeof data, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_File_close(&file);
    return MPI_Finalize();
}

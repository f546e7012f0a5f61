/* usage: labels LABEL...
 * An MPI job with a caliper point for each label. Each interval computes and sends amounts of its
 * own. The ranks meet in every interval but those labelled "alone", so a rank may have more of
 * them.
 */
#include "tests/programs/prof/burn.h"

#include <SpeedShop/api.h>
#include <mpi.h>
#include <string.h>

int main(int count, char **words) {
    static char sent[1000], received[1000];
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < count; i++) {
        ssrt_caliper_point(0, words[i]);
        BURN(0.002 * (1 + (i + rank) % 3));
        MPI_Sendrecv(sent, i * i, MPI_CHAR, rank, 0, received, i * i, MPI_CHAR, rank, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (strcmp(words[i], "alone") != 0)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}

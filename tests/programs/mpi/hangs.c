/* Jobs that never end, each in the way that its argument names. In those named "slow_", a rank
 * sleeps or computes where it would in time have let the others go on. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size, next, word, words[4], flag;

static void dawdle(void) {
    sleep(600);
}

static void receive(int peer, int tag) {
    MPI_Recv(&word, 1, MPI_INT, peer, tag, WORLD, IGNORE); /* the receive */
}

static void send_word(int peer, int tag, MPI_Comm comm) {
    MPI_Send(&word, 1, MPI_INT, peer, tag, comm); /* the send */
}

static void ring(void) {
    receive(next, 7);
}

/* A library may give one handle to all the operations that complete at once. */
static void shared_handles(void) {
    MPI_Request requests[3];
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&words[i], 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[i]);
    MPI_Irecv(&word, 1, MPI_INT, next, 0, WORLD, &requests[2]);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void sends(void) {
    MPI_Ssend(&word, 1, MPI_INT, next, 0, WORLD);
}

static void odd_one_out(void) {
    if (rank == 2)
        receive(0, 0);
    MPI_Barrier(WORLD); /* the barrier without rank 2 */
}

static void other_collective(void) {
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, WORLD);
    else
        MPI_Gather(&word, 1, MPI_INT, words, 1, MPI_INT, 1, WORLD); /* the other collective */
}

/* Rank 1's MPI_Win_free may complete rank 0's second fence. */
static void fence_for_free(void) {
    MPI_Win window;
    MPI_Win_create(words, sizeof words, 1, MPI_INFO_NULL, WORLD, &window);
    for (int i = rank; i < 2; i++)
        MPI_Win_fence(0, window); /* the fence too many */
    MPI_Win_free(&window);
}

static void resize_for_close(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    for (int i = rank; i < 2; i++)
        MPI_File_set_size(file, i);
    MPI_File_close(&file);
}

/* Neither library can finish a large collective that one rank takes to be empty. */
static void unequal_sizes(void) {
    static double block[1 << 17];
    MPI_Bcast(block, rank ? 0 : 1 << 17, MPI_DOUBLE, 0, WORLD);
    dawdle();
}

static void gather_sizes(void) {
    double one = 0, all[2];
    MPI_Datatype type = rank ? MPI_BYTE : MPI_DOUBLE;
    MPI_Gather(&one, 1, type, all, 1, type, 0, WORLD);
}

/* Counts and types differ here only as MPI allows. The last collective waits for rank 2. */
static void slow_equal_sizes(void) {
    int counts[] = {1, 2, 1}, places[] = {0, 1, 3}, all[6];
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Gatherv(words, counts[rank], MPI_INT, all, rank ? NULL : counts, places, MPI_INT, 0, WORLD);
    if (rank)
        MPI_Gather(words, 2, MPI_INT, NULL, 7, MPI_DATATYPE_NULL, 0, WORLD);
    else
        MPI_Gather(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, all, 1, pair, 0, WORLD);
    if (rank == 2)
        dawdle();
    MPI_Allgather(MPI_IN_PLACE, rank, MPI_BYTE, all, rank ? 2 : 1, rank ? MPI_INT : pair, WORLD);
}

static void other_root(void) {
    MPI_Bcast(&word, 1, MPI_INT, next, WORLD);
}

/* The messages before the wrong one are all received, each before the next is sent. */
static void tag(void) {
    for (int step = 0; step < 40; step++) {
        MPI_Barrier(WORLD);
        rank ? send_word(0, 1, WORLD) : receive(1, step < 39 ? 1 : 2);
    }
}

/* All are sent before the first is received. */
static void run_ahead(int received) {
    for (int step = 0; rank == 1 && step < 40; step++)
        MPI_Bsend(&word, 1, MPI_INT, 0, 1, WORLD);
    MPI_Barrier(WORLD);
    for (int step = 0; rank == 0 && step < received; step++)
        receive(1, 1);
}

static void tag_ahead(void) {
    run_ahead(39);
    if (rank == 0)
        receive(1, 2);
}

static void no_tag_ahead(void) {
    run_ahead(40);
    if (rank == 0)
        receive(1, 2);
}

/* The send is under way, rather than over. */
static void synchronous_tag(void) {
    rank ? (void)MPI_Ssend(&word, 1, MPI_INT, 0, 1, WORLD) : receive(1, 2);
}

static void oneself(void) {
    rank ? dawdle() : receive(0, 0);
}

static void exchange(void) {
    MPI_Sendrecv(&word, 1, MPI_INT, next, 1, words, 1, MPI_INT, next, 2, WORLD, IGNORE);
}

/* Ranks 0 and 1 need only one of two messages, and rank 2 may yet send one. */
static void slow_wait_any(void) {
    MPI_Request all[2];
    if (rank == 2)
        dawdle();
    MPI_Irecv(&words[0], 1, MPI_INT, 1 - rank, 0, WORLD, &all[0]);
    MPI_Irecv(&words[1], 1, MPI_INT, 2, 0, WORLD, &all[1]);
    MPI_Waitany(2, all, &word, IGNORE);
}

static void slow_finalize(void) {
    if (rank == 1)
        dawdle();
}

static void communicator(void) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy); /* the copy */
    rank ? send_word(0, 5, copy) : receive(1, 5);
}

static void subgroups(void) {
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Comm_set_name(half, "odd\033[2J");
    if (rank == 1)
        MPI_Recv(&word, 1, MPI_INT, 0, 0, half, IGNORE);
    MPI_Barrier(half);
    dawdle();
}

/* Of three requests, one is met from the start. */
static void requests(void) {
    MPI_Request all[3];
    MPI_Irecv(&words[0], 1, MPI_INT, next, 1, WORLD, &all[0]);
    MPI_Irecv(&words[1], 1, MPI_INT, next, 2, WORLD, &all[1]); /* the request in vain */
    MPI_Recv_init(&words[2], 1, MPI_INT, next, 3, WORLD, &all[2]);
    MPI_Start(&all[2]);
    send_word(next, 1, WORLD);
    MPI_Waitall(3, all, MPI_STATUSES_IGNORE);
}

static void polls(void) {
    MPI_Request request;
    MPI_Irecv(&word, 1, MPI_INT, next, 3, WORLD, &request);
    while (rank == 0 && !flag)
        MPI_Test(&request, &flag, IGNORE); /* the test */
    for (; !flag; usleep(2000))
        MPI_Iprobe(0, 4, WORLD, &flag, IGNORE);
}

static void any_source(void) {
    receive(MPI_ANY_SOURCE, MPI_ANY_TAG);
}

static void immediate_barrier(void) {
    MPI_Request request;
    if (rank == 1)
        receive(0, 0);
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, IGNORE);
}

static void fence(void) {
    MPI_Win window;
    int *base;
    MPI_Win_allocate(sizeof word, 1, MPI_INFO_NULL, WORLD, &base, &window);
    rank ? receive(0, 0) : (void)MPI_Win_fence(0, window);
}

static void finalize(void) {
    MPI_Comm kept, freed;
    MPI_Comm_dup(WORLD, &kept); /* the one that is kept */
    MPI_Comm_dup(WORLD, &freed);
    MPI_Comm_free(&freed);
    if (rank == 1)
        receive(0, 0);
}

static int ask_rank(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Comm_rank(WORLD, &word);
    return MPI_SUCCESS;
}

static void callback(void) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, ask_rank, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    if (rank == 1)
        receive(0, 0);
}

static void suspended(void) {
    MPI_Pcontrol(0);
    ring();
}

/* Rank 1 leaves when the test makes the file "go". */
static void await_go(void) {
    if (rank == 0)
        receive(1, 0);
    while (access("go", F_OK) != 0)
        usleep(10000);
}

static void abort_job(void) {
    await_go();
    MPI_Abort(WORLD, 3);
}

static void leave(int how) {
    await_go();
    how ? raise(how) : (exit(0), 0);
}

static void crash(void) {
    leave(SIGSEGV);
}

static void killed(void) {
    leave(SIGKILL);
}

static void early_exit(void) {
    leave(0);
}

static void *receive_from_next(void *unused) {
    ring();
    return unused;
}

static void threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, receive_from_next, NULL);
    MPI_Barrier(WORLD);
    receive(next, 8);
}

static void slow_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, receive_from_next, NULL);
    dawdle();
}

/* Rank 2 has sent rank 1 a message with another tag, for later. */
static void slow_sender(void) {
    if (rank == 2) {
        send_word(1, 1, WORLD);
        dawdle();
    }
    receive(next, 2);
}

static void slow_collective(void) {
    if (rank == 1)
        dawdle();
    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, WORLD);
}

/* Ranks 0 and 1 each have a request for the other. */
static void slow_third(void) {
    MPI_Request all[2];
    if (rank == 2)
        dawdle();
    if (rank == 1) {
        send_word(0, 0, WORLD);
        receive(0, 0);
    }
    MPI_Irecv(&words[0], 1, MPI_INT, 1, 0, WORLD, &all[0]);
    MPI_Irecv(&words[1], 1, MPI_INT, 2, 0, WORLD, &all[1]);
    MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
}

static void slow_any_source(void) {
    rank == 2 ? dawdle() : any_source();
}

static void slow_poller(void) {
    if (rank == 0)
        receive(1, 0);
    for (;;) {
        for (volatile int i = 0; i < 2000000; i++)
            continue;
        MPI_Iprobe(0, 0, WORLD, &flag, IGNORE);
    }
}

static void slow_ping_pong(void) {
    for (;;) {
        rank ? receive(0, 0) : send_word(1, 0, WORLD);
        rank ? send_word(0, 0, WORLD) : receive(1, 0);
    }
}

/* Rank 0 needs both requests, so it is in a deadlock with rank 1 although rank 2 may yet send. */
static void status_all(void) {
    MPI_Request all[2];
    if (rank == 2)
        dawdle();
    if (rank == 1)
        receive(0, 0);
    MPI_Ibarrier(WORLD, &all[0]);
    MPI_Irecv(&word, 1, MPI_INT, 2, 0, WORLD, &all[1]);
    while (!flag)
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
        MPI_Request_get_status_all(2, all, &flag, MPI_STATUSES_IGNORE);
#else
        MPI_Testall(2, all, &flag, MPI_STATUSES_IGNORE);
#endif
}

static void healthy(void) {
    MPI_Barrier(WORLD);
}

#define WAY(name)                                                                                  \
    { #name, name }
// clang-format off
static const struct {
    const char *name;
    void (*run)(void);
} ways[] = {
    WAY(ring), WAY(sends), WAY(odd_one_out), WAY(other_collective), WAY(other_root), WAY(tag),
    WAY(communicator), WAY(subgroups), WAY(requests), WAY(polls), WAY(any_source),
    WAY(immediate_barrier), WAY(fence), WAY(finalize), WAY(callback), WAY(suspended), WAY(crash),
    WAY(killed), WAY(early_exit), WAY(threads), WAY(slow_thread), WAY(slow_sender),
    WAY(slow_collective), WAY(slow_third), WAY(slow_any_source), WAY(slow_poller),
    WAY(slow_ping_pong), WAY(slow_wait_any), WAY(slow_finalize), WAY(tag_ahead), WAY(no_tag_ahead),
    WAY(synchronous_tag), WAY(oneself), WAY(exchange), WAY(abort_job), WAY(healthy),
    WAY(fence_for_free), WAY(resize_for_close), WAY(unequal_sizes), WAY(gather_sizes),
    WAY(slow_equal_sizes), WAY(status_all), WAY(shared_handles)};
// clang-format on

int main(int argc, char **argv) {
    const char *way = argv[argc - 1];
    int level = strstr(way, "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    static char room[1 << 16];
    MPI_Buffer_attach(room, sizeof room);
    next = (rank + 1) % size;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(way, ways[i].name) == 0)
            ways[i].run();
    MPI_Finalize(); /* the end */
    return 0;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

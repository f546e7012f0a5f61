/* Hangs in the way that its argument names, or only seems to. With -DWITH_MPI it is a hybrid job.
 */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static omp_lock_t first, second;
static int reached;

static void work_for_ever(void) {
    for (;;)
        pause();
}

static void reach(int step) {
    __atomic_store_n(&reached, step, __ATOMIC_SEQ_CST);
}

static void await(int step) {
    while (__atomic_load_n(&reached, __ATOMIC_SEQ_CST) < step)
        usleep(1000);
}

static void opposite(void) {
#pragma omp parallel num_threads(4) /* @opposite */
    if (omp_get_thread_num() == 0) {
        omp_set_lock(&first); /* @takes_first */
        reach(1);
        await(2);
        omp_set_lock(&second); /* @wants_second */
        reach(3);
    } else if (omp_get_thread_num() == 1) {
        await(1);
        omp_set_lock(&second); /* @takes_second */
        reach(2);
        omp_set_lock(&first); /* @wants_first */
        reach(4);
    }
}

static void some(void) {
#pragma omp parallel num_threads(3) /* @some */
    if (omp_get_thread_num() != 1) {
#pragma omp barrier /* @partial */
        reach(1);
    }
}

/* The master waits for thread 1, which waits for a lock that `holder` has. Thread 2 works. */
static void chain(int holder) {
#pragma omp parallel num_threads(holder ? 3 : 2) /* @chain */
    {
        int number = omp_get_thread_num();
        if (number == holder) {
            omp_set_lock(&first); /* @holds */
            reach(1);
        }
        await(1);
        if (number == 1)
            omp_set_lock(&first); /* @waits */
        if (number == 2)
            work_for_ever();
#pragma omp barrier /* @meets */
        reach(2);
    }
}

/* Thread 0 works in a critical section, in a task, and in an ordered section. */
static void kinds(void) {
#pragma omp parallel for ordered schedule(static, 1) num_threads(3)
    for (int i = 0; i < 3; i++) {
        if (i == 2) {
            await(1);
#pragma omp critical(one)
            reach(2);
        }
#pragma omp ordered
        {
#pragma omp critical(one)
            {
                reach(1);
                work_for_ever();
            }
        }
    }
}

static void task(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp task
        {
            reach(1);
            work_for_ever();
        }
        await(1);
#pragma omp taskwait
        reach(2);
    }
}

/* One whole inner team waits for a lock that a thread of the other has. */
static void nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2)
        if (outer == 0) {
            await(1);
            omp_set_lock(&first);
        } else if (omp_get_thread_num() == 1) {
            omp_set_lock(&first);
            reach(1);
            work_for_ever();
        }
    }
}

/* A healthy team, whose threads are often all in the call that takes the lock. */
static void turns(void) {
#pragma omp parallel num_threads(2)
    for (;;) {
#pragma omp critical
        reach(1);
    }
}

static void *hold(void *unused) {
    omp_set_lock(&first);
    reach(1);
    work_for_ever();
    return unused;
}

/* The whole team waits for a lock that a thread outside it has. */
static void outsider(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, hold, NULL);
    await(1);
#pragma omp parallel num_threads(2)
    omp_set_lock(&first);
}

#ifdef WITH_MPI
/* On each rank, another one of many threads is late. */
static void many(int rank) {
#pragma omp parallel num_threads(64)
    if (omp_get_thread_num() == rank + 1)
        work_for_ever();
}

/* Each rank receives in a critical section that its other thread needs for the send. */
static void crossed(int rank) {
#pragma omp parallel num_threads(2)
    {
        int number = omp_get_thread_num(), word = 0;
        await(number);
#pragma omp critical
        {
            reach(1);
            if (number)
                MPI_Send(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}
#endif

int main(int count, char **words) {
    const char *way = count > 1 ? words[1] : "";
    omp_init_lock(&first);
    omp_init_lock(&second);
#ifdef WITH_MPI
    int rank, word;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &word);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(way, "crossed"))
        crossed(rank);
    if (!strcmp(way, "many"))
        many(rank);
    if (rank == 1)
        MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* @receives */
#endif
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"opposite", opposite}, {"some", some},         {"kinds", kinds}, {"task", task},
                {"nested", nested},     {"outsider", outsider}, {"turns", turns}};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (!strcmp(way, ways[i].name))
            ways[i].run();
    chain(strcmp(way, "chain") ? 0 : 2);
    return EXIT_FAILURE;
}

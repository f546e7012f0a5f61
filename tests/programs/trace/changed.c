/* usage: changed FOLDER SEED RANKS STEPS HOSTS [relax=Nx] [update=Nx] [balance] [network]
 * Simulates an MPI job with those changes really made, writes its files, and prints its run time.
 * The same seed gives the same calls, so a run without changes has a known prediction. With an odd
 * seed, the calls are random. With an even one, the ranks pass messages round a ring, and one part
 * of each step has uneven work; only such a job can be balanced. */
#include "common/array.h"
#include "tests/forge/forge.h"

#include <stdio.h>

enum { RANKS_MAX = 64, EVEN_RANKS = 77, LARGE_BYTES = 1 << 20 };
enum { INIT_NS = 1000000, PERIOD_NS = 100000, WORK_NS = 400000, LATENCY_NS = 1600 };

static volatile int calls;

/* These only lend their names to the samples. */
__attribute__((noinline)) static void relax(void) {
    calls += 1;
}

__attribute__((noinline)) static void kernel(void) {
    calls += 2;
}

__attribute__((noinline)) static void update(void) {
    calls += 3;
}

__attribute__((noinline)) static void spin(void) {
    calls += 4;
}

static struct rank {
    struct forge *forge;
    int64_t now;
    struct format_trace_operation
        open;     /* a receive that it has yet to wait for, if `request` is set */
    int64_t sent; /* when that message was sent */
} ranks[RANKS_MAX];

static int rank_count, ordinals[2];
static double speedups[2] = {1, 1};
static bool balance, network;
static uint64_t seed;

/* The mean of the uneven work in each step of a ring. A first run finds it. */
static ARRAY(double) means;
static bool ring, rehearsing;

static uint32_t below(int limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((seed >> 32) * (uint64_t)limit >> 32);
}

/* The rank works in one function, and then starts a call at a site that only that function has. */
static struct forge_call work_and_call(int number, enum forge_call_name name) {
    static forge_function *const stacks[][3] = {{relax, kernel}, {update, kernel}};
    struct rank *rank = &ranks[number];
    bool uneven = ring && name == FORGE_Irecv;
    uint32_t site = ring ? !uneven : below(2);
    double work = (PERIOD_NS + (ring && !uneven ? WORK_NS / 4 : below(WORK_NS))) / speedups[site];
    if (uneven && rehearsing)
        *array_entry(&means, (size_t)ordinals[0]) += work / rank_count;
    else if (uneven && balance)
        work = *array_entry(&means, (size_t)ordinals[0]);
    int64_t start = rank->now + (int64_t)work;
    forge_samples(rank->forge, 0, rank->now, start, stacks[site]);
    return (struct forge_call){name, start, .site = site};
}

/* A rank that waits spins, and the samples find it in the function that made the call. */
static uint64_t end_call(int number, struct forge_call call, int64_t partner,
                         struct format_trace_operation operation) {
    struct rank *rank = &ranks[number];
    rank->now = call.end =
        (partner > call.start ? partner : call.start) + (network ? 0 : LATENCY_NS);
    forge_samples(rank->forge, 0, call.start, call.end, (forge_function *[]){relax, spin, NULL});
    return forge_call(rank->forge, call, &operation, 1);
}

static void complete(int number) {
    struct rank *rank = &ranks[number];
    if (rank->open.request)
        end_call(number, work_and_call(number, FORGE_Wait), rank->sent, rank->open);
    rank->open.request = 0;
}

static void pass_message(void) {
    int from = (int)below(rank_count), to = (from + 1 + (int)below(rank_count - 1)) % rank_count;
    bool large = !below(3), blocking = below(2);
    complete(to);
    struct forge_call send = work_and_call(from, FORGE_Send);
    struct forge_call receive = work_and_call(to, blocking ? FORGE_Recv : FORGE_Irecv);
    struct format_trace_operation message = {FORMAT_TRACE_SEND, .comm = FORGE_WORLD, .peer = to,
                                             .bytes = large ? LARGE_BYTES : 8};
    end_call(from, send, large ? receive.start : 0, message);
    message.kind = blocking ? FORMAT_TRACE_RECEIVE : FORMAT_TRACE_START_RECEIVE;
    message.peer = blocking || below(2) ? from : FORMAT_TRACE_ANY;
    uint64_t request = end_call(to, receive, blocking ? send.start : 0, message);
    ranks[to].sent = send.start;
    ranks[to].open =
        (struct format_trace_operation){FORMAT_TRACE_COMPLETE, .peer = from, .bytes = message.bytes,
                                        .request = blocking ? 0 : request};
}

static void pass_round(void) {
    struct format_trace_operation message = {FORMAT_TRACE_START_RECEIVE, .comm = FORGE_WORLD};
    for (int i = 0; i < rank_count; i++) {
        message.peer = (i + rank_count - 1) % rank_count;
        uint64_t request = end_call(i, work_and_call(i, FORGE_Irecv), 0, message);
        ranks[i].open = (struct format_trace_operation){FORMAT_TRACE_COMPLETE, .peer = message.peer,
                                                        .request = request};
    }
    message.kind = FORMAT_TRACE_SEND;
    for (int i = 0; i < rank_count; i++) {
        struct forge_call send = work_and_call(i, FORGE_Send);
        message.peer = (i + 1) % rank_count;
        ranks[message.peer].sent = send.start;
        end_call(i, send, 0, message);
    }
    for (int i = 0; i < rank_count; i++)
        complete(i);
}

/* A collective of all ranks, or with a stride of 2, of the even ones. */
static void meet(enum forge_call_name name, int stride) {
    struct forge_call entered[RANKS_MAX] = {0};
    int root = (int)below(rank_count) / stride * stride;
    int64_t last = 0;
    for (int i = 0; i < rank_count; i += stride) {
        entered[i] = work_and_call(i, name);
        if (entered[i].start > last && (name != FORGE_Bcast || i == root))
            last = entered[i].start;
    }
    for (int i = 0; i < rank_count; i += stride) {
        bool gives = name != FORGE_Bcast || i == root;
        bool needs = name == FORGE_Allreduce || (name == FORGE_Reduce) == (i == root);
        end_call(i, entered[i], needs ? last : 0,
                 (struct format_trace_operation){
                     FORMAT_TRACE_COLLECTIVE, .comm = stride == 1 ? FORGE_WORLD : EVEN_RANKS,
                     .peer = name == FORGE_Allreduce ? FORMAT_TRACE_NOBODY : root,
                     .tag = ordinals[stride - 1], .bytes = gives ? 8 : 0,
                     .received = needs ? 8 : 0});
    }
    ordinals[stride - 1]++;
}

static int64_t run(const char *folder, long steps, long hosts) {
    static const enum forge_call_name collectives[] = {FORGE_Allreduce, FORGE_Bcast, FORGE_Reduce};
    for (int i = 0; i < rank_count; i++) {
        int host = (int)(i * hosts / rank_count);
        char *path = memory_printf("%s/app.R%d", folder, i);
        ranks[i] = (struct rank){forge_open((struct forge_plan){path,
                                                                i,
                                                                rank_count,
                                                                {host, .uptime = 900.0 * host},
                                                                forge_this_program(),
                                                                .period = PERIOD_NS}),
                                 .now = INIT_NS};
        free(path);
        forge_comm(ranks[i].forge, EVEN_RANKS, (rank_count + 1) / 2, 0, 2);
        forge_call(ranks[i].forge, (struct forge_call){FORGE_Init, .end = INIT_NS}, NULL, 0);
    }
    for (long step = 0; step < steps; step++) {
        uint32_t what = below(6 * rank_count);
        if (ring) {
            pass_round();
            meet(collectives[what % 3], 1);
        } else if (what < 6) {
            meet(collectives[what % 3], 1 + (int)what / 3);
        } else {
            pass_message();
        }
    }
    int64_t end = 0;
    for (int i = 0; i < rank_count; i++)
        complete(i);
    meet(FORGE_Allreduce, 1);
    for (int i = 0; i < rank_count; i++) {
        end = ranks[i].now > end ? ranks[i].now : end;
        forge_exit(ranks[i].forge, ranks[i].now);
    }
    return end - INIT_NS;
}

int main(int argc, char **argv) {
    rank_count = argc > 5 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (rank_count < 2 || rank_count > RANKS_MAX)
        return 2;
    for (int i = 6; i < argc; i++) {
        balance |= strcmp(argv[i], "balance") == 0;
        network |= strcmp(argv[i], "network") == 0;
        if (strchr(argv[i], '='))
            speedups[*argv[i] == 'u'] = strtod(strchr(argv[i], '=') + 1, NULL);
    }
    int64_t time = 0;
    for (int runs = 1 + balance; runs--;) {
        rehearsing = runs;
        seed = strtoull(argv[2], NULL, 10);
        ring = seed % 2 == 0;
        ordinals[0] = ordinals[1] = 0;
        time = run(argv[1], strtol(argv[4], NULL, 10), strtol(argv[5], NULL, 10));
    }
    printf("%.9f\n", (double)time / 1e9);
    array_free(&means);
    return 0;
}

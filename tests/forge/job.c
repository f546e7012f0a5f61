#include "tests/forge/job.h"

#include <stdio.h>

/* Every time is a multiple of the trace's unit, so that perfect clocks give exact answers. */
enum { UNIT_NS = 8, CALL_NS = 200, OPEN_MAX = 12, EVEN_RANKS = 77 };

struct open_receive {
    uint64_t request;
    size_t message;
    int32_t tag;
};

struct rank {
    struct forge *forge;
    int64_t now;
    struct open_receive open[OPEN_MAX];
    size_t open_count;
};

struct simulation {
    struct forge_job *job;
    struct rank ranks[FORGE_RANKS_MAX];
    int32_t ordinals[2];
};

static uint32_t below(struct simulation *simulation, uint64_t limit) {
    uint64_t *state = &simulation->job->seed;
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

/* The rank's next call, which ends no sooner than `ready`. */
static struct forge_call call_of(struct rank *rank, enum forge_call_name name, int64_t ready) {
    struct forge_call call = {name, rank->now, .end = rank->now + CALL_NS};
    call.end = ready > call.end ? ready : call.end;
    rank->now = call.end + UNIT_NS;
    return call;
}

static struct forge_call receiving(struct simulation *simulation, enum forge_call_name name,
                                   struct forge_message *message) {
    struct forge_call call =
        call_of(&simulation->ranks[message->to], name, message->sent + FORGE_LATENCY_NS);
    if (message->sent > call.start)
        simulation->job->late_sender[message->to][message->from] += message->sent - call.start;
    message->received = call.end;
    return call;
}

static void complete_one(struct simulation *simulation, struct rank *rank) {
    struct open_receive *slot = &rank->open[below(simulation, rank->open_count)], open = *slot;
    *slot = rank->open[--rank->open_count];
    struct forge_message *message = &simulation->job->messages.items[open.message];
    forge_one(rank->forge, receiving(simulation, FORGE_Wait, message), FORMAT_TRACE_COMPLETE,
              .peer = message->from, .tag = open.tag, .bytes = open.message,
              .request = open.request);
}

static uint64_t post(struct simulation *simulation, struct rank *rank,
                     struct format_trace_operation wanted) {
    return forge_one(rank->forge, call_of(rank, FORGE_Irecv, 0), FORMAT_TRACE_START_RECEIVE,
                     .comm = wanted.comm,
                     .peer = below(simulation, 4) ? wanted.peer : FORMAT_TRACE_ANY,
                     .tag = below(simulation, 4) ? wanted.tag : FORMAT_TRACE_ANY);
}

static void receive(struct simulation *simulation, struct format_trace_operation operation) {
    struct forge_message *message = &simulation->job->messages.items[operation.bytes];
    struct rank *rank = &simulation->ranks[message->to];
    uint32_t way = below(simulation, 8);
    if (way == 0) {
        uint64_t request = post(simulation, rank, operation);
        forge_one(rank->forge, call_of(rank, FORGE_Wait, 0), FORMAT_TRACE_CANCELLED,
                  .request = request);
        simulation->job->cancelled++;
    } else if (way == 1) {
        operation.kind = FORMAT_TRACE_PROBE;
        forge_call(rank->forge, receiving(simulation, FORGE_Probe, message), &operation, 1);
    }
    if (way < 4) {
        operation.kind = FORMAT_TRACE_RECEIVE;
        forge_call(rank->forge, receiving(simulation, FORGE_Recv, message), &operation, 1);
        return;
    }
    if (rank->open_count == OPEN_MAX)
        complete_one(simulation, rank);
    uint64_t request = post(simulation, rank, operation);
    rank->open[rank->open_count++] = (struct open_receive){request, operation.bytes, operation.tag};
}

static void pass_message(struct simulation *simulation) {
    struct forge_job *job = simulation->job;
    int from = (int)below(simulation, (uint64_t)job->ranks);
    int to = (from + 1 + (int)below(simulation, (uint64_t)job->ranks - 1)) % job->ranks;
    struct rank *sender = &simulation->ranks[from];
    sender->now += UNIT_NS * (int64_t)below(simulation, (uint64_t)job->longest_work / UNIT_NS);
    struct format_trace_operation operation = {
        FORMAT_TRACE_SEND,
        .comm = from % 2 || to % 2 || below(simulation, 2) ? FORGE_WORLD : EVEN_RANKS, .peer = to,
        .tag = (int32_t)below(simulation, 3), .bytes = job->messages.count};
    array_push(&job->messages, {from, to, .sent = sender->now});
    forge_call(sender->forge, call_of(sender, FORGE_Send, 0), &operation, 1);
    operation.peer = from;
    receive(simulation, operation);
}

static void reduce(struct simulation *simulation, int stride) {
    struct forge_job *job = simulation->job;
    int last = 0;
    for (int i = 0; i < job->ranks; i += stride)
        last = simulation->ranks[i].now >= simulation->ranks[last].now ? i : last;
    int64_t arrival = simulation->ranks[last].now;
    for (int i = 0; i < job->ranks; i += stride) {
        struct rank *rank = &simulation->ranks[i];
        job->at_collectives[i][last] += arrival - rank->now;
        forge_one(rank->forge, call_of(rank, FORGE_Allreduce, arrival + FORGE_LATENCY_NS),
                  FORMAT_TRACE_COLLECTIVE, .comm = stride == 1 ? FORGE_WORLD : EVEN_RANKS,
                  .peer = FORMAT_TRACE_NOBODY, .tag = simulation->ordinals[stride - 1], .bytes = 8,
                  .received = 8);
    }
    simulation->ordinals[stride - 1]++;
    job->collectives++;
}

static void start_rank(struct simulation *simulation, int number) {
    const struct forge_job *job = simulation->job;
    struct rank *rank = &simulation->ranks[number];
    char path[16];
    snprintf(path, sizeof path, "%d", number);
    rank->forge = forge_open((struct forge_plan){path, number, job->ranks, job->hosts[number], NULL,
                                                 job->chunk_size, .unsealed = job->unsealed});
    if (number % 2 == 0)
        forge_comm(rank->forge, EVEN_RANKS, (job->ranks + 1) / 2, 0, 2);
    rank->now = UNIT_NS;
    forge_call(rank->forge, call_of(rank, FORGE_Init, 8000 * (int64_t)(1 + below(simulation, 100))),
               NULL, 0);
}

void forge_job(struct forge_job *job) {
    struct simulation simulation = {.job = job};
    for (int i = 0; i < job->ranks; i++)
        start_rank(&simulation, i);
    for (int step = 0; step < job->steps; step++) {
        uint32_t what = below(&simulation, 10 * (uint64_t)job->ranks);
        if (what < 2)
            reduce(&simulation, 1 + (int)what);
        else
            pass_message(&simulation);
        for (int i = 0; step == job->steps / 2 && i < job->ranks; i++)
            forge_point(simulation.ranks[i].forge, "half",
                        simulation.ranks[i].now + job->point_delay);
    }
    for (struct rank *rank = simulation.ranks; rank < simulation.ranks + job->ranks; rank++) {
        while (rank->open_count)
            complete_one(&simulation, rank);
        job->end = rank->now > job->end ? rank->now : job->end;
        forge_exit(rank->forge, rank->now);
    }
}

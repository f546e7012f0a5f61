/* The wrappers of blocking, non-blocking and persistent collectives. A rank counts the data that it
 * contributes as sent, and the data that it ends up with as received. An argument is read only on
 * the ranks where MPI reads it, since elsewhere it may be invalid. */
#define SHARE_STEPS
#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/types.h"
#include "libssrt/capture/mpi/part/wrapper.h"

/* One buffer of a collective, which holds a block for each partner. */
struct blocks {
    const void *buffer;
    count_type count;
    const count_type *counts; /* replaces `count` if it is not NULL */
    MPI_Datatype type;
    const MPI_Datatype *types; /* replaces `type` if it is not NULL */
    bool varied; /* the call takes `counts`, which may still be NULL where MPI ignores them */
};

/* The arguments of the functions below. Each computes the bytes of one kind of collective. */
struct collective {
    const struct call *call;
    const struct comm *comm;
    struct blocks out, in;
    int root;
};

static uint64_t block(const struct collective *c, const struct blocks *blocks, int index) {
    MPI_Count count = blocks->counts ? blocks->counts[index] : blocks->count;
    return count > 0
               ? type_bytes(c->call, count, blocks->types ? blocks->types[index] : blocks->type)
               : 0;
}

static uint64_t all_blocks(const struct collective *c, const struct blocks *blocks,
                           struct partners partners) {
    uint64_t total = 0;
    if (!blocks->counts)
        return type_bytes(c->call, blocks->count * (MPI_Count)partners_present(partners),
                          blocks->type);
    for (int i = 0; i < partners.count; i++)
        if (partner_present(partners, i))
            total += blocks->types ? block(c, blocks, i) : (uint64_t)blocks->counts[i];
    return blocks->types ? total : type_bytes(c->call, (MPI_Count)total, blocks->type);
}

/* Returns the size of this rank's block in `own`, or with MPI_IN_PLACE its share of `whole`. */
static uint64_t own_block(const struct collective *c, const struct blocks *own,
                          const struct blocks *whole) {
    return own->buffer == MPI_IN_PLACE ? block(c, whole, c->comm->rank) : block(c, own, 0);
}

static bool is_root(const struct collective *c) {
    return c->root == (c->comm->inter ? MPI_ROOT : c->comm->rank);
}

/* Whether the root has a block for this rank. */
static bool is_served(const struct collective *c) {
    return !c->comm->inter || (c->root != MPI_ROOT && c->root != MPI_PROC_NULL);
}

static struct bytes broadcast(const struct collective *c) {
    if (is_root(c))
        return (struct bytes){block(c, &c->out, 0), 0};
    return (struct bytes){0, is_served(c) ? block(c, &c->in, 0) : 0};
}

static struct bytes gather(const struct collective *c) {
    return (struct bytes){is_served(c) ? own_block(c, &c->out, &c->in) : 0,
                          is_root(c) ? all_blocks(c, &c->in, c->comm->others) : 0};
}

static struct bytes scatter(const struct collective *c) {
    return (struct bytes){is_root(c) ? all_blocks(c, &c->out, c->comm->others) : 0,
                          is_served(c) ? own_block(c, &c->in, &c->out) : 0};
}

static struct bytes gather_to_all(const struct collective *c) {
    return (struct bytes){own_block(c, &c->out, &c->in), all_blocks(c, &c->in, c->comm->others)};
}

static struct bytes all_to_all(const struct collective *c) {
    uint64_t in = all_blocks(c, &c->in, c->comm->others);
    return (struct bytes){
        c->out.buffer == MPI_IN_PLACE ? in : all_blocks(c, &c->out, c->comm->others), in};
}

static struct bytes reduce(const struct collective *c) {
    return (struct bytes){is_served(c) ? block(c, &c->out, 0) : 0,
                          is_root(c) ? block(c, &c->in, 0) : 0};
}

static struct bytes reduce_to_all(const struct collective *c) {
    uint64_t bytes = block(c, &c->in, 0);
    return (struct bytes){bytes, bytes};
}

static struct bytes exclusive_scan(const struct collective *c) {
    uint64_t bytes = block(c, &c->in, 0);
    return (struct bytes){bytes, c->comm->rank ? bytes : 0};
}

/* The counts refer to the rank's own group, even in an intercommunicator. */
static struct bytes reduce_and_scatter(const struct collective *c) {
    return (struct bytes){all_blocks(c, &c->in, (struct partners){c->comm->size, 0}),
                          block(c, &c->in, c->comm->rank)};
}

static struct bytes gather_from_neighbours(const struct collective *c) {
    return (struct bytes){partners_present(c->comm->destinations) ? block(c, &c->out, 0) : 0,
                          all_blocks(c, &c->in, c->comm->sources)};
}

static struct bytes exchange_with_neighbours(const struct collective *c) {
    return (struct bytes){all_blocks(c, &c->out, c->comm->destinations),
                          all_blocks(c, &c->in, c->comm->sources)};
}

typedef struct bytes byte_rule(const struct collective *c);

/* Publishes the size of this rank's blocks before the call, which unequal sizes may keep from
 * returning. That is left out where the members' sizes may rightly differ: if there is a count for
 * each block, among neighbours, and on an intercommunicator. */
SSRT_INLINE void publish_block(const struct comm *known, MPI_Comm handle, byte_rule *rule,
                               enum comm_part part, struct collective c) {
    const struct blocks *blocks = &c.in;
    if (part != COMM_SHAPE || c.in.varied || c.out.varied || known->identity.membership.remote)
        return;
    if (rule == gather || rule == scatter) {
        c.comm = cached_has(&known->head, part) ? known : comm_of(c.call, handle, part);
        if (c.root < 0 || c.root >= c.comm->size)
            return;
        blocks = is_root(&c) == (rule == gather) ? &c.in : &c.out;
    }
    identity_set_block(&known->identity, type_bytes_ahead(c.call, blocks->count, blocks->type));
}

// clang-format off
#define ENTER(root, rule, part, ...)                                                               \
    struct comm *known = COMM_KNOWN(comm);                                                         \
    struct operation operation = collective_enter(&call, known, root);                             \
    if (operation.comm)                                                                            \
        publish_block(known, comm, rule, part, (struct collective){.call = &call, __VA_ARGS__})
#define DESCRIBE(rule, part, ...)                                                                  \
    struct collective collective = {.call = &call, .comm = comm_of(&call, comm, part), __VA_ARGS__}; \
    operation.kind = OPERATION_COLLECTIVE;                                                         \
    operation.bytes = rule(&collective)

/* Defines all three forms of a collective. `parameters` and `arguments` list those that come before
 * the communicator. */
#define WRAP_FORMS(name, immediate, parameters, arguments, root, ...)                              \
    WRAP_AROUND(name, WITH(parameters, MPI_Comm comm), WITH(arguments, comm),                      \
                ENTER(root, __VA_ARGS__),                                                          \
                DESCRIBE(__VA_ARGS__); operation_done(&call, operation, NULL))                     \
    WRAP_AROUND(immediate, WITH(parameters, MPI_Comm comm, MPI_Request *request),                  \
                WITH(arguments, comm, request), ENTER(root, __VA_ARGS__),                          \
                DESCRIBE(__VA_ARGS__); request_started(&call, *request, operation))                \
    WRAP_AROUND(name##_init, WITH(parameters, MPI_Comm comm, MPI_Info info, MPI_Request *request), \
                WITH(arguments, comm, info, request), ENTER(root, __VA_ARGS__),                    \
                DESCRIBE(__VA_ARGS__); request_prepared_collective(&call, *request, comm, operation))

/* A buffer has equal blocks (EVEN), a count for each block (VARIED), or a count and a type for each
 * (MIXED). Each form is spelled out as parameters, as arguments, and as a struct blocks. */
#define EVEN(b, place) void *b, count_type b##_count, MPI_Datatype b##_type
#define EVEN_ARGUMENTS(b) b, b##_count, b##_type
#define EVEN_BLOCKS(b) .b = {.buffer = b, .count = b##_count, .type = b##_type}
#define VARIED(b, place)                                                                           \
    void *b, const count_type b##_counts[], const place b##_places[], MPI_Datatype b##_type
#define VARIED_ARGUMENTS(b) b, b##_counts, b##_places, b##_type
#define VARIED_BLOCKS(b)                                                                           \
    .b = {.buffer = b, .counts = b##_counts, .type = b##_type, .varied = true}
#define MIXED(b, place)                                                                            \
    void *b, const count_type b##_counts[], const place b##_places[], const MPI_Datatype b##_types[]
#define MIXED_ARGUMENTS(b) b, b##_counts, b##_places, b##_types
#define MIXED_BLOCKS(b)                                                                            \
    .b = {.buffer = b, .counts = b##_counts, .types = b##_types, .varied = true}

#define WRAP_ROOTED(name, immediate, OUT, IN, rule)                                                \
    WRAP_FORMS(name, immediate, (const OUT(out, offset_type), IN(in, offset_type), int root),      \
               (OUT##_ARGUMENTS(out), IN##_ARGUMENTS(in), root), root,                             \
               rule, COMM_SHAPE, OUT##_BLOCKS(out), IN##_BLOCKS(in), .root = root)
#define WRAP_UNROOTED(name, immediate, OUT, IN, place, rule, part)                                 \
    WRAP_FORMS(name, immediate, (const OUT(out, place), IN(in, place)),                            \
               (OUT##_ARGUMENTS(out), IN##_ARGUMENTS(in)), NO_ROOT,                                \
               rule, part, OUT##_BLOCKS(out), IN##_BLOCKS(in))

WRAP_ROOTED(Gather, Igather, EVEN, EVEN, gather)
WRAP_ROOTED(Gatherv, Igatherv, EVEN, VARIED, gather)
WRAP_ROOTED(Scatter, Iscatter, EVEN, EVEN, scatter)
WRAP_ROOTED(Scatterv, Iscatterv, VARIED, EVEN, scatter)
WRAP_UNROOTED(Allgather, Iallgather, EVEN, EVEN, offset_type, gather_to_all, COMM_SHAPE)
WRAP_UNROOTED(Allgatherv, Iallgatherv, EVEN, VARIED, offset_type, gather_to_all, COMM_SHAPE)
WRAP_UNROOTED(Alltoall, Ialltoall, EVEN, EVEN, offset_type, all_to_all, COMM_SHAPE)
WRAP_UNROOTED(Alltoallv, Ialltoallv, VARIED, VARIED, offset_type, all_to_all, COMM_SHAPE)
WRAP_UNROOTED(Alltoallw, Ialltoallw, MIXED, MIXED, offset_type, all_to_all, COMM_SHAPE)
WRAP_UNROOTED(Neighbor_allgather, Ineighbor_allgather, EVEN, EVEN, offset_type,
              gather_from_neighbours, COMM_NEIGHBOURS)
WRAP_UNROOTED(Neighbor_allgatherv, Ineighbor_allgatherv, EVEN, VARIED, offset_type,
              gather_from_neighbours, COMM_NEIGHBOURS)
WRAP_UNROOTED(Neighbor_alltoall, Ineighbor_alltoall, EVEN, EVEN, offset_type,
              exchange_with_neighbours, COMM_NEIGHBOURS)
WRAP_UNROOTED(Neighbor_alltoallv, Ineighbor_alltoallv, VARIED, VARIED, offset_type,
              exchange_with_neighbours, COMM_NEIGHBOURS)
WRAP_UNROOTED(Neighbor_alltoallw, Ineighbor_alltoallw, MIXED, MIXED, MPI_Aint,
              exchange_with_neighbours, COMM_NEIGHBOURS)

#define ALIKE .out = {.count = count, .type = type}, .in = {.count = count, .type = type}
#define REDUCTION (const void *out, void *in, count_type count, MPI_Datatype type, MPI_Op op)
#define REDUCTION_ARGUMENTS (out, in, count, type, op)
#define WRAP_REDUCTION(name, immediate, rule)                                                      \
    WRAP_FORMS(name, immediate, REDUCTION, REDUCTION_ARGUMENTS, NO_ROOT, rule, COMM_SHAPE, ALIKE)

WRAP_FORMS(Bcast, Ibcast, (void *buffer, count_type count, MPI_Datatype type, int root),
           (buffer, count, type, root), root, broadcast, COMM_SHAPE, ALIKE, .root = root)
WRAP_FORMS(Reduce, Ireduce, WITH(REDUCTION, int root), WITH(REDUCTION_ARGUMENTS, root),
           root, reduce, COMM_SHAPE, ALIKE, .root = root)
WRAP_REDUCTION(Allreduce, Iallreduce, reduce_to_all)
WRAP_REDUCTION(Scan, Iscan, reduce_to_all)
WRAP_REDUCTION(Exscan, Iexscan, exclusive_scan)
WRAP_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, reduce_and_scatter)
WRAP_FORMS(Reduce_scatter, Ireduce_scatter,
           (const void *out, void *in, const count_type counts[], MPI_Datatype type, MPI_Op op),
           (out, in, counts, type, op), NO_ROOT, reduce_and_scatter, COMM_SHAPE,
           .in = {.counts = counts, .type = type, .varied = true})
// clang-format on

#include "libssrt/capture/mpi/part/identity.h"

#include "libssrt/capture/mpi/part/handles.h"

#include <string.h>

struct counter {
    uint64_t key, count;
};

static struct handles counters;

uint64_t identity_mix(uint64_t a, uint64_t b) {
    uint64_t hash = handles_hash(a ^ a >> 31) + b;
    hash = handles_hash(hash ^ hash >> 32);
    return (hash ^ hash >> 29) | (uint64_t)1 << 63;
}

/* The sum is symmetric, so both sides of an intercommunicator get the same hash. */
static uint64_t hash_of(const struct membership *members) {
    return members->local->hash + (members->remote ? members->remote->hash : 0);
}

uint64_t identity_derived(uint64_t parent, uint64_t ordinal, const struct membership *members) {
    return parent ? identity_mix(identity_mix(parent, ordinal), hash_of(members)) : 0;
}

uint64_t identity_counted(uint64_t label, const struct membership *members) {
    uint64_t key = identity_mix(label, hash_of(members));
    struct counter *counter = handles_entry(&counters, sizeof *counter, key, true);
    return counter ? identity_mix(key, __atomic_fetch_add(&counter->count, 1, __ATOMIC_RELAXED))
                   : 0;
}

static size_t listed(const struct ranks *ranks) {
    return ranks->list ? (size_t)ranks->size : 0;
}

static struct format_mpi_group publish_group(const struct ranks *ranks, int32_t *members) {
    if (ranks->list)
        memcpy(members, ranks->list, listed(ranks) * sizeof *members);
    return (struct format_mpi_group){ranks->size, ranks->first, ranks->stride, ranks->list != NULL};
}

static void publish(struct identity *identity, const struct call *call, const struct ranks *remote,
                    uint16_t object) {
    const struct ranks *local = identity->membership.local;
    size_t members = listed(local) + listed(remote);
    if (identity->published)
        identity->published->id = 0;
    if (!identity->published || identity->room < members) {
        identity->room = members;
        identity->published = state_new_comm(&identity->room);
    }
    if (identity->room < members)
        return;
    struct format_mpi_comm *published = identity->published;
    STATE_FENCE();
    *published = (struct format_mpi_comm){.origin = call_site(call, FORMAT_MPI_UNKNOWN),
                                          .session = identity->membership.session,
                                          .object = object};
    published->local = publish_group(local, published->members);
    published->remote = publish_group(remote, published->members + listed(local));
    __atomic_store_n(&published->id, identity->membership.id, __ATOMIC_RELEASE);
}

static struct format_text put_members(uint8_t *out, const struct ranks *ranks) {
    uint8_t *end = format_members_put(out, ranks->size, ranks->first, ranks->stride, ranks->list);
    return (struct format_text){(const char *)out, (size_t)(end - out)};
}

static void record(uint64_t id, const struct ranks *local, const struct ranks *remote) {
    uint8_t few[1024];
    size_t size = format_members_size(local->size, local->list) +
                  format_members_size(remote->size, remote->list);
    uint8_t *bytes = size <= sizeof few ? few : handles_memory(size);
    if (!bytes)
        return;
    struct format_text members = put_members(bytes, local);
    ssrt_record_for_process(FORMAT_RECORD_COMMUNICATOR,
                            &(struct format_communicator_record){
                                id, members, put_members(bytes + members.size, remote)});
    if (bytes != few)
        ssrt_unmap(bytes, size);
}

void identity_begin(struct identity *identity, const struct call *call,
                    struct membership membership, uint16_t object) {
    const struct ranks *remote = membership.remote ? membership.remote : &ranks_unknown;
    identity->membership = membership;
    identity->collectives = 0;
    publish(identity, call, remote, object);
    if (library.host.traces && membership.id && !call->recorder->trace.stopped)
        record(membership.id, membership.local, remote);
}

void identity_set_name(const struct identity *identity, const char *name) {
    if (!identity->membership.id)
        return;
    char padded[FORMAT_MPI_NAME_SIZE] = "";
    memcpy(padded, name, strnlen(name, sizeof padded));
    memcpy(identity->published->name, padded, sizeof padded);
}

/* Writes an archive's definitions: hosts, ranks, threads, calls, source lines and communicators. */
#include "common/escape.h"
#include "common/scratch.h"
#include "format/mpi_state.h"
#include "prof/export/otf2/archive.h"

#include <inttypes.h>

/* The first group lists each member's location. The groups of the communicators follow it. */
enum { LOCATIONS_GROUP, FIRST_GROUP };
enum { MACHINE_NODE, FIRST_HOST };

/* A string has to fit in a chunk. */
enum { STRING_MAX = 16384 };

OTF2_StringRef archive_string(struct archive *archive, const char *text) {
    char *safe = escape_text(text, strnlen(text, STRING_MAX));
    size_t index = map_add(&archive->strings, safe, strlen(safe), NULL);
    free(safe);
    return (OTF2_StringRef)index;
}

uint32_t archive_member(const struct archive *archive, int rank) {
    return (size_t)rank < archive->members.count ? archive->members.items[rank] : UINT32_MAX;
}

/* A communicator that no file describes is taken to hold every rank. */
OTF2_CommRef archive_comm(struct archive *archive, uint64_t id) {
    bool added;
    size_t index = map_add(&archive->comms, &id, sizeof id, &added);
    if (!added)
        return (OTF2_CommRef)index;
    trace_rank_list ranks = {0};
    ARRAY(uint64_t) members = {0};
    array_extend(&members, 0);
    trace_comm_ranks(archive->trace, id, &ranks);
    if (!ranks.count)
        rows_each (const struct rank_row, rank, &archive->trace->ranks.rows)
            array_push(&ranks, rank->keys.process->rank);
    array_each (rank, &ranks)
        if (archive_member(archive, *rank) != UINT32_MAX)
            array_push(&members, archive_member(archive, *rank));
    array_push(&archive->comm_groups, (uint32_t)map_add(&archive->groups, members.items,
                                                        members.count * sizeof(uint64_t), NULL));
    array_free(&ranks);
    array_free(&members);
    return (OTF2_CommRef)index;
}

static uint32_t group_size(const struct archive *archive, size_t group) {
    return (uint32_t)(archive->groups.entries.items[group].size / sizeof(uint64_t));
}

void archive_number(struct archive *archive) {
    uint32_t count = 0;
    array_each (track, &archive->trace->tracks) {
        size_t rank = (size_t)track->rank;
        while (track->shown && archive->members.count <= rank)
            array_push(&archive->members, archive->members.count == rank ? count++ : UINT32_MAX);
    }
    array_each (track, &archive->trace->tracks)
        array_push(&archive->locations, !track->shown ? UINT32_MAX
                                        : trace_track_is_first(track)
                                            ? archive_member(archive, track->rank)
                                            : count++);
    array_each (site, &archive->trace->sites) {
        const char *name = trace_exports_name(site);
        array_push(&archive->regions, (uint32_t)map_add(&archive->calls, name, strlen(name), NULL));
    }
    for (uint32_t kind = 0; kind < TRACE_GAP_KINDS; kind++)
        array_push(&archive->regions, (uint32_t)map_count(&archive->calls) + kind);
    if (archive->trace->has_mpi)
        archive_comm(archive, FORMAT_MPI_WORLD_ID);
}

struct defining {
    struct archive *archive;
    OTF2_GlobalDefWriter *writer;
    OTF2_StringRef strings_written;
};

/* Returns a string's reference. OTF2 wants a string to be defined before its first use, so this
 * also writes every string that has not been written yet. */
static OTF2_StringRef string(struct defining *defining, const char *text) {
    OTF2_StringRef reference = archive_string(defining->archive, text);
    const struct map *strings = &defining->archive->strings;
    for (; defining->strings_written < map_count(strings); defining->strings_written++)
        OTF2_GlobalDefWriter_WriteString(defining->writer, defining->strings_written,
                                         map_key(strings, defining->strings_written));
    return reference;
}

static OTF2_StringRef numbered(struct defining *defining, const char *what, uint64_t number) {
    return string(defining, scratch_printf("%s %" PRIu64, what, number));
}

static void define_locations(struct defining *defining) {
    struct archive *archive = defining->archive;
    OTF2_GlobalDefWriter *writer = defining->writer;
    OTF2_StringRef machine = string(defining, "machine"), node = string(defining, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, MACHINE_NODE, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    struct map hosts = {0};
    ARRAY(uint64_t) firsts = {0};
    array_each (track, &archive->trace->tracks) {
        const struct process *process = track->process;
        if (!track->shown)
            continue;
        bool added;
        uint32_t host =
            FIRST_HOST + (uint32_t)map_add(&hosts, process->host, strlen(process->host), &added);
        if (added)
            OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, host, string(defining, process->host),
                                                     node, MACHINE_NODE);
        uint32_t member = archive_member(archive, track->rank);
        if (member == firsts.count) {
            OTF2_GlobalDefWriter_WriteLocationGroup(
                writer, member,
                numbered(defining, process->rank < 0 ? "Process" : "MPI Rank",
                         (uint64_t)track->rank),
                OTF2_LOCATION_GROUP_TYPE_PROCESS, host, OTF2_UNDEFINED_LOCATION_GROUP);
            array_push(&firsts, member);
        }
    }
    for (int first = 1; first >= 0; first--)
        array_each (track, &archive->trace->tracks)
            if (track->shown && trace_track_is_first(track) == first)
                OTF2_GlobalDefWriter_WriteLocation(
                    writer, archive->locations.items[track->id],
                    numbered(defining, "thread", track->thread), OTF2_LOCATION_TYPE_CPU_THREAD,
                    archive->event_counts[track->id], archive_member(archive, track->rank));
    OTF2_GlobalDefWriter_WriteGroup(writer, LOCATIONS_GROUP, string(defining, ""),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)firsts.count, firsts.items);
    array_free(&firsts);
    map_free(&hosts);
}

#define ROW(op, role) [COLLECTIVE_OP_##op] = {OTF2_COLLECTIVE_OP_##op, OTF2_REGION_ROLE_##role}
const struct archive_collective archive_collectives[COLLECTIVE_OP_COUNT] = {
    ROW(BARRIER, BARRIER),
    ROW(BCAST, COLL_ONE2ALL),
    ROW(SCATTER, COLL_ONE2ALL),
    ROW(SCATTERV, COLL_ONE2ALL),
    ROW(GATHER, COLL_ALL2ONE),
    ROW(GATHERV, COLL_ALL2ONE),
    ROW(REDUCE, COLL_ALL2ONE),
    ROW(SCAN, COLL_OTHER),
    ROW(EXSCAN, COLL_OTHER),
    ROW(ALLGATHER, COLL_ALL2ALL),
    ROW(ALLGATHERV, COLL_ALL2ALL),
    ROW(ALLTOALL, COLL_ALL2ALL),
    ROW(ALLTOALLV, COLL_ALL2ALL),
    ROW(ALLTOALLW, COLL_ALL2ALL),
    ROW(ALLREDUCE, COLL_ALL2ALL),
    ROW(REDUCE_SCATTER, COLL_ALL2ALL),
    ROW(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
};

static OTF2_RegionRole role_of(const char *call) {
    enum collective_op op = mpi_call_collective_op(call);
    if (op != COLLECTIVE_OP_NONE)
        return archive_collectives[op].role;
    return mpi_call_classes(call) & (CLASS_SENDS | CLASS_RECEIVES) ? OTF2_REGION_ROLE_POINT2POINT
                                                                   : OTF2_REGION_ROLE_FUNCTION;
}

static void define_region(struct defining *defining, uint32_t region,
                          const struct call_site *site) {
    static const OTF2_RegionRole roles[] = {[SITE_REGION] = OTF2_REGION_ROLE_PARALLEL,
                                            [SITE_BARRIER] = OTF2_REGION_ROLE_BARRIER,
                                            [SITE_WAIT] = OTF2_REGION_ROLE_CODE};
    bool is_call = site->role == SITE_CALL;
    uint32_t line = is_call ? 0 : site->place->line;
    OTF2_StringRef name = string(defining, trace_exports_name(site));
    OTF2_StringRef file = string(defining, is_call ? "MPI" : site->place->file ?: "");
    OTF2_GlobalDefWriter_WriteRegion(defining->writer, region, name, name, string(defining, ""),
                                     is_call ? role_of(site->call) : roles[site->role],
                                     is_call ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_OPENMP,
                                     OTF2_REGION_FLAG_NONE, file, line, line);
}

static void define_code(struct defining *defining) {
    const struct archive *archive = defining->archive;
    OTF2_GlobalDefWriter *writer = defining->writer;
    OTF2_StringRef empty = string(defining, ""), mpi = string(defining, "MPI");
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, mpi, OTF2_PARADIGM_CLASS_PROCESS);
    if (archive->trace->has_activities)
        OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP, string(defining, "OpenMP"),
                                           OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    uint32_t defined = 0;
    array_each (site, &archive->trace->sites)
        if (archive->regions.items[site->id] == defined)
            define_region(defining, defined++, site);
    for (size_t kind = 0; kind < TRACE_GAP_KINDS; kind++) {
        OTF2_StringRef name = string(defining, trace_gap_names[kind]);
        OTF2_GlobalDefWriter_WriteRegion(
            writer, archive->regions.items[archive->trace->sites.count + kind], name, name, empty,
            OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_FLAG_NONE,
            empty, 0, 0);
    }
    array_each (site, &archive->trace->sites)
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(
            writer, site->id, string(defining, site->place->file ?: site->place->function->name),
            site->place->line);
    OTF2_GlobalDefWriter_WriteAttribute(writer, ARCHIVE_SITE_ATTRIBUTE,
                                        string(defining, "SOURCE_CODE_LOCATION"), empty,
                                        OTF2_TYPE_SOURCE_CODE_LOCATION);
    OTF2_GlobalDefWriter_WriteAttribute(writer, ARCHIVE_CALLS_ATTRIBUTE, string(defining, "calls"),
                                        empty, OTF2_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteParameter(writer, ARCHIVE_POINT_PARAMETER,
                                        string(defining, "caliper point"),
                                        OTF2_PARAMETER_TYPE_STRING);
}

static void define_comms(struct defining *defining) {
    const struct archive *archive = defining->archive;
    for (uint32_t i = 0; i < map_count(&archive->groups); i++)
        OTF2_GlobalDefWriter_WriteGroup(defining->writer, FIRST_GROUP + i, string(defining, ""),
                                        OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_GLOBAL_MEMBERS, group_size(archive, i),
                                        map_key(&archive->groups, i));
    for (uint32_t i = 0; i < archive->comm_groups.count; i++)
        OTF2_GlobalDefWriter_WriteComm(
            defining->writer, i,
            i ? numbered(defining, "communicator", i) : string(defining, "MPI_COMM_WORLD"),
            FIRST_GROUP + archive->comm_groups.items[i], OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

void archive_write_definitions(struct archive *archive) {
    /* Readers expect each location to have a file of definitions, even an empty one. */
    OTF2_Archive_OpenDefFiles(archive->handle);
    array_each (track, &archive->trace->tracks)
        if (track->shown && !archive->failed)
            OTF2_Archive_CloseDefWriter(
                archive->handle,
                OTF2_Archive_GetDefWriter(archive->handle, archive->locations.items[track->id]));
    OTF2_Archive_CloseDefFiles(archive->handle);

    struct defining defining = {archive, OTF2_Archive_GetGlobalDefWriter(archive->handle), 0};
    if (!defining.writer)
        return;
    OTF2_GlobalDefWriter_WriteClockProperties(defining.writer, 1000000000, (uint64_t)archive->first,
                                              (uint64_t)(archive->last - archive->first),
                                              OTF2_UNDEFINED_TIMESTAMP);
    define_code(&defining);
    define_locations(&defining);
    define_comms(&defining);
}

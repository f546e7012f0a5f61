/* Finds the members of an aggregate. */
#include "format/aggregate.h"
#include "format/reader/private.h"

#include <inttypes.h>

/* Returns the number of directory entries, limited to those that fit in the file. */
static uint64_t entry_count(const struct format_reader *reader) {
    const struct format_aggregate_record *aggregate = &reader->summary.aggregate;
    uint64_t room = reader->whole_size > aggregate->directory
                        ? (reader->whole_size - aggregate->directory) / sizeof(struct format_member)
                        : 0;
    return aggregate->members < room ? aggregate->members : room;
}

static bool fetch_entry(struct format_reader *reader, uint64_t index,
                        struct format_member *member) {
    uint64_t offset = reader->summary.aggregate.directory + index * sizeof *member;
    return reader_fetch_whole(reader, offset, member, sizeof *member) == sizeof *member &&
           member->checksum == format_member_checksum(member) && member->name[0] &&
           !member->name[FORMAT_MEMBER_NAME_MAX] && !strchr(member->name, '/') && member->offset &&
           member->offset % FORMAT_ALIGN == 0 && member->offset <= INT64_MAX &&
           member->size <= INT64_MAX - member->offset;
}

/* A binary search that steps over damaged entries. */
static bool find_entry(struct format_reader *reader, const char *name,
                       struct format_member *member) {
    for (uint64_t low = 0, high = entry_count(reader); low < high;) {
        uint64_t middle = low + (high - low) / 2, at = middle;
        while (at < high && !fetch_entry(reader, at, member))
            at++;
        int order = at < high ? strcmp(name, member->name) : -1;
        if (!order)
            return true;
        if (order < 0)
            high = middle;
        else
            low = at + 1;
    }
    return false;
}

bool reader_enter_member(struct format_reader *reader, const char *name, struct error *error) {
    struct format_member member;
    if (!find_entry(reader, name, &member))
        return error_set(error, "is not in that aggregate; ssdump -check lists what is");
    if (member.offset >= reader->whole_size)
        return error_set(error, "is missing: the aggregate is truncated");
    reader->base = member.offset;
    reader->limit = member.size;
    return true;
}

void format_list_members(struct format_reader *reader, void *context,
                         void (*found)(void *context, const char *path),
                         void (*damage)(void *context, const char *message)) {
    /* A sparse file can claim far too many entries to read through. */
    enum { DAMAGED_MAX = 1 << 16 };
    uint64_t listed = 0, count = entry_count(reader), all = reader->summary.aggregate.members;
    for (uint64_t i = 0; i < count && i - listed < DAMAGED_MAX; i++) {
        struct format_member member;
        if (!fetch_entry(reader, i, &member))
            continue;
        char *path = memory_printf("%s/%s", reader->container, member.name);
        found(context, path);
        free(path);
        listed++;
    }
    if (listed == all)
        return;
    char *message = memory_printf("the aggregate is %s: %" PRIu64 " of its %" PRIu64
                                  " processes cannot be found",
                                  count < all ? "truncated" : "damaged", all - listed, all);
    damage(context, message);
    free(message);
}

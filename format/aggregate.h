/* Several processes in one file; docs/reference/file-format-aggregate.md specifies it to the byte.
 *
 *     header | aggregate record | logs of names | directory | member | member | ...
 *
 * A member is a process's file, byte for byte. It is opened as if the aggregate were a folder:
 * format_open("AGGREGATE/NAME"). */
#ifndef FORMAT_AGGREGATE_H
#define FORMAT_AGGREGATE_H

#include "format/checksum.h"
#include "format/reader.h"

enum { FORMAT_MEMBER_NAME_MAX = 255 };

/* The directory is sorted by the names' bytes. */
struct format_member {
    uint64_t offset, size;
    char name[FORMAT_MEMBER_NAME_MAX + 1]; /* without a slash; zeros fill it */
    uint32_t reserved;
    uint32_t checksum; /* CRC-32 of the fields above */
};

_Static_assert(sizeof(struct format_member) == 280, "an entry's size is part of the format");

static inline uint32_t format_member_checksum(const struct format_member *member) {
    return format_crc32(0, member, offsetof(struct format_member, checksum));
}

/* Calls `found` with the path of each member of the aggregate that `reader` opened, and `damage`
 * with a sentence if some cannot be listed. */
void format_list_members(struct format_reader *reader, void *context,
                         void (*found)(void *context, const char *path),
                         void (*damage)(void *context, const char *message));

#endif

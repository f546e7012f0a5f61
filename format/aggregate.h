/* Defines an aggregate, which holds the files of several processes in one file.
 * docs/reference/file-format-aggregate.md specifies it to the byte.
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

/* One entry of the directory, which is sorted by the bytes of the names. */
struct format_member {
    uint64_t offset, size;
    char name[FORMAT_MEMBER_NAME_MAX + 1]; /* has no slash, and is padded with zeros */
    uint32_t reserved;
    uint32_t checksum; /* CRC-32 of the fields above */
};

_Static_assert(sizeof(struct format_member) == 280, "an entry's size is part of the format");

static inline uint32_t format_member_checksum(const struct format_member *member) {
    return format_crc32(0, member, offsetof(struct format_member, checksum));
}

/* Calls `found` with the path of each member of the aggregate that `reader` opened. If some members
 * cannot be listed, it calls `damage` with a sentence that says so. */
void format_list_members(struct format_reader *reader, void *context,
                         void (*found)(void *context, const char *path),
                         void (*damage)(void *context, const char *message));

#endif

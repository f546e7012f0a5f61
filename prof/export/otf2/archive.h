/* What the parts of the OTF2 export share. OTF2 numbers ranks without holes, so a "member" here is
 * the place of a rank among those that are shown. Events name members whatever their communicator,
 * and a member's first thread has its number as a location, because ViTE translates neither. */
#ifndef PROF_EXPORT_OTF2_ARCHIVE_H
#define PROF_EXPORT_OTF2_ARCHIVE_H

#include "prof/export/trace_exports.h"

#include <otf2/otf2.h>

enum { ARCHIVE_SITE_ATTRIBUTE, ARCHIVE_CALLS_ATTRIBUTE };
enum { ARCHIVE_POINT_PARAMETER };

/* OTF2 tells every failure to one callback, so its results need no check of their own. */
struct archive {
    const struct trace *trace;
    OTF2_Archive *handle;
    struct error *error;
    bool failed;
    int64_t first, last;

    uint64_t *event_counts;    /* by track */
    ARRAY(uint32_t) locations; /* by track */
    ARRAY(uint32_t) regions;   /* by site */
    ARRAY(uint32_t) members;   /* by rank; UINT32_MAX if it is not shown */
    struct map strings, calls, comms;
    ARRAY(uint32_t) comm_groups; /* beside `comms` */
    struct map groups;           /* of members, as uint64_t in order */
};

/* Each gives a reference, and notes what has to be defined for it. */
OTF2_StringRef archive_string(struct archive *archive, const char *text);
OTF2_CommRef archive_comm(struct archive *archive, uint64_t id);

/* OTF2_UNDEFINED_UINT32 if the rank is not shown. */
uint32_t archive_member(const struct archive *archive, int rank);

/* Numbers the members, the locations and the regions. */
void archive_number(struct archive *archive);
void archive_write_events(struct archive *archive);
void archive_write_definitions(struct archive *archive);

#endif

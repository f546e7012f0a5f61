/* What the parts of the OTF2 export share. A location is a track's id. OTF2 numbers ranks without
 * holes, so a "member" here is the place of a rank among those that are shown. */
#ifndef PROF_OTF2_ARCHIVE_H
#define PROF_OTF2_ARCHIVE_H

#include "prof/trace_exports.h"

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

    uint64_t *event_counts;  /* by track */
    ARRAY(uint32_t) regions; /* by site */
    ARRAY(uint32_t) members; /* by rank; UINT32_MAX if it is not shown */
    struct map strings, calls, comms;
    ARRAY(uint32_t) comm_groups; /* beside `comms` */
    struct map groups;           /* of members, as uint64_t in order */
};

/* Each gives a reference, and notes what has to be defined for it. */
OTF2_StringRef archive_string(struct archive *archive, const char *text);
OTF2_CommRef archive_comm(struct archive *archive, uint64_t id);

/* A world rank's place in a communicator, or OTF2_UNDEFINED_UINT32. */
uint32_t archive_rank_in(const struct archive *archive, OTF2_CommRef comm, int rank);

/* Numbers the members and the regions. */
void archive_number(struct archive *archive);
void archive_write_events(struct archive *archive);
void archive_write_definitions(struct archive *archive);

#endif

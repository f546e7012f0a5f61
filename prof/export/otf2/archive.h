/* The state that the parts of the OTF2 export share.
 *
 * OTF2 numbers ranks without holes, so a "member" here is a rank's position among those that are
 * shown. ViTE translates neither a communicator's ranks nor ranks to locations. So events name
 * their peers as members, whatever the communicator, and a member's first thread is the location
 * with its number. */
#ifndef PROF_EXPORT_OTF2_ARCHIVE_H
#define PROF_EXPORT_OTF2_ARCHIVE_H

#include "prof/export/trace_exports.h"

#include <otf2/otf2.h>

enum { ARCHIVE_SITE_ATTRIBUTE, ARCHIVE_CALLS_ATTRIBUTE };
enum { ARCHIVE_POINT_PARAMETER };

/* OTF2 reports every failure to a callback, which sets `failed`, so no other result is checked. */
struct archive {
    const struct trace *trace;
    OTF2_Archive *handle;
    struct error *error;
    bool failed;
    int64_t first, last; /* the times of the earliest and the latest event */

    uint64_t *event_counts;    /* by track */
    ARRAY(uint32_t) locations; /* by track */
    ARRAY(uint32_t) regions;   /* by site, and then by kind of gap */
    ARRAY(uint32_t) members;   /* by rank; UINT32_MAX if it is not shown */
    struct map strings, calls, comms;
    ARRAY(uint32_t) comm_groups; /* the group of each of `comms` */
    struct map groups;           /* each key is a sorted array of members, as uint64_t */
};

/* These return a reference, and remember that its definition has to be written. */
OTF2_StringRef archive_string(struct archive *archive, const char *text);
OTF2_CommRef archive_comm(struct archive *archive, uint64_t id);

/* Returns OTF2_UNDEFINED_UINT32 if the rank is not shown. */
uint32_t archive_member(const struct archive *archive, int rank);

/* How OTF2 describes each of MPI's collective operations. */
extern const struct archive_collective {
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
} archive_collectives[COLLECTIVE_OP_COUNT];

/* Numbers the members, the locations and the regions. */
void archive_number(struct archive *archive);
void archive_write_events(struct archive *archive);
void archive_write_definitions(struct archive *archive);

#endif

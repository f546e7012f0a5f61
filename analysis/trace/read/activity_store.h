/* Keeps the activities of all tracks (see analysis/model/threads/activities.h) in temporary
 * storage, and finds them by time. Only the leader has them. A zeroed store is empty. */
#ifndef ANALYSIS_TRACE_READ_ACTIVITY_STORE_H
#define ANALYSIS_TRACE_READ_ACTIVITY_STORE_H

#include "analysis/trace/read/world.h"
#include "analysis/trace/spill/spool.h"

struct activity {
    struct time_span span;
    uint32_t site, region; /* numbers of the store's `sites`; `region` may be WORLD_NONE */
};

struct activity_site {
    uint32_t member;
    struct activity_name name;
};

struct activity_block {
    uint64_t offset, count;
    int64_t end; /* of its last activity */
};

struct activity_track {
    ARRAY(struct activity_block) blocks;
    ARRAY(struct activity) items; /* the block that is being filled, or else the last one read */
    int64_t reached;              /* the end of the last one that was added */
    bool is_worker;               /* it is idle between its activities */
};

struct activity_store {
    struct spool spool;
    struct map sites; /* numbers each struct activity_site, in the order of the members */
    ARRAY(struct activity_track) tracks; /* empty, or one for each of the world's */
};

/* Drops the part of the activity that lies before the end of the track's previous one. */
void activity_store_add(struct activity_store *store, uint32_t track, struct activity activity);

/* To be called after a track's last activity has been added, and before any is looked up. */
void activity_store_flush(struct activity_store *store, uint32_t track);

/* Finds the track's first activity that overlaps `rest`, cut to that span, and moves the start of
 * `rest` to its end. Returns false if there is none. */
bool activity_store_next(struct activity_store *store, uint32_t track, struct time_span *rest,
                         struct activity *found);

void activity_store_free(struct activity_store *store);

#endif

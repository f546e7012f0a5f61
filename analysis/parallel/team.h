/* Workers that go through the same rounds and swap mail between them. They are this process's
 * threads or, under `prof -parallel`, the ranks of an MPI job: the crew. Member 0 leads. */
#ifndef ANALYSIS_PARALLEL_TEAM_H
#define ANALYSIS_PARALLEL_TEAM_H

#include "analysis/parallel/buffer.h"

enum { TEAM_BOXES = 6 };

struct team_mail {
    struct buffer boxes[TEAM_BOXES];
};

struct team {
    size_t size, me;
    struct team_mail *out, *in; /* one for each member */
    /* All members call it together. It replaces `in` and empties `out`. */
    void (*exchange)(struct team *team);
    void *link;
};

/* What a crew can be told to do; analysis/serve.c lists the code. */
enum team_task { TEAM_DISMISS, TEAM_READ, TEAM_SURVEY, TEAM_REPLAY, TEAM_PATH };

/* Runs `work` on as many threads as there are cores, but at most `most`; the caller's leads. */
void team_run(size_t most, void (*work)(struct team *team, void *context), void *context);

/* Gives a team whose `size` is set its mail, and takes it away. */
void team_open(struct team *team);
void team_close(struct team *team);

/* The crew that this process leads, or NULL. */
extern struct team *team_crew;

/* All members call it together. The others' empty buffers become copies of the leader's. */
void team_spread(struct team *team, struct buffer *buffer);

/* Sends the crew a task and its order, which may be NULL. */
void team_call(enum team_task task, struct buffer *order);

/* Jobs that the crew shares out. The leader packs each and merges the results in order. */
struct team_jobs {
    enum team_task task;
    void (*work)(struct buffer *job, struct buffer *result);
    size_t count;
    void *context;
    void (*pack)(void *context, size_t index, struct buffer *job);
    void (*merge)(void *context, size_t index, struct buffer *result);
};

void team_share(const struct team_jobs *jobs);

/* The other members' side of team_share(). */
void team_help(struct team *team, void (*work)(struct buffer *job, struct buffer *result));

/* Does what the leader asks until it dismisses the crew. */
void team_serve(struct team *team);

#endif

/* Writes a trace in the formats of other viewers. The profile must have been loaded with its trace
 * and its caliper points. */
#ifndef PROF_EXPORT_TRACE_EXPORTS_H
#define PROF_EXPORT_TRACE_EXPORTS_H

#include "analysis/layout/list.h"
#include "analysis/layout/show.h"
#include "analysis/trace/visit.h"
#include "common/scratch.h"

#include <stdio.h>

/* Returns the call as it is drawn. A call may be too brief for the trace's clock to measure, but
 * must still enclose the ends of its messages, so it gets a nanosecond on either side. `until`
 * keeps the end of the track's previous call, and starts at 0. */
static inline struct trace_call trace_exports_drawn(struct trace_call call, int64_t *until) {
    int64_t margin = call.start == call.end;
    call.start = call.start - margin > *until ? call.start - margin : *until;
    *until = call.end = call.end + margin > call.start ? call.end + margin : call.start + 1;
    return call;
}

/* Returns the gap as it is drawn, after what was drawn before it. */
static inline struct trace_call trace_exports_drawn_gap(const struct trace_gap *gap,
                                                        int64_t *until) {
    return trace_exports_drawn(
        (struct trace_call){gap->track, .start = gap->start, .end = gap->end}, until);
}

/* A viewer groups events by their names, so that of an activity includes its place. See scratch.h
 * for the lifetime of this result and the next. */
static inline const char *trace_exports_name(const struct call_site *site) {
    return site->role == SITE_CALL ? site->call : show_call(site);
}

static inline const char *trace_exports_process(const struct trace_track *track) {
    return scratch_printf("%s %d", track->process->rank < 0 ? "process" : "rank", track->rank);
}

/* A failure to write is left in `out`, for whoever closes it. */
bool paje_write(const struct view *view, FILE *out, struct error *error);
bool perfetto_write(const struct view *view, FILE *out, struct error *error);

/* An OTF2 archive is a folder. The check fails if this prof was built without OTF2, or if the
 * folder already holds an archive. */
bool otf2_check(const char *folder, struct error *error);
bool otf2_write(const struct view *view, const char *folder, struct error *error);

#endif

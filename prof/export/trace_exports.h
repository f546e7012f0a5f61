/* A trace in the formats of other viewers. The profile must have its trace and its points. */
#ifndef PROF_EXPORT_TRACE_EXPORTS_H
#define PROF_EXPORT_TRACE_EXPORTS_H

#include "analysis/trace/trace.h"
#include "prof/render/view.h"

#include <stdio.h>

/* A call may be too brief for the trace's clock, and must still enclose its messages' ends: it gets
 * a nanosecond on either side. `until` is where the track's last call ended, and 0 at first. */
static inline struct trace_call trace_exports_drawn(struct trace_call call, int64_t *until) {
    int64_t margin = call.start == call.end;
    call.start = call.start - margin > *until ? call.start - margin : *until;
    *until = call.end = call.end + margin > call.start ? call.end + margin : call.start + 1;
    return call;
}

/* A failure to write is left in `out`, for whoever closes it. */
bool paje_write(const struct view *view, FILE *out, struct error *error);
bool perfetto_write(const struct view *view, FILE *out, struct error *error);

/* An archive is a folder. The check fails if this prof lacks OTF2, or the folder holds an archive.
 */
bool otf2_check(const char *folder, struct error *error);
bool otf2_write(const struct view *view, const char *folder, struct error *error);

#endif

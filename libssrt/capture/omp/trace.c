/* Stretches nest, but the events of a trace may not overlap. So a stretch is written in parts: one
 * before each stretch inside it, and one at its end. */
#include "libssrt/capture/omp/trace.h"

/* A shorter wait for a lock or for tasks is left to the enclosing stretch. */
enum { SHORTEST_WAIT_TICKS = 2048 };

/* Writes what is not yet in the trace of a stretch, up to `until`. */
static void write_part(struct omp_thread *own, const struct format_omp_stretch *stretch,
                       uint64_t team, uint64_t until, uint32_t flags) {
    const struct format_omp_key *key = &stretch->keys.parts;
    if (until <= own->traced_until && !flags)
        return;
    if (stretch->start >= own->traced_until)
        flags |= FORMAT_OMP_EVENT_FIRST;
    struct format_trace_call event = {
        .stack = format_omp_event_stack(key), .call = key->kind | flags, .last.comm = team};
    format_trace_end(&own->recorder->trace, &event, stretch->start, until);
    own->traced_until = until;
}

void omp_trace(struct omp_thread *own, const struct format_omp_stretch *ended, bool finished) {
    if (ended->keys.parts.kind > FORMAT_OMP_BARRIER &&
        ended->end - ended->start < SHORTEST_WAIT_TICKS)
        return;
    const struct format_omp_stretch *outer = NULL;
    uint64_t outer_team = 0, team = 0;
    for (unsigned i = 0; i < 2 * own->depth; i++) {
        const struct format_omp_level *level = &own->state->levels[i / 2];
        const struct format_omp_stretch *stretch = i % 2 ? &level->body : &level->region;
        if (!format_omp_is_open(stretch) && stretch != ended)
            continue;
        team = own->levels[i / 2].team_id;
        if (stretch == ended)
            break;
        if (outer)
            write_part(own, outer, outer_team, stretch->start, 0);
        outer = stretch;
        outer_team = team;
    }
    if (outer)
        write_part(own, outer, outer_team, ended->start, 0);
    write_part(own, ended, team, ended->end, finished ? FORMAT_OMP_EVENT_LAST : 0);
}

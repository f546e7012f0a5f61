#include "analysis/trace/findings.h"

#include "analysis/parallel/team.h"

#define FINDINGS_LISTS(X) X(waits) X(unmatched) X(samples) X(stretches) X(members)

static void add_counts(struct match_counts *sum, const struct match_counts *counts) {
    sum->matched += counts->matched;
    sum->unmatched_sends += counts->unmatched_sends;
    sum->unmatched_receives += counts->unmatched_receives;
    sum->cancelled += counts->cancelled;
    sum->collectives += counts->collectives;
    sum->incomplete_collectives += counts->incomplete_collectives;
    sum->backwards += counts->backwards;
}

static void pack_lists(struct buffer *buffer, struct findings *findings) {
    buffer_value(buffer, findings->counts);
#define X(name) buffer_array(buffer, &findings->name);
    FINDINGS_LISTS(X)
#undef X
}

void findings_gather(struct team *team, struct findings *findings) {
    if (team->me) {
        pack_lists(&team->out[0].boxes[0], findings);
        clock_facts_pack(&team->out[0].boxes[0], &findings->facts);
    }
    team->exchange(team);
    for (size_t from = 1; !team->me && from < team->size; from++) {
        struct buffer *buffer = buffer_open(&team->in[from].boxes[0]);
        struct findings more = {0};
        pack_lists(buffer, &more);
        clock_facts_pack(buffer, &findings->facts);
        add_counts(&findings->counts, &more.counts);
#define X(name)                                                                                    \
    array_each (row, &more.name)                                                                   \
        array_push(&findings->name, *row);
        FINDINGS_LISTS(X)
#undef X
        findings_free(&more);
    }
}

void findings_free(struct findings *findings) {
    clock_facts_free(&findings->facts);
#define X(name) array_free(&findings->name);
    FINDINGS_LISTS(X)
#undef X
    *findings = (struct findings){0};
}

#include "analysis/trace/findings.h"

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

void findings_pack(struct buffer *buffer, void *value) {
    struct findings *findings = value;
    buffer_value(buffer, *findings);
    clock_facts_pack(buffer, &findings->facts);
#define X(name) buffer_array(buffer, &findings->name);
    FINDINGS_LISTS(X)
#undef X
}

void findings_merge(void *sum, const void *findings) {
    struct findings *all = sum;
    const struct findings *more = findings;
    add_counts(&all->counts, &more->counts);
    clock_facts_add(&all->facts, &more->facts);
#define X(name)                                                                                    \
    array_each (row, &more->name)                                                                  \
        array_push(&all->name, *row);
    FINDINGS_LISTS(X)
#undef X
}

void findings_free(struct findings *findings) {
    buffer_free_owned(findings_pack, findings);
}

void findings_delete(void *findings) {
    findings_free(findings);
    free(findings);
}

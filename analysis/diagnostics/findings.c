#include "analysis/diagnostics/findings.h"

#include "analysis/layout/show.h"

const int *findings_ranks(const process_array *processes) {
    int *ranks = memory_zeroed(processes->count + 1, sizeof *ranks), *next = ranks;
    array_each (process, processes)
        if ((*process)->rank >= 0)
            *next++ = (*process)->rank;
    *next = -1;
    scratch_keep((char *)ranks);
    return ranks;
}

void findings_of_experiment(struct findings *findings, const struct results *results) {
    size_t first = findings->list.count;
    if (results->measured && results->descriptor->findings)
        results->descriptor->findings(results, findings);
    for (size_t i = first; i < findings->list.count; i++)
        findings->list.items[i].source = results->descriptor->name;
}

void findings_print(struct findings *findings, FILE *out) {
    array_each (finding, &findings->list)
        show_prose(out, "%s", finding->text);
    array_free(&findings->list);
}

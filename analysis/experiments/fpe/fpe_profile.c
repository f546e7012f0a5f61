#include "analysis/experiments/fpe/fpe_profile.h"

#include "analysis/model/sites.h"
#include "common/order.h"

#include <inttypes.h>

static void counts_add(struct fpe_counts *sum, struct fpe_counts counts) {
    sum->count += counts.count;
    sum->thinned |= counts.thinned;
}

static void keep_earlier(struct fpe_first *first, const struct fpe_first *other) {
    double head_start =
        first->process
            ? (double)(int64_t)(first->process->started_ns - other->process->started_ns) / 1e9
            : 0;
    if (!first->process || other->seconds < first->seconds + head_start)
        *first = *other;
}

void fpe_profile_add(struct fpe_profile *fpe, const struct process *process, struct file_data *data,
                     struct stacks *stacks) {
    fpe->processes++;
    array_each (row, &data->rows) {
        if (row->key.table != FORMAT_TABLE_FPE || row->key.words[1] >= FORMAT_FPE_KINDS)
            continue;
        enum format_fpe_kind kind = (enum format_fpe_kind)row->key.words[1];
        struct fpe_counts counts = {row->values[FORMAT_FPE_COUNT],
                                    row->values[FORMAT_FPE_PAUSES] > 0};
        counts_add(&fpe->kinds[kind], counts);
        counts_add(&fpe->total, counts);
        if (!counts.count)
            continue;
        uint32_t stack = stacks_import(stacks, data, row), node = sites_trim(stacks, stack);
        struct fpe_first first = {
            process, (double)row->values[FORMAT_FPE_FIRST_TICKS] * data->timeline.tick_seconds,
            stack, stacks->nodes.items[node].place};
        bool added;
        size_t index = sites_add(&fpe->site_index, first.place, kind, &added);
        if (added)
            array_push(&fpe->sites, {.kind = kind, .place = first.place});
        counts_add(&fpe->sites.items[index].counts, counts);
        keep_earlier(&fpe->sites.items[index].first, &first);
        keep_earlier(&fpe->first[kind], &first);
        metric_add(&fpe->exceptions, node, row->key.thread,
                   weight_of(counts.count, (double)counts.count));
    }
}

static int compare_sites(const void *left, const void *right) {
    const struct fpe_site *a = left, *b = right;
    return ORDER(b->counts.count, a->counts.count)
               ?: ORDER(a->kind, b->kind) ?: place_compare(a->place, b->place);
}

void fpe_profile_finish(struct fpe_profile *fpe, struct warnings *warnings) {
    array_sort(&fpe->sites, compare_sites);
    array_each (site, &fpe->sites)
        site->counts.thinned = fpe->kinds[site->kind].thinned;
    for (enum format_fpe_kind kind = 0; kind < FORMAT_FPE_KINDS; kind++)
        if (fpe->kinds[kind].thinned)
            warnings_add(warnings,
                         "a storm of %s exceptions was thinned: there were at least %" PRIu64
                         ", and a rare site of that kind may be missing",
                         fpe_kind_name(kind), fpe->kinds[kind].count);
}

void fpe_profile_free(struct fpe_profile *fpe) {
    array_free(&fpe->sites);
    map_free(&fpe->site_index);
}

const char *fpe_kind_name(enum format_fpe_kind kind) {
    static const char *const names[FORMAT_FPE_KINDS] = {"invalid", "divide_by_zero", "overflow",
                                                        "underflow"};
    return names[kind];
}

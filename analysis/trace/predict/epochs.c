#include "analysis/trace/predict/epochs.h"

void epochs_open(struct epochs *epochs, size_t lanes, size_t members) {
    *epochs = (struct epochs){lanes, members, .reported = memory_zeroed(members, sizeof(uint32_t))};
}

void epochs_add(struct epochs *epochs, const struct buffer *records) {
    size_t lanes = epochs->lanes, size = sizeof(struct epoch_work) + lanes * sizeof(int64_t);
    for (size_t at = 0; at < records->size; at += size) {
        const struct epoch_work *work = (const struct epoch_work *)(records->bytes + at);
        uint32_t *reported = &epochs->reported[work->member];
        if (work->last) {
            *reported = UINT32_MAX;
            continue;
        }
        size_t place = (size_t)((*reported)++ - epochs->first) * (lanes + 1);
        if (place == epochs->sums.count)
            array_extend(&epochs->sums, lanes + 1);
        for (size_t i = 0; i < lanes; i++)
            time_add(&epochs->sums.items[place + i], work->lanes[i]);
        epochs->sums.items[place + lanes]++;
    }
}

double epochs_mean(const struct epochs *epochs, uint32_t epoch, size_t lane) {
    const int64_t *sums =
        &epochs->sums.items[(size_t)(epoch - epochs->first) * (epochs->lanes + 1)];
    return (double)sums[lane] / (double)sums[epochs->lanes];
}

void epochs_count(struct epochs *epochs) {
    epochs->complete = UINT32_MAX;
    for (size_t i = 0; i < epochs->members; i++)
        if (epochs->reported[i] < epochs->complete)
            epochs->complete = epochs->reported[i];
}

void epochs_forget(struct epochs *epochs, uint32_t needed) {
    if (!epochs->complete || epochs->complete == UINT32_MAX)
        return;
    uint32_t first = needed < epochs->complete - 1 ? needed : epochs->complete - 1;
    size_t dropped = (size_t)(first - epochs->first) * (epochs->lanes + 1);
    epochs->first = first;
    epochs->sums.count -= dropped;
    memmove(epochs->sums.items, epochs->sums.items + dropped, epochs->sums.count * sizeof(int64_t));
}

void epochs_free(struct epochs *epochs) {
    free(epochs->reported);
    array_free(&epochs->sums);
}

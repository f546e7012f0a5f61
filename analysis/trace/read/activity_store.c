#include "analysis/trace/read/activity_store.h"

#include "common/order.h"

enum { BLOCK_ITEMS = 128 };

void activity_store_add(struct activity_store *store, uint32_t track, struct activity activity) {
    struct activity_track *own = &store->tracks.items[track];
    activity.span.from = activity.span.from > own->reached ? activity.span.from : own->reached;
    if (activity.span.from >= activity.span.to)
        return;
    own->reached = activity.span.to;
    *array_append(&own->items) = activity;
    if (own->items.count == BLOCK_ITEMS)
        activity_store_flush(store, track);
}

void activity_store_flush(struct activity_store *store, uint32_t track) {
    struct activity_track *own = &store->tracks.items[track];
    if (!own->items.count)
        return;
    array_push(&own->blocks, {store->spool.size, own->items.count, own->reached});
    spool_write(&store->spool, own->items.items, own->items.count * sizeof(struct activity));
    own->items.count = 0;
}

/* Loads the block that has the first activity to end after a time. There must be one. */
static void load_block(struct activity_store *store, struct activity_track *own, int64_t time) {
    size_t count = own->items.count;
    if (count && own->items.items[0].span.from <= time &&
        own->items.items[count - 1].span.to > time)
        return;
    const struct activity_block *blocks = own->blocks.items;
    const struct activity_block *block =
        &blocks[order_first_after(own->blocks.count, i, blocks[i].end <= time)];
    if (count && own->items.items[count - 1].span.to == block->end)
        return;
    own->items.count = 0;
    spool_read(&store->spool, block->offset, array_extend(&own->items, block->count),
               block->count * sizeof(struct activity));
}

bool activity_store_next(struct activity_store *store, uint32_t track, struct time_span *rest,
                         struct activity *found) {
    struct activity_track *own = track < store->tracks.count ? &store->tracks.items[track] : NULL;
    if (!own || !own->blocks.count || rest->from >= own->reached || rest->from >= rest->to)
        return false;
    load_block(store, own, rest->from);
    const struct activity *items = own->items.items;
    size_t at = order_first_after(own->items.count, i, items[i].span.to <= rest->from);
    if (store->spool.error || items[at].span.from >= rest->to)
        return false;
    *found = items[at];
    found->span = time_overlap(found->span, *rest);
    rest->from = found->span.to;
    return true;
}

void activity_store_free(struct activity_store *store) {
    array_each (track, &store->tracks) {
        array_free(&track->blocks);
        array_free(&track->items);
    }
    array_free(&store->tracks);
    map_free(&store->sites);
    spool_free(&store->spool);
}

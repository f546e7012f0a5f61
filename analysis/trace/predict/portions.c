#include "analysis/trace/predict/portions.h"

void portions_open(struct portions *portions, const struct world *world, uint32_t member,
                   const struct shares *shares, struct buffer *out) {
    const struct world_member *own = &world->members.items[member];
    const struct plan *plan = shares->plan;
    size_t sites = map_count(&own->index.sites);
    struct map numbers = {0};
    *portions =
        (struct portions){shares, out, member, .slots = memory_zeroed(1 + sites, sizeof(uint32_t))};
    for (size_t i = 0; i <= sites; i++) {
        uint32_t name = i ? plan->site_names.items[own->first_site + i - 1] : WORLD_NONE;
        portions->slots[i] = (uint32_t)map_add(&numbers, &name, sizeof name, NULL);
        array_entry(&portions->names, portions->slots[i])->name = name;
    }
    map_free(&numbers);
    portions->work =
        memory_zeroed((portions->names.count + 1) * plan->lanes.count, sizeof(int64_t));
    gap_reader_open(&portions->ahead, world, own);
    portions_next_epoch(portions);
}

bool portions_ends_epoch(struct portions *portions, const struct call_reader *reader) {
    const struct world *world = portions->ahead.gaps.world;
    array_each (item, &reader->items) {
        if (item->kind != FORMAT_TRACE_COLLECTIVE && item->kind != FORMAT_TRACE_START_COLLECTIVE)
            continue;
        if (item->comm != portions->comm) {
            const struct world_group *group = world_group_of(world, portions->comm = item->comm);
            portions->comm_has_all = group && group->members.count == world->members.count;
        }
        if (portions->comm_has_all)
            return true;
    }
    return false;
}

/* The last gap counts even if it is empty, so that a member without work can be given some. */
static bool is_balanced(const struct gap *gap, bool last) {
    return gap->within_mpi && (gap->work || last);
}

static uint32_t slot_of(const struct portions *portions, const struct gap *gap) {
    return portions->slots[gap->sites[0] == WORLD_NONE ? 0 : gap->sites[0] + 1];
}

static void add_gap(struct portions *portions, const struct gap *gap) {
    size_t lanes = portions->shares->plan->lanes.count;
    uint32_t slot = slot_of(portions, gap);
    int64_t *sums = &portions->work[slot * lanes],
            *work = &portions->work[portions->names.count * lanes];
    if (!portions->names.items[slot].number) {
        portions->names.items[slot].number = ++portions->sent;
        *array_append(&portions->used) = slot;
        memset(sums, 0, lanes * sizeof *sums);
    }
    shares_apply(portions->shares, gap, work);
    for (size_t i = 0; i < lanes; i++)
        time_add(&sums[i], work[i]);
}

static void send_portion(struct portions *portions, uint32_t slot, uint32_t epoch) {
    size_t lanes = portions->shares->plan->lanes.count, size = lanes * sizeof *portions->work;
    struct portion *record = buffer_extend(portions->out, sizeof *record + size);
    *record = (struct portion){portions->member, epoch, portions->names.items[slot].name};
    memcpy(record->lanes, &portions->work[slot * lanes], size);
}

void portions_next_epoch(struct portions *portions) {
    array_each (slot, &portions->used)
        portions->names.items[*slot].number = 0;
    portions->used.count = 0;
    struct gap gap;
    for (bool last = false; !last && gap_reader_next(&portions->ahead, &gap);) {
        last = !portions->ahead.current ||
               portions_ends_epoch(portions, &portions->ahead.current->reader);
        if (is_balanced(&gap, last))
            add_gap(portions, &gap);
    }
    array_each (slot, &portions->used)
        send_portion(portions, *slot, portions->epoch);
    portions->epoch++;
}

uint32_t portions_find(const struct portions *portions, const struct gap *gap, bool last,
                       const int64_t **work) {
    uint32_t slot = slot_of(portions, gap);
    *work = &portions->work[slot * portions->shares->plan->lanes.count];
    return is_balanced(gap, last) ? portions->names.items[slot].number : 0;
}

void portions_end(struct portions *portions) {
    send_portion(portions, 0, PLAN_NO_EPOCH);
}

void portions_free(struct portions *portions) {
    gap_reader_free(&portions->ahead);
    free(portions->slots);
    free(portions->work);
    array_free(&portions->names);
    array_free(&portions->used);
}

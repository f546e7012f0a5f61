#include "analysis/experiments/mpi/mpi_profile.h"

#include "analysis/experiments/mpi/mpi_traffic.h"
#include "common/order.h"

/* An imbalance is worth a sentence from this share of the run, and this many seconds. */
#define IMBALANCE_FRACTION 0.05
#define IMBALANCE_SECONDS 0.005

bool mpi_is_startup_call(const char *name) {
    static const char *const startup[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                                          "MPI_Session_init", "MPI_Session_finalize"};
    for (size_t i = 0; i < sizeof startup / sizeof *startup; i++)
        if (strcmp(name, startup[i]) == 0)
            return true;
    return false;
}

static void counts_add(struct mpi_counts *sum, const struct mpi_counts *counts) {
    if (counts->calls && (!sum->calls || counts->min_seconds < sum->min_seconds))
        sum->min_seconds = counts->min_seconds;
    if (counts->calls && counts->max_seconds > sum->max_seconds)
        sum->max_seconds = counts->max_seconds;
    sum->calls += counts->calls;
    sum->seconds += counts->seconds;
    sum->bytes_sent += counts->bytes_sent;
    sum->bytes_received += counts->bytes_received;
}

static struct mpi_counts counts_of(const struct file_row *row, double tick) {
    return (struct mpi_counts){.calls = row->values[FORMAT_CALLS_COUNT],
                               .bytes_sent = row->values[FORMAT_CALLS_BYTES_SENT],
                               .bytes_received = row->values[FORMAT_CALLS_BYTES_RECEIVED],
                               .seconds = (double)row->values[FORMAT_CALLS_TICKS] * tick,
                               .min_seconds = (double)row->values[FORMAT_CALLS_MIN_TICKS] * tick,
                               .max_seconds = (double)row->values[FORMAT_CALLS_MAX_TICKS] * tick};
}

static struct mpi_call *call_for(struct mpi_profile *mpi, const struct file_call *known,
                                 struct names *names) {
    const char *name = known ? known->name : "[unknown]";
    bool added;
    size_t index = map_add(&mpi->call_index, name, strlen(name), &added);
    if (added)
        array_push(&mpi->calls,
                   {.name = names_intern(names, name), .startup = known && known->startup});
    return &mpi->calls.items[index];
}

/* Sites that a report could not tell apart are one, even if their code lies in two objects. */
static struct mpi_site *site_for(struct mpi_profile *mpi, const struct mpi_call *call,
                                 const struct place *place) {
    uint64_t key[] = {(uintptr_t)call->name, (uintptr_t)place->function->name,
                      (uintptr_t)place->file, place->line};
    bool added;
    size_t index = map_add(&mpi->site_index, key, sizeof key, &added);
    if (added)
        array_push(&mpi->sites, {.call = call->name, .startup = call->startup, .place = place});
    return &mpi->sites.items[index];
}

static struct mpi_path *path_for(struct mpi_profile *mpi, struct mpi_site *site, uint32_t caller) {
    uint64_t key[] = {(uint64_t)(site - mpi->sites.items), caller};
    bool added;
    size_t index = map_add(&mpi->path_index, key, sizeof key, &added);
    if (added) {
        array_push(&mpi->path_slots, site->paths.count);
        array_push(&site->paths, {.caller = caller});
    }
    return &site->paths.items[mpi->path_slots.items[index]];
}

void mpi_profile_add(struct mpi_profile *mpi, struct process *process, struct file_data *data,
                     struct stacks *stacks, struct names *names) {
    size_t member = mpi->members.count;
    array_push(&mpi->members, process);
    times_add(&mpi->times, &process->times);
    spread_add(&mpi->communicating, member, times_communicating(&process->times));
    spread_add(&mpi->outside, member, times_outside_mpi(&process->times));
    spread_add(&mpi->startup, member, process->times.mpi_startup_seconds);
    spread_add(&mpi->running, member,
               times_communicating(&process->times) + times_outside_mpi(&process->times));
    mpi->several_threads |= data->mpi_on_several_threads;
    if (!mpi->library)
        mpi->library = names_intern(names, data->mpi_library);

    array_each (row, &data->rows) {
        if (row->key.table != FORMAT_TABLE_MPI_CALLS)
            continue;
        struct mpi_counts counts = counts_of(row, data->timeline.tick_seconds);
        uint32_t index = stacks_import(stacks, data, row);
        struct stack_node node = stacks->nodes.items[index];
        struct mpi_call *call = call_for(mpi, file_data_call(data, row->key.words[1]), names);
        struct mpi_site *site = site_for(mpi, call, node.place);
        counts_add(&mpi->total, &counts);
        counts_add(&call->counts, &counts);
        counts_add(&site->counts, &counts);
        counts_add(&path_for(mpi, site, node.caller)->counts, &counts);
        spread_add(&call->spread, member, counts.seconds);
        spread_add(&site->spread, member, counts.seconds);
    }
    mpi_traffic_add(mpi, process, data);
}

static int compare_calls(const void *left, const void *right) {
    const struct mpi_call *a = left, *b = right;
    return ORDER(a->startup, b->startup)
               ?: ORDER(b->counts.seconds, a->counts.seconds) ?: strcmp(a->name, b->name);
}

static int compare_sites(const void *left, const void *right) {
    const struct mpi_site *a = left, *b = right;
    return ORDER(a->startup, b->startup)
               ?: ORDER(b->counts.seconds, a->counts.seconds)
                  ?: strcmp(a->call, b->call) ?: place_compare(a->place, b->place);
}

static int compare_paths(const void *left, const void *right) {
    const struct mpi_path *a = left, *b = right;
    return ORDER(b->counts.seconds, a->counts.seconds) ?: ORDER(a->caller, b->caller);
}

static void find_waiting_site(struct mpi_profile *mpi, bool at_the_end) {
    double widest = 0;
    array_each (site, &mpi->sites) {
        double width = site->spread.max - site->spread.min;
        bool fits = at_the_end ? site->startup && strstr(site->call, "inalize") : !site->startup;
        if (!fits || site->spread.max_member == mpi->outside.max_member || width <= widest)
            continue;
        widest = width;
        mpi->imbalance.call = site->call;
        mpi->imbalance.place = site->place;
    }
}

/* Time outside MPI differs for other reasons too, such as a rank that was killed early, so it takes
 * ranks that spent the difference in MPI. Those that never communicate wait in MPI_Finalize. */
static void find_imbalance(struct mpi_profile *mpi) {
    if (mpi->members.count < 2)
        return;
    struct mpi_imbalance *imbalance = &mpi->imbalance;
    imbalance->busiest = mpi->members.items[mpi->outside.max_member];
    imbalance->idlest = mpi->members.items[mpi->outside.min_member];
    const struct times *busiest = &imbalance->busiest->times;
    double in_calls = mpi->communicating.mean - times_communicating(busiest);
    double at_the_end = mpi->startup.mean - busiest->mpi_startup_seconds;
    double waited = in_calls + (at_the_end > 0 ? at_the_end : 0);
    double excess = mpi->outside.max - mpi->outside.mean;
    double lost = excess < waited ? excess : waited;
    if (lost < IMBALANCE_SECONDS)
        return;
    imbalance->fraction = lost / (mpi->outside.max + times_communicating(busiest));
    imbalance->found = imbalance->fraction >= IMBALANCE_FRACTION;
    find_waiting_site(mpi, in_calls < lost / 2);
}

void mpi_profile_finish(struct mpi_profile *mpi) {
    size_t members = mpi->members.count;
    spread_finish(&mpi->communicating, members);
    spread_finish(&mpi->outside, members);
    spread_finish(&mpi->startup, members);
    spread_finish(&mpi->running, members);
    mpi->efficiency = efficiency_of(&mpi->outside, &mpi->running);
    array_each (call, &mpi->calls)
        spread_finish(&call->spread, members);
    array_each (site, &mpi->sites) {
        spread_finish(&site->spread, members);
        array_sort(&site->paths, compare_paths);
    }
    array_sort(&mpi->calls, compare_calls);
    array_sort(&mpi->sites, compare_sites);
    mpi_traffic_finish(mpi);
    find_imbalance(mpi);
}

static int compare_call_counts(const void *left, const void *right) {
    const struct mpi_call *a = left, *b = right;
    return ORDER(a->startup, b->startup)
               ?: ORDER(b->counts.calls, a->counts.calls) ?: compare_calls(a, b);
}

static int compare_site_counts(const void *left, const void *right) {
    const struct mpi_site *a = left, *b = right;
    return ORDER(a->startup, b->startup)
               ?: ORDER(b->counts.calls, a->counts.calls) ?: compare_sites(a, b);
}

void mpi_profile_sort_by_calls(struct mpi_profile *mpi) {
    array_sort(&mpi->calls, compare_call_counts);
    array_sort(&mpi->sites, compare_site_counts);
}

void mpi_profile_free(struct mpi_profile *mpi) {
    array_each (site, &mpi->sites)
        array_free(&site->paths);
    array_free(&mpi->members);
    array_free(&mpi->calls);
    array_free(&mpi->sites);
    array_free(&mpi->peers);
    array_free(&mpi->path_slots);
    map_free(&mpi->call_index);
    map_free(&mpi->site_index);
    map_free(&mpi->path_index);
}

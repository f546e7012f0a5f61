/* Puts the verdicts into sentences. */
#include "analysis/stuck/words.h"
#include "common/order.h"

enum { FINDINGS_OF_A_KIND = 5, PATH_SHOWN = 8, RANKS_DESCRIBED = 2 };

struct finder {
    struct job *job;
    struct stuck *stuck;
    size_t counts[STUCK_FINDING_KINDS];
    struct stuck_finding *last; /* NULL if it was omitted */
};

static void add(struct finder *finder, enum stuck_finding_kind kind, const int *ranks, size_t count,
                const char *text) {
    finder->last = NULL;
    if (finder->counts[kind]++ >= FINDINGS_OF_A_KIND) {
        finder->stuck->findings_omitted++;
        return;
    }
    struct stuck_finding finding = {.kind = kind, .text = text};
    for (size_t i = 0; i < count; i++)
        array_push(&finding.ranks, ranks[i]);
    rank_list_tidy(&finding.ranks);
    __auto_type findings = &finder->stuck->findings;
    size_t at = order_first_after(findings->count, i, findings->items[i].kind <= kind);
    array_extend(findings, 1);
    memmove(findings->items + at + 1, findings->items + at,
            (findings->count - 1 - at) * sizeof finding);
    findings->items[at] = finding;
    finder->last = &findings->items[at];
}

static void add_detail(struct finder *finder, const char *text) {
    if (finder->last)
        array_push(&finder->last->details, text);
}

/* "rank 3 waits", "ranks 0-2 wait". */
static const char *subject(const struct job *job, const rank_list *ranks, const char *singular,
                           const char *plural) {
    return words(job, "%s %s", words_ranks(job, ranks), ranks->count == 1 ? singular : plural);
}

/* Says where the first few of the ranks are. */
static void describe(struct finder *finder, const rank_list *ranks) {
    for (size_t i = 0; i < ranks->count && i < RANKS_DESCRIBED; i++) {
        const struct job_rank *rank = job_rank(finder->job, ranks->items[i]);
        add_detail(finder, words(finder->job, "rank %d %s", ranks->items[i],
                                 rank ? words_whereabouts(finder->job, rank) : "has no file here"));
    }
}

static void add_cycle(struct finder *finder, const struct job_cycle *cycle) {
    const struct job *job = finder->job;
    add(finder, cycle->certain ? STUCK_DEADLOCK : STUCK_POSSIBLE_DEADLOCK, cycle->ranks.items,
        cycle->ranks.count,
        words(job, "%s: %s.%s", cycle->certain ? "Deadlock" : "Possible deadlock",
              subject(job, &cycle->ranks, "waits for itself", "wait for each other"),
              cycle->certain ? "" : " Only a thread that is outside MPI can end this."));
    size_t length = cycle->path.count;
    for (size_t i = 0; i < length && i < PATH_SHOWN; i++) {
        const struct stuck_thread *thread = &cycle->path.items[i]->shown;
        add_detail(finder, words(job, "rank %d waits for rank %d in %s", thread->rank,
                                 cycle->path.items[(i + 1) % length]->shown.rank,
                                 words_site(job, &thread->call)));
    }
    if (length > PATH_SHOWN)
        add_detail(finder, words(job, "and so on through %zu more, back to rank %d",
                                 length - PATH_SHOWN, cycle->path.items[0]->shown.rank));
    if (cycle->behind.count)
        add_detail(finder, words(job, "%s in vain too, outside the cycle",
                                 subject(job, &cycle->behind, "waits", "wait")));
    for (size_t i = 0; cycle->certain && i < cycle->ranks.count; i++)
        array_push(&finder->stuck->deadlock, cycle->ranks.items[i]);
}

static void add_near_miss(struct finder *finder, const struct job_near_miss *miss) {
    const struct job *job = finder->job;
    const struct job_operation *receive = miss->receive, *send = miss->send;
    bool tags = receive->shown.comm == send->shown.comm;
    const char *what = tags ? "tag" : "communicator";
    add(finder, tags ? STUCK_TAG_MISMATCH : STUCK_COMM_MISMATCH, (int[]){receive->rank, send->rank},
        2,
        miss->guessed
            ? words(job,
                    "Probably the wrong %s: rank %d has not received all that rank %d "
                    "sent it, and the last send differs from the receive only in its %s.",
                    what, receive->rank, send->rank, what)
            : words(job, "Wrong %s: a send and a receive differ only in their %s.", what, what));
    add_detail(finder,
               words(job, "rank %d: %s", send->rank, words_operation(job, &send->shown, NULL)));
    add_detail(finder, words(job, "rank %d: %s", receive->rank,
                             words_operation(job, &receive->shown, NULL)));
}

/* Both sides of a mismatch have a gate; `told` keeps the second quiet. */
static void add_gate(struct finder *finder, const struct job_gate *gate, struct map *told) {
    const struct job *job = finder->job;
    const struct stuck_operation *call = &gate->call->shown;
    bool finalizes = call->kind == FORMAT_MPI_FINALIZE;
    if (!gate->waiting.count || (call->kind != FORMAT_MPI_COLLECTIVE && !finalizes))
        return;
    const char *waiting = words(job, "%s in %s", subject(job, &gate->waiting, "waits", "wait"),
                                words_operation(job, call, NULL));
    bool first = false;
    if (gate->other)
        map_add(told, (uint64_t[]){call->comm, call->ordinal}, 2 * sizeof(uint64_t), &first);
    if (first) {
        bool roots = strcmp(gate->other->call, call->call) == 0;
        add(finder, STUCK_COLLECTIVE_MISMATCH, gate->different.items, gate->different.count,
            words(job, "Collectives differ: %s %s %s.", words_ranks(job, &gate->different),
                  roots ? "gave another root to" : "entered another in place of", call->call));
        add_detail(finder, waiting);
        add_detail(
            finder,
            words(job, "rank %d entered %s%s", gate->other_rank, words_site(job, gate->other),
                  gate->other->peer >= 0 ? words(job, " (root %d)", gate->other->peer) : ""));
    }
    /* That others wait for the finalizing ranks is the news then. */
    if (!gate->missing.count || (finalizes && finder->counts[STUCK_FINISHED_PEER]))
        return;
    add(finder, STUCK_COLLECTIVE_MISSING, gate->missing.items, gate->missing.count,
        words(job, "A collective is incomplete: %s not entered %s.",
              subject(job, &gate->missing, "has", "have"), call->call));
    add_detail(finder, waiting);
    describe(finder, &gate->missing);
}

static bool is_finalizing(const struct job_rank *rank) {
    return rank->snapshot->process.phase == FORMAT_MPI_CLOSING;
}

/* A receive from any source needs none of its possible senders in particular. */
static bool needs_each(const struct job_thread *thread) {
    array_each (need, &thread->needs)
        if ((*need)->shown.peer == FORMAT_MPI_ANY && !(*need)->hopeless)
            return false;
    return thread->needs_all || thread->needs.count == 1 ||
           (thread->needs.count && thread->needs.items[0]->hopeless);
}

/* Who waits for the ranks of one sort. */
struct waits {
    rank_list waiting, awaited;
};

struct waits_by_sort {
    struct waits dead, finished, slow, absent;
    rank_list undecided;
    size_t blocked;
};

static void sort_waits(const struct job *job, const struct job_thread *thread,
                       struct waits_by_sort *sorts) {
    int own = thread->shown.rank;
    bool explained = false;
    if (thread->shown.rank_state == STUCK_DIED || thread->shown.activity == STUCK_WORKING)
        return;
    array_each (number, &thread->shown.waits_for) {
        const struct job_rank *peer = job_rank(job, *number);
        struct waits *waits = NULL;
        bool waits_too = false;
        for (size_t i = 0; peer && i < peer->threads.count; i++)
            waits_too |= peer->threads.items[i].blocked;
        if (!peer || peer->fate == STUCK_UNKNOWN)
            waits = thread->blocked ? &sorts->absent : NULL;
        else if (peer->fate == STUCK_DIED)
            waits = needs_each(thread) ? &sorts->dead : NULL;
        else if (peer->fate == STUCK_FINISHED && job_left_mpi_open(peer))
            waits = needs_each(thread) ? &sorts->finished : NULL;
        else if (peer->fate == STUCK_FINISHED || is_finalizing(peer))
            waits = thread->blocked && needs_each(thread) ? &sorts->finished : NULL;
        else if (thread->blocked && !waits_too)
            waits = &sorts->slow;
        explained |= waits || waits_too;
        if (waits &&
            (!waits->waiting.count || waits->waiting.items[waits->waiting.count - 1] != own))
            array_push(&waits->waiting, own);
        if (waits)
            array_push(&waits->awaited, *number);
    }
    sorts->blocked += thread->blocked;
    if (thread->blocked && !explained)
        array_push(&sorts->undecided, own);
}

static void add_waits(struct finder *finder, enum stuck_finding_kind kind, const char *lead,
                      struct waits *waits, bool wanted) {
    const struct job *job = finder->job;
    rank_list_tidy(&waits->awaited);
    if (wanted && waits->waiting.count) {
        add(finder, kind, waits->awaited.items, waits->awaited.count,
            words(job, "%s: %s for %s.", lead, subject(job, &waits->waiting, "waits", "wait"),
                  words_ranks(job, &waits->awaited)));
        describe(finder, &waits->awaited);
    }
    array_free(&waits->waiting);
    array_free(&waits->awaited);
}

/* True if any thread has waited for long. */
static bool add_all_waits(struct finder *finder) {
    const struct job *job = finder->job;
    struct waits_by_sort sorts = {0};
    array_each (rank, &job->ranks)
        array_each (thread, &rank->threads)
            sort_waits(job, thread, &sorts);
    add_waits(finder, STUCK_DEAD_PEER, "A rank has died", &sorts.dead, true);
    add_waits(finder, STUCK_FINISHED_PEER, "A rank is done with MPI", &sorts.finished, true);
    add_waits(finder, STUCK_SLOW, "A rank is slow, or stuck in its own code", &sorts.slow,
              !job->cycles.count);
    add_waits(finder, STUCK_UNDECIDED, "A rank's state is not known", &sorts.absent, true);
    rank_list_tidy(&sorts.undecided);
    if (sorts.undecided.count) {
        add(finder, STUCK_UNDECIDED, sorts.undecided.items, sorts.undecided.count,
            words(job,
                  "The files do not show what %s for: perhaps a long transfer, a lock, a stopped "
                  "process or a rank without a file.",
                  subject(job, &sorts.undecided, "waits", "wait")));
        describe(finder, &sorts.undecided);
    }
    array_free(&sorts.undecided);
    return sorts.blocked;
}

static void add_all_clear(struct finder *finder) {
    const struct job *job = finder->job;
    rank_list dead = {0};
    size_t known = 0, finished = 0;
    array_each (rank, &job->ranks) {
        known += rank->fate != STUCK_UNKNOWN;
        finished += rank->fate == STUCK_FINISHED;
        if (rank->fate == STUCK_DIED)
            array_push(&dead, rank->rank);
    }
    if (!known)
        add(finder, STUCK_UNDECIDED, NULL, 0,
            "These files hold no MPI state. Run the job under ssrun -mpi or -mpi_trace.");
    else if (finished == known)
        add(finder, STUCK_NO_HANG, NULL, 0, "No hang: every rank has finished.");
    else
        add(finder, STUCK_NO_HANG, dead.items, dead.count,
            words(job, "No hang: no rank is known to have waited in MPI for %g s.",
                  JOB_SETTLED_SECONDS));
    describe(finder, &dead);
    array_free(&dead);
}

void job_find(struct job *job, struct stuck *stuck) {
    struct finder finder = {.job = job, .stuck = stuck};
    struct map told = {0};
    array_each (cycle, &job->cycles)
        add_cycle(&finder, cycle);
    rank_list_tidy(&stuck->deadlock);
    array_each (miss, &job->near_misses)
        add_near_miss(&finder, miss);
    bool blocked = add_all_waits(&finder);
    array_each (gate, &job->gates)
        add_gate(&finder, gate, &told);
    map_free(&told);
    if (!stuck->findings.count && blocked)
        add(&finder, STUCK_UNDECIDED, NULL, 0,
            "No cause is certain: some of what the ranks wait for may still come.");
    if (!stuck->findings.count)
        add_all_clear(&finder);
}

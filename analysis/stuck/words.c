#include "analysis/stuck/words.h"

#include "common/text.h"

#include <inttypes.h>

enum { CALLERS_SHOWN = 4 };

const char *words(const struct job *job, const char *format, ...) {
    char *text = TEXT_OF_ARGUMENTS(format);
    const char *kept = names_intern(&job->profile->names, text);
    free(text);
    return kept;
}

const char *words_ranks(const struct job *job, const rank_list *ranks) {
    subject_array subjects = {0};
    array_each (rank, ranks)
        array_push(&subjects, {*rank, ""});
    char *text = subjects_text(&subjects);
    const char *kept = words(job, "%s", text);
    free(text);
    array_free(&subjects);
    return kept;
}

static bool has_line(const struct place *place) {
    return place->file && place->line;
}

static const char *place_of(const struct job *job, const struct place *place) {
    return has_line(place) ? words(job, "%s:%u", names_base(place->file), place->line)
                           : place->function->name;
}

const char *words_site(const struct job *job, const struct stuck_operation *operation) {
    return words(job, "%s %s %s", operation->call, has_line(operation->place) ? "at" : "in",
                 place_of(job, operation->place));
}

const char *words_callers(const struct job *job, const struct stuck_operation *operation) {
    const struct stack_node *nodes = job->profile->stacks.nodes.items;
    const struct stack_node *node = &nodes[operation->node];
    const char *text = NULL;
    for (int i = 0; i < CALLERS_SHOWN && node->caller; i++) {
        if (strcmp(node->place->function->name, "main") == 0)
            break;
        node = &nodes[node->caller];
        text = words(job, "%s%s from %s", text ?: "called", text ? "," : "",
                     place_of(job, node->place));
    }
    return text;
}

const char *words_comm(const struct job *job, const struct job_comm *comm) {
    static const char *const objects[] = {"communicator", "window", "file", "request"};
    const struct format_mpi_comm *state = comm->state;
    if (state->name[0])
        return words(job, "%.*s", FORMAT_MPI_NAME_SIZE, state->name);
    return words(job, "the %s of %s", objects[state->object % 4], words_site(job, &comm->origin));
}

static const char *peer_of(const struct job *job, int peer) {
    return peer >= 0                 ? words(job, "rank %d", peer)
           : peer == FORMAT_MPI_ANY  ? "any rank"
           : peer == FORMAT_MPI_NULL ? "MPI_PROC_NULL"
                                     : "an unknown rank";
}

const char *words_operation(const struct job *job, const struct stuck_operation *operation,
                            const char *peer) {
    const char *site = words_site(job, operation), *comm = operation->comm_name;
    if (!comm || operation->kind == FORMAT_MPI_EXCHANGE)
        return site;
    if (operation->kind == FORMAT_MPI_COLLECTIVE && !operation->comm)
        return site;
    if (operation->kind == FORMAT_MPI_COLLECTIVE)
        return words(job, "%s (%scollective %" PRIu64 " on %s)", site,
                     operation->peer >= 0 ? words(job, "root %d, ", operation->peer) : "",
                     operation->ordinal + 1, comm);
    return words(
        job, "%s (%s %s, %s, on %s)", site, operation->kind == FORMAT_MPI_SEND ? "to" : "from",
        peer ? peer : peer_of(job, operation->peer),
        operation->tag == FORMAT_MPI_ANY ? "any tag" : words(job, "tag %d", operation->tag), comm);
}

const char *words_activity(const struct job *job, const struct stuck_thread *thread,
                           const char *peer) {
    static const char *const forms[] = {[STUCK_OUTSIDE] = "outside MPI, after",
                                        [STUCK_INSIDE] = "in",
                                        [STUCK_POLLING] = "polling with",
                                        [STUCK_WORKING] = "computing between calls of"};
    if (!thread->call.call)
        return "outside MPI";
    return words(job, "%s %s", forms[thread->activity], words_operation(job, &thread->call, peer));
}

const char *words_fate(const struct job *job, const struct job_rank *rank) {
    const struct process *process = rank->process;
    int detail = (int)process->ending_detail;
    if (rank->fate == STUCK_UNKNOWN)
        return "has no MPI state in its file";
    if (rank->fate == STUCK_FINISHED && !process_started_mpi(process))
        return words(job, "exited with status %d without starting MPI", detail);
    if (rank->fate == STUCK_FINISHED && job_left_mpi_open(rank))
        return words(job, "exited with status %d without finalizing MPI", detail);
    if (rank->fate == STUCK_FINISHED)
        return "has finished";
    if (rank->fate != STUCK_DIED)
        return "";
    if (rank->aborted)
        return "aborted the job";
    if (process->ending == ENDING_SIGNAL)
        return words(job, "died of signal %d (%s)", detail, strsignal(detail));
    if (process->ending == ENDING_EXIT)
        return words(job, "died with status %d", detail);
    return rank->presumed ? "died without notice (as by SIGKILL), or slept until it was killed,"
                          : "died without notice (as by SIGKILL)";
}

const char *words_whereabouts(const struct job *job, const struct job_rank *rank) {
    const char *fate = words_fate(job, rank);
    if (!rank->threads.count)
        return *fate ? fate : "has made no MPI call";
    const struct job_thread *latest = rank->threads.items;
    array_each (thread, &rank->threads)
        if (thread->shown.seconds < latest->shown.seconds)
            latest = thread;
    const char *activity = words_activity(job, &latest->shown, NULL);
    if (rank->fate == STUCK_DIED)
        return words(job, "%s %s", fate, activity);
    return *fate ? fate : words(job, "%s %s", rank->fate == STUCK_KILLED ? "was" : "is", activity);
}

/* The leader's part of the predictions: it works out when each step would start and end in each
 * lane. A call ends as long after its last partner came as it did in the measured run, or at once
 * on an ideal network. */
#ifndef ANALYSIS_TRACE_PREDICT_SCHEDULE_H
#define ANALYSIS_TRACE_PREDICT_SCHEDULE_H

#include "analysis/trace/predict/plan.h"

/* The world and the plan must outlive the result. */
struct schedule *schedule_new(const struct world *world, const struct plan *plan);
const struct plan *schedule_plan(const struct schedule *schedule);

/* Takes the records that one worker sent, and may change the buffers' contents. */
void schedule_add(struct schedule *schedule, struct step_buffers records);

/* To be called at the end of each round. It gets as far as the links are known. All calls that
 * start before `floor` have been read. */
void schedule_advance(struct schedule *schedule, int64_t floor);

/* Returns by how much a lane shortens a member's selected time. */
int64_t schedule_saved(const struct schedule *schedule, uint32_t member, size_t lane);

/* Returns the longest time that any track spent in calls whose partners are unknown. */
int64_t schedule_unknown(const struct schedule *schedule);

/* `schedule` may be NULL. */
void schedule_free(struct schedule *schedule);

#endif

/* A worker's part of the predictions: it turns a member's calls into steps for the leader. */
#ifndef ANALYSIS_TRACE_PREDICT_STEPS_H
#define ANALYSIS_TRACE_PREDICT_STEPS_H

#include "analysis/trace/predict/plan.h"
#include "analysis/trace/read/dated_call.h"

/* The world, the plan and the buffers must outlive the result. */
struct steps *steps_new(const struct world *world, const struct plan *plan, uint32_t member,
                        struct step_buffers out);

/* Takes the member's next call. Returns the number of its step, or 0 for a run of polls. */
uint32_t steps_add(struct steps *steps, const struct call_reader *reader,
                   const struct dated_call *call);

/* To be called once, after the last call. */
void steps_end(struct steps *steps);

/* Returns the plan's functions that have a sample in the member's selected work. */
uint32_t steps_functions_at_work(const struct steps *steps);

/* `steps` may be NULL. */
void steps_free(struct steps *steps);

#endif

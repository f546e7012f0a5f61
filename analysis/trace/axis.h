/* The passes that settle a job's clocks, the last of which also finds its waits. */
#ifndef ANALYSIS_TRACE_AXIS_H
#define ANALYSIS_TRACE_AXIS_H

#include "analysis/trace/state.h"

/* Leaves the waits' edges in the state's path, and fills the trace's clocks. The caller frees the
 * findings. */
struct findings axis_settle(struct trace *trace);

#endif

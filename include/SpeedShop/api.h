/* The SpeedShop API: link with -lss. With no experiment running, the calls do nothing.
 * All of them are safe from any thread and from a signal handler. */
#ifndef SPEEDSHOP_API_H
#define SPEEDSHOP_API_H

#ifdef __cplusplus
extern "C" {
#endif

/* Records the next caliper point and returns its number, or -1 with no experiment. `flags` is
 * ignored. `label` is copied and may be NULL; it names the point and the interval that it opens. */
int ssrt_caliper_point(int flags, const char *label);

/* All data gathered so far, on every thread, counts as zero. Caliper points stay. */
void ssrt_buffer_clear(void);

/* Ends collection for this process and removes its file. */
void ssrt_experiment_stop(void);

/* Starts an experiment that _SPEEDSHOP_INIT_DEFERRED put off. */
void ssrt_experiment_init(void);

/* Ends collection for this process and keeps its file. */
void ssrt_experiment_shutdown(void);

/* Pause and resume collection on every thread. They do not nest. */
void ssrt_experiment_suspend(void);
void ssrt_experiment_restart(void);

/* The version of this interface, from 1. */
#define SSRT_OP_VERSION 1

/* The samples or calls recorded since the last clear. `context` is the name of an experiment of
 * this run, such as "usertime". */
#define SSRT_OP_EVENT_COUNT 2

/* 1 while data is being collected, or else 0. */
#define SSRT_OP_IS_RECORDING 3

/* The number of the latest caliper point, or -1 with no experiment. */
#define SSRT_OP_LAST_CALIPER 4

/* Stores the path of the experiment file, which the library owns, in the `const char *` that
 * `context` points to, and returns 0. Gives -1 and ENOENT if there is no file. */
#define SSRT_OP_FILE_NAME 5

/* Asks the runtime or a capture module. An op that none knows gives -1 and sets errno to EINVAL. */
long ssrt_interface_routine(int op, void *context);

#ifdef __cplusplus
}
#endif

#endif

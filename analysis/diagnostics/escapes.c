#include "analysis/diagnostics/escapes.h"

/* An unmeasured program is worth a warning if its CPU time may exceed NOTABLE_SHARE of the measured
 * CPU time, or if less than LITTLE_SECONDS was measured at all. */
#define NOTABLE_SHARE 0.05
#define LITTLE_SECONDS 0.1

static const char *const explanations[FORMAT_ESCAPE_CAUSES] = {
    [FORMAT_ESCAPE_PRELOAD] = "with an LD_PRELOAD that lacks the runtime; set LD_PRELOAD before "
                              "ssrun (LD_PRELOAD=x ssrun ./app), or add to it "
                              "(LD_PRELOAD=$LD_PRELOAD:x)",
    [FORMAT_ESCAPE_ENVIRONMENT] = "with a new environment, as env -i does; put ssrun after that "
                                  "step (env -i ssrun ./app), or pass on LD_PRELOAD and the "
                                  "_SPEEDSHOP_ variables",
    [FORMAT_ESCAPE_STATIC] = "as a statically linked program, which cannot load the runtime; link "
                             "it without -static",
    [FORMAT_ESCAPE_FOREIGN] = "as a program for another architecture or word size than ssrt's; "
                              "rebuild it for this machine",
    [FORMAT_ESCAPE_PRIVILEGED] = "as a setuid or setgid program, which ignores LD_PRELOAD; run a "
                                 "plain copy of it (cp makes one)",
    [FORMAT_ESCAPE_SYSTEM] = "with system(), as Python's os.system does; set "
                             "_SPEEDSHOP_TRACE_SYSTEM=1 to measure such commands",
};

/* The recorded CPU time is the total of all the parent's children, so this subtracts the children
 * that were measured. A program that is linked with -lss is measured even without LD_PRELOAD, and
 * then has a file of its own. */
static bool matters(const struct profile *profile, const struct escape *escape) {
    const struct file_escape *recorded = &escape->recorded;
    const struct process *parent = escape->parent;
    if (recorded->replaced && parent->ending != ENDING_EXEC)
        return false; /* the exec failed */
    double measured = 0, unmeasured = recorded->cpu_seconds;
    array_each (item, &profile->processes) {
        const struct process *process = *item;
        if (parent->status.rank >= 0 && process->status.rank != parent->status.rank)
            continue;
        if (recorded->cause == FORMAT_ESCAPE_PRELOAD && process->started_ns > parent->started_ns &&
            strcmp(process->executed, names_base(recorded->program)) == 0 &&
            (process->pid == parent->pid || !recorded->replaced))
            return false;
        double seconds = ((double)process->usage.user_us + (double)process->usage.system_us) / 1e6;
        measured += seconds;
        if (recorded->cause != FORMAT_ESCAPE_SYSTEM && process->started_ns > parent->started_ns)
            unmeasured -= seconds;
    }
    return recorded->replaced || unmeasured > NOTABLE_SHARE * measured ||
           (measured < LITTLE_SECONDS && !read_options_select(&profile->options.read));
}

bool escape_warn(struct profile *profile, const struct escape *escape) {
    const struct file_escape *recorded = &escape->recorded;
    if (!matters(profile, escape))
        return false;
    warnings_add(&profile->warnings, "\"%s\" was not measured, because %s started it %s",
                 recorded->program, escape->parent->program,
                 recorded->cause < FORMAT_ESCAPE_CAUSES ? explanations[recorded->cause]
                                                        : "without the runtime");
    return true;
}

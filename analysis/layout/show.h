/* How figures, names and headings are written in text.
 *
 * Functions that print escape their text. Functions that return a text do not escape it; see
 * scratch.h for its lifetime. */
#ifndef ANALYSIS_LAYOUT_SHOW_H
#define ANALYSIS_LAYOUT_SHOW_H

#include "analysis/model/metric.h"
#include "analysis/model/stacks.h"
#include "analysis/model/table.h"
#include "common/grid.h"
#include "common/scratch.h"

#include <inttypes.h>

#define SHOW_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

void show_rule(FILE *out);

/* A title between two lines of dashes. */
void show_title(FILE *out, const char *format, ...) SHOW_FORMAT(2);

/* The line that opens an experiment's summary, and one of SpeedShop's "value: Label" rows. */
void show_summary(FILE *out, const char *what, const char *experiment);
void show_row(FILE *out, const char *label, const char *format, ...) SHOW_FORMAT(3);

/* A paragraph, wrapped. */
void show_prose(FILE *out, const char *format, ...) SHOW_FORMAT(2);

/* Says how many rows of a list are shown, unless all are. */
void show_omitted(FILE *out, size_t shown, size_t all);

/* Whether a value prints as zero with that many decimals, and so does its percentage of `total`. */
bool show_is_zero(double value, int digits, double total);

/* The line that stands for a list's rows of zeros, if there are any. `seconds` is their sum. */
void show_zeros(FILE *out, size_t count, double seconds);

/* A whole percentage, such as "59%". It is "100%" only if the part is the whole. */
const char *show_part(double part, double whole);

/* Prints one warning, or the first `most`, after a prefix. Each takes one line, so that grep finds
 * it. */
void show_warning(FILE *out, const struct warnings *warnings, const char *prefix, size_t index);
void show_warnings(FILE *out, const struct warnings *warnings, const char *prefix, size_t most);

double show_percent(double part, double whole);
const char *show_plural(uint64_t count);
const char *show_bytes(uint64_t bytes);
const char *show_duration(double seconds);

/* Leaves out the middle of a name or a site that would not fit in a line of a sentence. */
const char *show_briefly(const char *text);

/* "rank 3", and for a column of ranks, "3". Another process is named by its file. */
const char *show_process(const struct process *process);
const char *show_rank(const struct process *process);

/* SpeedShop's "function (dso: file, line)", with the function's own line or with the place's. */
const char *show_function(const struct function *function);
const char *show_line(const struct place *place);

/* "function (file:line)", or without debug information, "function (dso)". An unnamed function is
 * written as by show_name(). */
const char *show_site(const struct place *place);

/* The same for a frame in a list of callers, where an unnamed function needs no callers of its own.
 */
const char *show_frame(const struct place *place);

/* The function's name. If it is unnamed, its nearest named callers follow, as in
 * "app+0x1a40 (from solve)". */
const char *show_name(const struct function *function);

/* "from solve", "from solve or setup" or "from solve or 3 others". NULL if no caller is known. */
const char *show_callers(const struct function *function);

/* "file.c:12", or "file.c:10-14" for a call between those lines. The file must be known. */
const char *show_position(const struct place *place);

/* "MPI_Wait at halo.c:88", or without debug information, "MPI_Wait in exchange". */
const char *show_call(const struct call_site *site);

/* The same in a text that has just named another site: "MPI_Wait there" if both are known only by
 * the same function, and NULL if the two would read the same. */
const char *show_call_beside(const struct call_site *site, const struct call_site *named);

/* A caliper point's label, or else "point 3 (dlclose)". */
const char *show_point(const struct point *point);

/* A phase's label, or else "(from point 3, dlclose)". */
struct phase;
const char *show_phase(const struct phase *phase);

/* An amount in a metric's unit, as a bare number. */
const char *show_amount(const struct metric *metric, double value);
bool show_amount_is_zero(const struct metric *metric, double value);

/* A sentence that says how far the shares of a sampled metric may be off. */
const char *show_sampling_errors(const struct metric *metric);

/* Two cells: an amount, and its percentage of the metric's total. */
void show_share(struct grid *grid, const struct metric *metric, double value);

/* Five cells: the minimum and its rank, the mean, and the maximum and its rank. */
#define SHOW_SPREAD_COLUMNS "min|<(rank)|mean|max|<(rank)"
void show_spread(struct grid *grid, const struct spread *spread);

/* A row that has only its last cell, as a remark on the row above. */
void show_below(struct grid *grid, const char *format, ...) SHOW_FORMAT(2);

#endif

/* What sscompare's command line asks for. */
#ifndef TOOLS_SSCOMPARE_PLAN_H
#define TOOLS_SSCOMPARE_PLAN_H

#include "analysis/layout/filter.h"
#include "analysis/model/profile.h"
#include "common/options.h"

enum { PLAN_JSON_SCHEMA = 1 };
enum { SIDE_A, SIDE_B, SIDES };

enum row_kind { BY_DEFAULT, BY_FUNCTION, BY_LINE, BY_SITE };

/* What the user typed for one side; NULL if nothing. */
struct side_words {
    const char *calipers, *phase, *ranks;
};

/* Its texts point into argv. A scaling study has only side A. */
struct plan {
    int answer; /* OPTIONS_HELP, OPTIONS_VERSION, or 0 */
    word_array operands[SIDES];
    struct side_words sides[SIDES];
    struct profile_options options[SIDES];
    word_array programs;  /* to take names from, for whichever side they match */
    struct filter filter; /* only its metrics */
    enum row_kind by;
    size_t rows; /* 0 unless -quit was given */
    bool inclusive, json, unfolded;
    bool repeats; /* every run of an operand counts, and not only the newest */
    bool parted;  /* -vs was given */
    bool gated;   /* -fail-above was given */
    double limit; /* its fraction */
    bool scaling, weak;
    ARRAY(uint64_t) threads; /* by operand; empty unless -threads was given */
    const char *html;
};

extern const struct options_command plan_command;
extern const char *const plan_row_kinds[];

/* Free the plan whether this fails or not. */
bool plan_parse(struct plan *plan, char *const *argv, struct error *error);
void plan_free(struct plan *plan);

/* Whether anything was given apart for A and for B. */
bool plan_has_two_sides(const struct plan *plan);

/* Whether both sides have the same operands. */
bool plan_has_same_runs(const struct plan *plan);

static inline const char *plan_side_name(int side) {
    return side == SIDE_A ? "A" : "B";
}

#endif

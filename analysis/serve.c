/* What a member of the crew does for each task. */
#include "analysis/tally_pack.h"
#include "analysis/trace/replay.h"

void team_serve(struct team *team) {
    for (;;) {
        team->exchange(team);
        enum team_task task;
        parcel_value(parcel_open(&team->in[0].boxes[0]), task);
        struct parcel order = {0};
        team_spread(team, &order);
        if (task == TEAM_TALLY || task == TEAM_SURVEY)
            team_help(team, task == TEAM_TALLY ? tally_work : survey_work);
        else if (task == TEAM_REPLAY)
            replay_help(team, parcel_open(&order));
        else if (task == TEAM_PATH)
            path_help(team, parcel_open(&order));
        parcel_free(&order);
        if (task == TEAM_DISMISS)
            return;
    }
}

/* What a member of the crew does for each task. */
#include "analysis/model/file_pack.h"
#include "analysis/trace/replay.h"

void team_serve(struct team *team) {
    for (;;) {
        team->exchange(team);
        enum team_task task;
        buffer_value(buffer_open(&team->in[0].boxes[0]), task);
        struct buffer order = {0};
        team_spread(team, &order);
        if (task == TEAM_READ || task == TEAM_SURVEY)
            team_help(team, task == TEAM_READ ? file_data_work : survey_work);
        else if (task == TEAM_REPLAY)
            replay_help(team, buffer_open(&order));
        else if (task == TEAM_PATH)
            path_help(team, buffer_open(&order));
        buffer_free(&order);
        if (task == TEAM_DISMISS)
            return;
    }
}

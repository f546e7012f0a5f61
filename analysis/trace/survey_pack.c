/* What a survey owns: sending it and freeing it. */
#include "analysis/model/file_pack.h"
#include "analysis/trace/survey.h"

// clang-format off
#define SURVEY_PARTS(TEXT, LIST, MAP)                                                              \
    TEXT(file) TEXT(problem) TEXT(clock_id) LIST(selected) LIST(resumed) LIST(late_ends)           \
    LIST(pieces) LIST(lanes) LIST(tracks) LIST(site_tracks) LIST(collective_kinds) LIST(startup)   \
    LIST(samples) LIST(comms) MAP(sites) MAP(groups)
// clang-format on

void survey_pack(struct buffer *buffer, struct survey *survey) {
    buffer_value(buffer, *survey);
#define PACK_TEXT(name) buffer_text(buffer, &survey->name);
#define PACK_LIST(name) buffer_array(buffer, &survey->name);
#define PACK_MAP(name) buffer_map(buffer, &survey->name);
    SURVEY_PARTS(PACK_TEXT, PACK_LIST, PACK_MAP)
}

void survey_free(struct survey *survey) {
#define FREE_TEXT(name) free(survey->name);
#define FREE_LIST(name) array_free(&survey->name);
#define FREE_MAP(name) map_free(&survey->name);
    SURVEY_PARTS(FREE_TEXT, FREE_LIST, FREE_MAP)
}

void survey_work(struct buffer *job, struct buffer *result) {
    struct file_job order;
    struct survey survey;
    file_data_pack_job(job, &order);
    survey_read(&survey, order.file, &order.options);
    survey_pack(result, &survey);
    survey_free(&survey);
    file_data_free_job(&order);
}

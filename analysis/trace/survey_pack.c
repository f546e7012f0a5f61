/* Surveying as a parallel task. */
#include "analysis/model/file_pack.h"
#include "analysis/trace/survey.h"

void survey_pack(struct buffer *buffer, void *value) {
    struct survey *survey = value;
    buffer_value(buffer, *survey);
    buffer_text(buffer, &survey->file);
    buffer_text(buffer, &survey->problem);
    buffer_text(buffer, &survey->clock_id);
    buffer_array(buffer, &survey->selected);
    buffer_array(buffer, &survey->resumed);
    buffer_array(buffer, &survey->late_ends);
    buffer_array(buffer, &survey->pieces);
    buffer_array(buffer, &survey->lanes);
    buffer_array(buffer, &survey->tracks);
    buffer_array(buffer, &survey->site_tracks);
    buffer_array(buffer, &survey->collective_kinds);
    buffer_array(buffer, &survey->startup);
    buffer_array(buffer, &survey->samples);
    buffer_array(buffer, &survey->comms);
    buffer_map(buffer, &survey->sites);
    buffer_map(buffer, &survey->groups);
}

static void *read_survey(const char *file, const void *options) {
    struct survey *survey = memory_zeroed(1, sizeof *survey);
    survey_read(survey, file, options);
    return survey;
}

static void free_survey(void *survey) {
    buffer_free_owned(survey_pack, survey);
    free(survey);
}

const struct task survey_task = {
    .name = "survey",
    .input_size = sizeof(struct read_options),
    .pack_input = read_options_pack,
    .result_size = sizeof(struct survey),
    .pack_result = survey_pack,
    .free_result = free_survey,
    .read_file = read_survey,
};

/* Mutated files and caliper ranges, all the way to a profile. */
#include "analysis/load.h"
#include "common/scratch.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/format/specimen.h"

static void choose_range(struct range *range) {
    static const char *const pieces[] = {
        "", "", "0", "1", "2", ":", ":", "a", "\\", "\n", "99999999999999999999"};
    enum { PIECES = sizeof pieces / sizeof *pieces };
    char *text = memory_printf("%s%s%s", pieces[fuzz_below(PIECES)], pieces[fuzz_below(PIECES)],
                               pieces[fuzz_below(PIECES)]);
    struct error error;
    if (!range_parse(range, text, &error))
        *range = (struct range){0};
    free(text);
}

void fuzz_round(void) {
    struct specimen file;
    specimen_build(&file);
    file.header.status[0].ending = (uint32_t)fuzz_below(FORMAT_ENDING_SHUTDOWN + 1);
    fuzz_mutate(&file, sizeof file);
    specimen_seal(&file);

    struct profile_options options = {.points = true};
    options.phases = fuzz_below(2);
    options.read.by_thread = fuzz_below(2);
    options.segments = !fuzz_below(4);
    if (fuzz_below(2))
        choose_range(&options.read.range);
    const char *path = specimen_path(&file, sizeof file);
    struct profile profile = {0};
    struct error error;
    bool loaded = profile_load(&profile, &path, 1, &options, &error);
    if (loaded ? profile.processes.count != 1 : !error.text[0])
        abort();
    profile_free(&profile);
    scratch_free();
    range_free(&options.read.range);
}

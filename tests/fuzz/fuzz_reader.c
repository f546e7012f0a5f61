/* Mutated files through the reader and ssdump's printer, mostly with their checksums repaired. */
#include "ssdump/print.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/format/specimen.h"

static void on_record(void *style, const struct format_record *record) {
    if (record->type == FORMAT_RECORD_FRAME &&
        record->fields.frame.caller >= record->fields.frame.id)
        abort();
    print_record(style, 0, record);
}

static void on_counts(void *style, const struct format_counts *counts) {
    print_row(style, counts);
}

static void on_state(void *style, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    print_state(style, chunk, payload, size);
}

__attribute__((constructor)) static void discard_output(void) {
    if (!freopen("/dev/null", "w", stdout))
        abort();
}

void fuzz_round(void) {
    struct specimen file;
    specimen_build(&file);
    fuzz_mutate(&file, sizeof file);
    if (fuzz_below(8))
        specimen_seal(&file);
    struct error error;
    size_t size = fuzz_below(8) ? sizeof file : fuzz_below(sizeof file);
    struct format_reader *reader = format_open(specimen_path(&file, size), NULL, &error);
    if (!reader)
        return;
    struct print_style style = {fuzz_below(2) ? PRINT_BRIEF : PRINT_EXPANDED, !fuzz_below(8),
                                false};
    print_summary(&style, format_summary(reader));
    format_read(reader, &(struct format_visitor){&style, .record = on_record, .counts = on_counts,
                                                 .state = on_state});
    format_close(reader);
}

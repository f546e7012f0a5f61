/* usage: decode_files FOLDER
 * Reads, checks and decodes each trace in a folder once, and does nothing with its events. No
 * analysis can be faster than that. Prints the number of calls, and a sum of their fields. */
#include "common/memory.h"
#include "format/reader.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct sums {
    uint64_t calls, fields;
};

static size_t decode(void *context, const struct format_trace_part *part) {
    struct sums sums = *(struct sums *)context;
    struct format_trace_decoder decoder;
    struct format_trace_event event;
    format_trace_decoder_reset(&decoder);
    const uint8_t *at = part->bytes, *end = at + part->size;
    while (at < end && format_trace_next(&decoder, &at, end, &event)) {
        sums.calls += event.last;
        sums.fields += event.start + event.end + event.request + event.item->tag;
    }
    *(struct sums *)context = sums;
    return part->size;
}

int main(int argc, char **argv) {
    glob_t files;
    if (argc != 2 || glob(memory_printf("%s/*", argv[1]), 0, NULL, &files) != 0) {
        fputs("usage: decode_files FOLDER\n", stderr);
        return 2;
    }
    struct sums sums = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct error error;
        struct format_reader *reader = format_open(files.gl_pathv[i], NULL, &error);
        if (!reader) {
            fprintf(stderr, "decode_files: %s %s\n", files.gl_pathv[i], error.text);
            return 1;
        }
        format_read(reader, &(struct format_visitor){&sums, .trace = decode});
        format_close(reader);
    }
    printf("%" PRIu64 " %" PRIu64 "\n", sums.calls, sums.fields);
    return 0;
}

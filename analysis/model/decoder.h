/* What an experiment's decoder works with while it reads one file. */
#ifndef ANALYSIS_MODEL_DECODER_H
#define ANALYSIS_MODEL_DECODER_H

#include "analysis/model/spans.h"

struct decoder {
    struct file_data *data;
    const struct read_options *options;
    struct decoded *decoded; /* this experiment's part of `data` */
    void *state;             /* the descriptor's own */

    span_array *spans; /* the file's; state() may add to them */

    /* Set for each call of decode(). */
    struct row_keys keys; /* the row's thread and segment, and its first key as a stack */
    struct times *times;  /* of the row's interval; the decoder adds ticks, or sampling periods */
};

/* Merges a `struct row`, given by its initializers, into a source. Returns the source's own row. */
#define DECODER_ADD(decoder, source, row, ...)                                                     \
    ((struct row *)table_add(&(decoder)->decoded->sources[source], &(struct row){__VA_ARGS__}))

/* The value of a CELL_STACK for a frame id of one of the file's streams. */
static inline uint64_t decoder_stack(uint32_t stream, uint64_t id) {
    return (uint64_t)stream << 32 | (id < UINT32_MAX ? id : UINT32_MAX);
}

/* Whether the interval with that caliper number is selected. If so, sets its segment. */
bool decoder_selects(const struct decoder *decoder, uint64_t number, uint64_t *segment);

/* A terminated copy of a text, for a CELL_TEXT. */
static inline const char *decoder_text(const struct decoder *decoder, struct format_text text) {
    return names_intern_sized(&decoder->data->names, text.data, text.size);
}

#endif

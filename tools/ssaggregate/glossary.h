/* Names the addresses of a run, each once, as the logs of an aggregate. */
#ifndef TOOLS_SSAGGREGATE_GLOSSARY_H
#define TOOLS_SSAGGREGATE_GLOSSARY_H

#include "analysis/model/file_data.h"
#include "analysis/symbols/symbols.h"

/* Start with `symbols` set, which is borrowed, and the rest zeroed. */
struct glossary {
    struct symbols *symbols;
    ARRAY(uint8_t) chunks; /* whole after glossary_finish() */
    ARRAY(uint8_t) records;
    struct map names, objects, places, addresses;
};

/* Adds the address of every frame. */
void glossary_add(struct glossary *glossary, const struct file_data *data);
void glossary_finish(struct glossary *glossary);
void glossary_free(struct glossary *glossary);

static inline uint64_t glossary_align(uint64_t size) {
    return (size + FORMAT_ALIGN - 1) / FORMAT_ALIGN * FORMAT_ALIGN;
}

#endif

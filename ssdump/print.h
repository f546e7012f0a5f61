/* Prints the parts of an experiment file on stdout. It knows records and tables only through their
 * descriptions in format/, so a new type needs no code here. */
#ifndef SSDUMP_PRINT_H
#define SSDUMP_PRINT_H

#include "format/reader.h"

struct print_style {
    enum { PRINT_BRIEF, PRINT_STORED, PRINT_EXPANDED } detail;
    bool hex;
    bool reproducible; /* leave out what varies between runs */
};

void print_summary(const struct print_style *style, const struct format_summary *summary);
void print_chunk(const struct print_style *style, uint64_t offset,
                 const struct format_chunk *chunk);
void print_record(const struct print_style *style, uint64_t index,
                  const struct format_record *record);

/* Prints the heading above the rows of a table that have not yet moved to a log. */
void print_table(const struct print_style *style, const struct format_counts *first_row);
void print_row(const struct print_style *style, const struct format_counts *row);
void print_event(const struct print_style *style, uint32_t stream,
                 const struct format_trace_event *event);
void print_state(const struct print_style *style, const struct format_chunk *chunk,
                 const void *payload, size_t size);

#endif

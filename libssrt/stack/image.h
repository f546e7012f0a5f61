/* Reads the layout and build id of an ELF object from its headers in memory. It is
 * async-signal-safe and never faults. */
#ifndef LIBSSRT_STACK_IMAGE_H
#define LIBSSRT_STACK_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { IMAGE_BUILD_ID_MAX = 64 };

struct span {
    uintptr_t start, end;
};

static inline bool span_holds(struct span span, uintptr_t address) {
    return address >= span.start && address < span.end;
}

/* All addresses are run-time addresses. A field is zero if the object has no such part. */
struct image {
    struct span whole; /* from the ELF header to the end of the last segment */
    struct span code;  /* covers all the executable segments */
    struct span relro;
    struct span unwind_segment; /* the segment that holds .eh_frame_hdr */
    uintptr_t unwind_header;
    uintptr_t bias, entry, dynamic;
    uintptr_t signature_address; /* where the signature lies in memory */
    /* A word that tells this object from others. It is part of the build id, if there is one. */
    uint32_t signature;
    uint32_t build_id_size;
    uint8_t build_id[IMAGE_BUILD_ID_MAX];
    size_t file_size; /* up to the end of the section headers */
};

/* Returns false if there is no ELF header of a loadable object at `header`. */
bool image_read(uintptr_t header, struct image *image);

#endif

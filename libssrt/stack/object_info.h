/* Describes an object that was just found in the kernel's or the loader's list, before it is added
 * to the load map. */
#ifndef LIBSSRT_STACK_OBJECT_INFO_H
#define LIBSSRT_STACK_OBJECT_INFO_H

#include "libssrt/stack/image.h"

#include <limits.h>

struct object_info {
    struct image image;
    struct span mapping; /* the exact range of one of its mappings; zero if unknown */
    bool deleted;        /* the file was removed, so `path` may now name another */
    char path[PATH_MAX];
};

#endif

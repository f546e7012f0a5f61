/* An object as the kernel's or the loader's list shows it, before the load map takes it in. */
#ifndef LIBSSRT_STACK_OBJECT_INFO_H
#define LIBSSRT_STACK_OBJECT_INFO_H

#include "libssrt/stack/image.h"

#include <limits.h>

struct object_info {
    struct image image;
    struct span mapping; /* one of its file mappings, exactly; zero if unknown */
    bool deleted;        /* what is at `path` now is another file */
    char path[PATH_MAX];
};

#endif

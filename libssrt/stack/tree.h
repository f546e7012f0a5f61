/* A recorder's prefix tree of stacks. Async-signal-safe. */
#ifndef LIBSSRT_STACK_TREE_H
#define LIBSSRT_STACK_TREE_H

#include "libssrt/sdk/id_table.h"
#include "libssrt/sdk/stack.h"
#include "libssrt/stack/walk.h"

/* Zero at first. */
struct tree {
    struct id_table nodes; /* by caller's id and frame */
    uint32_t last_id;
    uint32_t debt; /* new nodes beyond what the stacks so far were allowed */
    /* The last stack, outermost frame first: the next one mostly starts the same. */
    unsigned path_length;
    struct {
        uint64_t frame;
        uint32_t id;
    } path[WALK_FRAMES_MAX];
};

/* Names the stack of these frames, innermost first, and records the nodes that are new. */
struct ssrt_stack tree_intern(struct tree *tree, struct ssrt_recorder *recorder,
                              const uint64_t *frames, unsigned count, enum format_stack_end end);

#endif

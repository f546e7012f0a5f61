/* Keeps a recorder's stacks in a prefix tree, so that frames which stacks share are recorded once.
 * Async-signal-safe. */
#ifndef LIBSSRT_STACK_TREE_H
#define LIBSSRT_STACK_TREE_H

#include "libssrt/sdk/id_table.h"
#include "libssrt/sdk/stack.h"
#include "libssrt/stack/walk.h"

/* A zeroed tree is empty. */
struct tree {
    struct id_table nodes; /* keyed by the caller's node and the frame */
    uint32_t last_id;
    uint32_t debt; /* the nodes added beyond the allowance of the stacks so far */
    /* The previous stack, outermost frame first. The next stack usually starts with the same
     * frames. */
    unsigned path_length;
    uint32_t path_root; /* the node above them, or 0 */
    struct {
        uint64_t frame;
        uint32_t id;
    } path[WALK_FRAMES_MAX];
};

/* Returns the id of the stack with these frames, given innermost first, and records any new nodes.
 * `root` is the word of a struct ssrt_stack_root, or 0. */
struct ssrt_stack tree_intern_below(struct tree *tree, struct ssrt_recorder *recorder,
                                    const uint64_t *frames, unsigned count,
                                    enum format_stack_end end, uint64_t root);

static inline struct ssrt_stack tree_intern(struct tree *tree, struct ssrt_recorder *recorder,
                                            const uint64_t *frames, unsigned count,
                                            enum format_stack_end end) {
    return tree_intern_below(tree, recorder, frames, count, end, 0);
}

#endif

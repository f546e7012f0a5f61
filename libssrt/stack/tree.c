#include "libssrt/stack/tree.h"

#include "libssrt/stack/objects.h"

/* Deep recursion that never repeats itself would add thousands of nodes with each stack. So each
 * stack may add NODES_PER_STACK on average. Once the total exceeds that allowance by DEBT_MAX, a
 * stack that needs more keeps only its innermost CUT_DEPTH frames. */
enum { NODES_PER_STACK = 64, DEBT_MAX = 1 << 17, CUT_DEPTH = NODES_PER_STACK / 2 };

static bool record_node(struct ssrt_recorder *recorder, uint32_t id, uint32_t caller,
                        uint64_t frame) {
    uint64_t object = frame >> FRAME_ADDRESS_BITS, address = frame & FRAME_ADDRESS_MASK;
    if (object == FRAME_PYTHON)
        return ssrt_record(recorder, FORMAT_RECORD_PYTHON_FRAME,
                           &(struct format_python_frame_record){
                               id, caller, address >> FRAME_LINE_BITS, address & FRAME_LINE_MAX});
    return ssrt_record(recorder, FORMAT_RECORD_FRAME,
                       &(struct format_frame_record){id, caller, object, address});
}

static uint32_t add_node(struct tree *tree, struct ssrt_recorder *recorder, uint32_t caller,
                         uint64_t frame) {
    if (tree->last_id == UINT32_MAX || !record_node(recorder, tree->last_id + 1, caller, frame))
        return 0;
    id_table_add(&tree->nodes, caller, frame, ++tree->last_id);
    tree->debt++;
    return tree->last_id;
}

/* Returns the node of a root, or 0. Roots are filed under a caller that no frame has. */
static uint32_t root_node(struct tree *tree, struct ssrt_recorder *recorder, uint64_t root) {
    uint32_t id = root ? id_table_find(&tree->nodes, UINT32_MAX, root) : 0;
    if (id || !root || tree->last_id >= UINT32_MAX - 1)
        return id;
    struct format_stack_root_record record = {
        tree->last_id + 1, root >> SSRT_ROOT_ACTIVITY_SHIFT,
        (root & SSRT_ROOT_STACK_MASK) >> SSRT_ROOT_STREAM_SHIFT, (uint32_t)root};
    if (!ssrt_record(recorder, FORMAT_RECORD_STACK_ROOT, &record))
        return 0;
    id_table_add(&tree->nodes, UINT32_MAX, root, ++tree->last_id);
    return tree->last_id;
}

/* Follows the frames down from the root, adding the missing nodes. Returns false if the stack needs
 * more new nodes than it is allowed. */
static bool descend(struct tree *tree, struct ssrt_recorder *recorder, const uint64_t *frames,
                    unsigned count, uint32_t root, uint32_t *result) {
    if (root != tree->path_root) {
        tree->path_length = 0;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        tree->path_root = root;
    }
    unsigned level = 0, comparable = count < tree->path_length ? count : tree->path_length;
    while (level < comparable && tree->path[level].frame == frames[count - 1 - level])
        level++;
    uint32_t id = level ? tree->path[level - 1].id : root;
    for (; level < count; level++) {
        uint64_t frame = frames[count - 1 - level];
        uint32_t caller = id, missing = count - level;
        id = id_table_find(&tree->nodes, caller, frame);
        if (!SSRT_LIKELY(id)) {
            if (missing > CUT_DEPTH && tree->debt + missing > DEBT_MAX)
                return false;
            id = add_node(tree, recorder, caller, frame);
            if (!id)
                break;
        }
        /* Keep the saved path valid after every store, since a signal handler may jump out at any
         * point. */
        tree->path_length = level;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        tree->path[level].frame = frame;
        tree->path[level].id = id;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        tree->path_length = level + 1;
    }
    *result = id;
    return true;
}

struct ssrt_stack tree_intern_below(struct tree *tree, struct ssrt_recorder *recorder,
                                    const uint64_t *frames, unsigned count,
                                    enum format_stack_end end, uint64_t root) {
    struct ssrt_stack stack = {0, end};
    tree->debt -= tree->debt < NODES_PER_STACK ? tree->debt : NODES_PER_STACK;
    while (count) {
        /* An incomplete stack does not reach the region, so it keeps only the root's activity. */
        if (stack.end != FORMAT_STACK_WHOLE)
            root &= ~SSRT_ROOT_STACK_MASK;
        if (descend(tree, recorder, frames, count, root_node(tree, recorder, root), &stack.id))
            break;
        count = CUT_DEPTH;
        stack.end = FORMAT_STACK_TOO_DEEP;
    }
    return stack;
}

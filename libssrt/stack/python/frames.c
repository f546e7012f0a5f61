#include "libssrt/stack/python/frames.h"

#include "libssrt/base/thread.h"

/* No C frame of the interpreter is larger. A greater distance is that to another stack. */
enum { C_FRAME_MAX = 1 << 20 };

/* A place in a thread's chain of frames. */
struct cursor {
    struct reader *reader;
    uintptr_t frame;
    uintptr_t cframe; /* in 3.11 and 3.12, the _PyCFrame that `frame` runs under */
};

static struct cursor under_cframe(struct reader *reader, uintptr_t cframe) {
    return (struct cursor){reader, reader_word(reader, cframe, interpreter.layout->cframe_frame),
                           cframe};
}

SSRT_INLINE struct cursor innermost(struct reader *reader, uintptr_t thread) {
    const struct python_layout *layout = interpreter.layout;
    if (!interpreter_keeps(reader, thread))
        return (struct cursor){0};
    uintptr_t first = reader_word(reader, thread, layout->frame);
    return layout->cframe_previous ? under_cframe(reader, first)
                                   : (struct cursor){reader, first, 0};
}

/* From 3.12, each call of the evaluator starts with a frame without code, on the C stack. */
SSRT_INLINE bool is_on_c_stack(uintptr_t frame) {
    const struct python_layout *layout = interpreter.layout;
    return layout->minor >= 12 && member_byte(frame, layout->entry) >= OWNER_C_STACK;
}

/* Returns an address on the C stack if this is the outermost frame of a call of the evaluator, and
 * otherwise 0. Before 3.11 there is no such address. */
static uintptr_t leave_evaluator(struct cursor *cursor, uintptr_t frame) {
    const struct python_layout *layout = interpreter.layout;
    if (layout->minor != 11)
        return is_on_c_stack(frame) ? cursor->frame : 0;
    if (!member_byte(frame, layout->entry))
        return 0;
    /* throw() links the generators that delegate to another without calling the evaluator, and they
     * keep their mark from before. */
    uintptr_t cframe = cursor->cframe;
    uintptr_t outer = reader_word(cursor->reader, cframe, layout->cframe_previous);
    if (member_word(frame, layout->previous) !=
        reader_word(cursor->reader, outer, layout->cframe_frame))
        return 0;
    cursor->cframe = outer;
    return cframe;
}

/* Appends the frames to `frames`, up to WALK_FRAMES_MAX in all. Returns false unless the whole
 * chain makes sense. */
static bool read_from(struct python_frames *python, struct ssrt_recorder *recorder,
                      struct cursor at) {
    unsigned anchored = python->count;
    /* A frame that is not linked yet may point to itself, or to one that it called earlier. Such a
     * loop comes back to `marked`, which moves on after twice as many steps each time. */
    uintptr_t marked = 0;
    for (unsigned steps = 1; at.frame && python->count < WALK_FRAMES_MAX; steps++) {
        uintptr_t frame = reader_frame(at.reader, at.frame, interpreter.layout->frame_size);
        if (!frame || at.frame == marked)
            return false;
        marked = steps & (steps - 1) ? marked : at.frame;
        if (!is_on_c_stack(frame)) {
            const struct code_line *line = code_line_of(&python->cache, recorder, at.reader, frame);
            if (!line)
                return false;
            python->frames[python->count] = line->frame;
            python->anchors[python->count] = 0;
            python->count += line->frame != 0;
        }
        for (uintptr_t anchor = leave_evaluator(&at, frame); anchor && anchored < python->count;)
            python->anchors[anchored++] = anchor;
        at.frame = member_word(frame, interpreter.layout->previous);
    }
    return at.frame || anchored == python->count || interpreter.layout->minor < 11;
}

/* In 3.11 and 3.12, the evaluator publishes its _PyCFrame before it has linked its first frame. The
 * frames of the evaluator that called it are whole then. */
static bool read_chain(struct python_frames *python, struct ssrt_recorder *recorder, bool in_call) {
    const struct thread *self = thread_self();
    if (self && self->number == recorder->thread)
        python_note_thread(python);
    /* The frames are valid wherever the interpreter calls out, as tracemalloc relies on too. */
    bool is_main_thread = recorder->thread == 0;
    struct reader *reader = in_call && is_main_thread ? NULL : &python->reader;
    if (reader)
        reader_begin(reader, is_main_thread);
    struct cursor at = innermost(reader, python->thread);
    unsigned first = python->count;
    if (read_from(python, recorder, at))
        return true;
    python->count = first;
    uintptr_t outer = reader_word(at.reader, at.cframe, interpreter.layout->cframe_previous);
    return outer && read_from(python, recorder, under_cframe(at.reader, outer));
}

static bool is_in_interpreter(uint64_t frame) {
    return interpreter.object && frame >> FRAME_ADDRESS_BITS == interpreter.object;
}

static bool is_evaluator(uint64_t frame) {
    return is_in_interpreter(frame) &&
           span_holds(interpreter.evaluator, frame & FRAME_ADDRESS_MASK);
}

/* Before 3.11, each Python frame has a call of the evaluator to itself. They are paired from the
 * root if the walk reached it, because the innermost call may not have its frame yet. */
static void anchor_by_counting(struct python_frames *python, const struct walk *walk, bool whole) {
    long surplus = -(long)python->count; /* of calls over frames */
    for (unsigned i = 0; i < walk->count; i++)
        surplus += is_evaluator(walk->frames[i]);
    long paired = whole ? -surplus : 0;
    unsigned next = 0;
    for (unsigned i = 0; i < walk->count; i++)
        if (is_evaluator(walk->frames[i]))
            for (paired++; next < paired && next < python->count; next++)
                python->anchors[next] = walk_sp(walk, i);
    while (next < python->count)
        python->anchors[next++] = UINTPTR_MAX;
}

/* Whether the walk has the evaluator from that frame on. A compiler may inline the evaluator of an
 * interpreter that dispatches by tail calls. */
static bool has_evaluator(const struct walk *walk, unsigned first) {
    for (unsigned i = first; i < walk->count; i++)
        if (is_evaluator(walk->frames[i]))
            return true;
    return false;
}

/* Whether a native frame runs the Python frames with that anchor. It is 0 at the end of a chain
 * that was too deep. */
static bool runs(const struct walk *walk, unsigned i, uintptr_t anchor) {
    if (!is_in_interpreter(walk->frames[i]) || i + 1 == walk->count)
        return false;
    uintptr_t top = walk_sp(walk, i + 1);
    if (!anchor)
        return is_evaluator(walk->frames[i]) || !has_evaluator(walk, i);
    return anchor < top && top - anchor < C_FRAME_MAX;
}

/* The Python frames beyond a native frame that could not be unwound still count as its callers. */
static unsigned interleave(struct python_frames *python, const struct walk *walk,
                           enum format_stack_end end) {
    unsigned count = 0, next = 0;
    for (unsigned i = 0; i < walk->count; i++) {
        while (next < python->count && runs(walk, i, python->anchors[next]))
            python->merged[count++] = python->frames[next++];
        python->merged[count++] = walk->frames[i];
    }
    while (next < python->count && end != FORMAT_STACK_TOO_DEEP)
        python->merged[count++] = python->frames[next++];
    return count;
}

enum format_stack_end python_merge(struct python_frames *python, struct ssrt_recorder *recorder,
                                   struct walk *walk, enum format_stack_end end) {
    bool may_run_python = end != FORMAT_STACK_WHOLE && walk->count;
    for (unsigned i = 0; i < walk->count && !may_run_python; i++)
        may_run_python = is_in_interpreter(walk->frames[i]);
    /* The same native frames can run any Python code. */
    if (may_run_python && walk->fingerprint)
        walk->fingerprint->count = FINGERPRINT_INVALID;
    python->count = 0;
    bool in_call = end == FORMAT_STACK_WHOLE && !walk->was_interrupted;
    if (may_run_python && read_chain(python, recorder, in_call)) {
        if (interpreter.layout->minor < 11)
            anchor_by_counting(python, walk, end == FORMAT_STACK_WHOLE);
        walk->count = interleave(python, walk, end);
        walk->frames = python->merged;
    }
    unsigned kept = 0, shown = 0;
    while (kept < walk->count && kept < WALK_FRAMES_MAX && shown < walk->depth)
        shown += !is_in_interpreter(walk->frames[kept++]);
    bool is_cut = kept < walk->count;
    walk->count = kept;
    return shown == walk->depth ? FORMAT_STACK_WHOLE : is_cut ? FORMAT_STACK_TOO_DEEP : end;
}

void python_below(struct python_frames *python, struct ssrt_recorder *recorder, uint64_t native) {
    python->frames[0] = native;
    python->count = 1;
    if (!read_chain(python, recorder, false))
        python->count = 1;
}

void python_site(struct python_frames *python, struct ssrt_recorder *recorder, unsigned depth) {
    python_note_thread(python);
    python->count = 0;
    bool has_site = false;
    uintptr_t frame = innermost(NULL, python->thread).frame;
    for (; frame; frame = member_word(frame, interpreter.layout->previous)) {
        const struct code_line *line =
            is_on_c_stack(frame) ? NULL : code_line_of(&python->cache, recorder, NULL, frame);
        if (!line || !line->frame)
            continue;
        if (!has_site && !line->is_library) {
            has_site = true;
            python->count = 0;
        }
        if (python->count < depth && python->count < WALK_FRAMES_MAX)
            python->frames[python->count++] = line->frame;
        if (has_site && python->count == depth)
            break;
    }
}

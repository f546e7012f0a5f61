/* Where each version of CPython keeps what a stack walk needs. The numbers are offsets in bytes, in
 * a 64-bit build that has the GIL. They are the same on every processor. */
#ifndef LIBSSRT_STACK_PYTHON_LAYOUT_H
#define LIBSSRT_STACK_PYTHON_LAYOUT_H

#include <stdint.h>

/* These are the same in every version. */
enum {
    OBJECT_REFERENCES = 0,
    OBJECT_TYPE = 8,
    TYPE_INSTANCE_SIZE = 32,
    BYTES_SIZE = 16,
    BYTES_DATA = 32,
    STRING_LENGTH = 16,
    STRING_STATE = 32,
    FRAME_SIZE_MAX = 112,
    CODE_UNIT = 2,     /* the size of an instruction */
    OWNER_C_STACK = 3, /* from 3.12, a frame with this owner or a higher one marks a call from C */
    DEBUG_OFFSET_OF_FINALIZING = 32, /* from 3.13, _PyRuntime holds that member's offset here */
};

struct python_layout {
    uint8_t minor;
    uint8_t finalizing; /* in _PyRuntime: the thread state that is shutting Python down */
    /* In a thread state. In 3.11 and 3.12, `frame` leads to a _PyCFrame. */
    uint8_t thread_id, frame;
    uint8_t cframe_frame, cframe_previous;
    /* In a frame. `instruction` is an offset before 3.11, and a pointer since. `entry` is the flag
     * is_entry in 3.11, and the owner since. `frame_size` covers these members. */
    uint8_t previous, code, instruction, entry, frame_size;
    /* In a code object. From 3.11 its instructions follow it, at `code_size`. */
    uint8_t file, name, line_table, first_line, code_size;
    uint8_t ascii_data, unicode_data; /* in a string */
};

// clang-format off
static const struct python_layout python_layouts[] = {
    /*       thread    cframe  frame                  code                     string */
    { 9, 16, 176, 24,  0,  0,  24, 32, 104,  0, 112,  104, 112, 120, 40, 176,  48, 72},
    {10, 16, 176, 24,  0,  0,  24, 32,  96,  0, 104,  104, 112, 120, 40, 176,  48, 72},
    {11, 24, 152, 56,  8, 16,  48, 32,  56, 68,  72,  112, 128, 136, 72, 184,  48, 72},
    {12, 24, 136, 56,  0,  8,   8,  0,  56, 70,  72,  112, 128, 136, 68, 192,  40, 56},
    {13,  0, 152, 72,  0,  0,   8,  0,  56, 70,  72,  112, 128, 136, 68, 200,  40, 56},
    {14,  0, 152, 72,  0,  0,   8,  0,  56, 74,  80,  112, 128, 136, 68, 208,  40, 56},
};
// clang-format on

#endif

/* Defines the records of Python frames, types 96 to 111, in the notation of records.h. */
#ifndef FORMAT_PYTHON_RECORDS_H
#define FORMAT_PYTHON_RECORDS_H

// clang-format off

/* Stream 0: the object that holds a CPython 3.`minor` whose frames the runtime can read. */
#define FORMAT_FIELDS_python(N, V, T, U, B) N(object) N(minor)

/* A thread's stream: a Python function. Ids count from 1, and several may stand for the same
 * function. `line` is its first. */
#define FORMAT_FIELDS_python_function(N, V, T, U, B) N(id) T(name) T(file) N(line)

/* A node in its stream's tree of stacks, like a frame record, for a line of a Python function. */
#define FORMAT_FIELDS_python_frame(N, V, T, U, B) N(id) N(caller) N(function) N(line)

#define FORMAT_RECORDS_PYTHON(X)                                                                   \
    X(96, PYTHON, python)                                                                          \
    X(97, PYTHON_FUNCTION, python_function)                                                        \
    X(98, PYTHON_FRAME, python_frame)

// clang-format on

#endif

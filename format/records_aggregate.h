/* The records of an aggregate, in the notation of records.h: types 64 to 79. Each id counts from 1,
 * and is defined before it is used. */
#ifndef FORMAT_RECORDS_AGGREGATE_H
#define FORMAT_RECORDS_AGGREGATE_H

// clang-format off

/* In the header, where a process has its process record. `directory` is the offset of `members`
 * times struct format_member, and the end of the aggregate's own chunks. */
#define FORMAT_FIELDS_aggregate(N, V, T, U, B) N(members) V(directory)

/* A function's name or a source file's path. */
#define FORMAT_FIELDS_name(N, V, T, U, B) N(id) T(text)

/* An object whose addresses follow, identified as in its object records. */
#define FORMAT_FIELDS_named_object(N, V, T, U, B)                                                  \
    N(id) T(path) B(build_id) V(file_size) V(modified_ns)

/* A source line. `function`, `declared_file` and `file` are names, and 0 is unknown throughout.
 * `inlined_at` is the place of the call that the function was inlined at. */
#define FORMAT_FIELDS_place(N, V, T, U, B)                                                         \
    N(id) N(inlined_at) N(function) N(declared_file) N(declared_line) N(file) N(line)

/* The innermost place at a frame's address in a named object. */
#define FORMAT_FIELDS_address(N, V, T, U, B) N(object) V(address) N(place)

#define FORMAT_RECORDS_AGGREGATE(X)                                                                \
    X(64, AGGREGATE, aggregate)                                                                    \
    X(65, NAME, name)                                                                              \
    X(66, NAMED_OBJECT, named_object)                                                              \
    X(67, PLACE, place)                                                                            \
    X(68, ADDRESS, address)

// clang-format on

#endif

/* Defines the records of an aggregate, types 64 to 79, in the notation of records.h. Each id counts
 * from 1, and is defined before it is used. */
#ifndef FORMAT_RECORDS_AGGREGATE_H
/* One way in which the call at an address may have gone on, through tail calls. It follows the
 * address record. `place` is the innermost one, and `callee` is the id of a name. */
#define FORMAT_FIELDS_call_path(N, V, T, U, B) N(object) V(address) N(place) N(callee) N(followed)

#define FORMAT_RECORDS_AGGREGATE_H

// clang-format off

/* This record is in the header, in place of a process record. The directory starts at the offset
 * `directory`, where the aggregate's own chunks end, and has `members` entries of struct
 * format_member. */
#define FORMAT_FIELDS_aggregate(N, V, T, U, B) N(members) V(directory)

/* A function's name or a source file's path. */
#define FORMAT_FIELDS_name(N, V, T, U, B) N(id) T(text)

/* An object whose address records follow. The fields identify it as in its object records. */
#define FORMAT_FIELDS_named_object(N, V, T, U, B)                                                  \
    N(id) T(path) B(build_id) V(file_size) V(modified_ns)

/* A source line. `function`, `declared_file` and `file` are ids of name records, and 0 means
 * unknown in every field. If the function was inlined, `inlined_at` is the place record of the
 * call. `signature` and `problem` are names too; they, `last_line` and `address` are as in the
 * analysis's struct function and struct place. */
#define FORMAT_FIELDS_place(N, V, T, U, B)                                                         \
    N(id) N(inlined_at) N(function) N(declared_file) N(declared_line) N(file) N(line)    \
    N(signature) N(problem) N(last_line) V(address)

/* Maps a frame's address in a named object to its innermost place record. */
#define FORMAT_FIELDS_address(N, V, T, U, B) N(object) V(address) N(place)

#define FORMAT_RECORDS_AGGREGATE(X)                                                                \
    X(64, AGGREGATE, aggregate)                                                                    \
    X(65, NAME, name)                                                                              \
    X(66, NAMED_OBJECT, named_object)                                                              \
    X(67, PLACE, place)                                                                            \
    X(68, ADDRESS, address)                                                                        \
    X(69, CALL_PATH, call_path)

// clang-format on

#endif

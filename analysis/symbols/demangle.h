/* Turns a linker's name into the one the programmer wrote. */
#ifndef ANALYSIS_SYMBOLS_DEMANGLE_H
#define ANALYSIS_SYMBOLS_DEMANGLE_H

#include "common/names.h"

enum language { LANGUAGE_OTHER, LANGUAGE_CXX, LANGUAGE_RUST, LANGUAGE_OLD_RUST };

struct demangled {
    /* The qualified name, without parameters, return type, symbol version or the suffix of a
     * compiler's clone: `ns::Class::method` or `module::procedure`. */
    const char *name;
    const char *signature; /* the name with C++'s parameters or Rust's hash, or NULL */
    enum language language;
};

/* The texts are interned. */
struct demangled demangle(struct names *names, const char *symbol);

#endif

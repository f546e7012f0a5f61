/* Turns a linker's name into the one the programmer wrote. */
#ifndef ANALYSIS_SYMBOLS_DEMANGLE_H
#define ANALYSIS_SYMBOLS_DEMANGLE_H

/* Returns the qualified name, without parameters, return type, symbol version or the suffix of a
 * compiler's clone: `ns::Class::method` or `module::procedure`. The caller frees it. */
char *demangle(const char *symbol);

#endif

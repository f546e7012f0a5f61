/* Reads split DWARF from a package: the file OBJECT.dwp, into which dwp or llvm-dwp has gathered a
 * build's .dwo files. */
#ifndef ANALYSIS_SYMBOLS_PACKAGE_H
#define ANALYSIS_SYMBOLS_PACKAGE_H

#include "analysis/symbols/elf_file.h"

/* Opens the unit that belongs to `skeleton` as `file`, and sets `entries` to its top entry. Opens
 * `package` first if it is closed; it must outlive `file`. `path` is that of the object. */
bool package_open_unit(struct elf_file *package, const char *path, Dwarf_Die *skeleton,
                       struct elf_file *file, Dwarf_Die *entries);

#endif

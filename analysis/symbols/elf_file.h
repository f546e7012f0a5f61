/* Opens ELF files, tells whether one is the object that ran, and finds its separate debug file on
 * this machine. Nothing here asks the network. */
#ifndef ANALYSIS_SYMBOLS_ELF_FILE_H
#define ANALYSIS_SYMBOLS_ELF_FILE_H

#include "analysis/symbols/sections.h"
#include "format/records.h"

#include <elfutils/libdw.h>
#include <gelf.h>

/* A zeroed file is closed. An open one holds no descriptor. */
struct elf_file {
    Elf *elf;
    Dwarf *dwarf;        /* NULL without debug information */
    const char *problem; /* why some of its debug information cannot be read, or NULL */
    section_buffers buffers;
};

enum elf_match { ELF_MATCHES, ELF_DIFFERS, ELF_UNREADABLE /* errno says why */ };

/* Opens `path` only if it has the object's build id or, if there is none, its size and date.
 * If `object` is NULL, any ELF file will do. */
enum elf_match elf_file_open(struct elf_file *file, const char *path,
                             const struct format_object_record *object);

/* Opens an object that was copied into the experiment file, as the vDSO is. `image` must outlive
 * the file. */
void elf_file_open_image(struct elf_file *file, char *image, size_t size);

/* Opens the separate debug file: by build id, or else by the debug link in `stripped`. `stripped`
 * is the file at `path`, and may be closed. If that fails, `file` may still get a problem. */
void elf_file_open_debug(struct elf_file *file, const struct elf_file *stripped, const char *path,
                         const struct format_object_record *object);
void elf_file_close(struct elf_file *file);

#endif

#include "analysis/symbols/sections.h"

#include <stdbool.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

enum { DEFLATE_RATIO_MAX = 1032 };

static void inflate_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header,
                            section_buffers *buffers) {
    GElf_Chdr packing;
    Elf_Data *data = gelf_getchdr(section, &packing) ? elf_getdata(section, NULL) : NULL;
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!data || data->d_size <= skipped || packing.ch_type != ELFCOMPRESS_ZLIB ||
        packing.ch_size / DEFLATE_RATIO_MAX > data->d_size)
        return;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    void *plain = malloc(packing.ch_size);
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    if (inflater && plain &&
        libdeflate_zlib_decompress(inflater, (char *)data->d_buf + skipped, data->d_size - skipped,
                                   plain, packing.ch_size, NULL) == LIBDEFLATE_SUCCESS &&
        gelf_update_shdr(section, header)) {
        data->d_buf = plain;
        data->d_size = packing.ch_size;
        data->d_type = ELF_T_BYTE;
        array_push(buffers, plain);
    } else {
        free(plain);
    }
    libdeflate_free_decompressor(inflater);
}
#else
#define inflate_section(elf, section, header, buffers) (void)(buffers)
#endif

static bool starts_with(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

const char *sections_next(Elf *elf, Elf_Scn **section, GElf_Shdr *header) {
    size_t names;
    while (elf && (*section = elf_nextscn(elf, *section)))
        if (gelf_getshdr(*section, header))
            return elf_getshdrstrndx(elf, &names) ? "" : elf_strptr(elf, names, header->sh_name) ?: "";
    return NULL;
}

void sections_prepare(Elf *elf, section_buffers *buffers) {
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; (name = sections_next(elf, &section, &header));) {
        if (!(header.sh_flags & SHF_COMPRESSED) || !starts_with(name, ".debug_"))
            continue;
        if (starts_with(name, ".debug_loc") || starts_with(name, ".debug_mac")) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        } else {
            inflate_section(elf, section, &header, buffers);
        }
    }
}

#include "analysis/symbols/sections.h"

#include <stdbool.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif
#ifdef HAVE_LIBZSTD
#include <zstd.h>
#endif

/* Older versions of elf.h lack ELFCOMPRESS_ZSTD. No section shrinks by more than the ratio. */
enum { COMPRESSED_BY_ZSTD = 2, RATIO_MAX = 1 << 15 };

static bool unpack(const GElf_Chdr *packing, const void *packed, size_t size, void *plain) {
    bool done = false;
#ifdef HAVE_LIBDEFLATE
    if (packing->ch_type == ELFCOMPRESS_ZLIB) {
        struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
        done = inflater && libdeflate_zlib_decompress(inflater, packed, size, plain,
                                                      packing->ch_size, NULL) == LIBDEFLATE_SUCCESS;
        libdeflate_free_decompressor(inflater);
    }
#endif
#ifdef HAVE_LIBZSTD
    if (packing->ch_type == COMPRESSED_BY_ZSTD)
        done = ZSTD_decompress(plain, packing->ch_size, packed, size) == packing->ch_size;
#endif
    (void)packing, (void)packed, (void)size, (void)plain;
    return done;
}

/* Returns why the section stays compressed, or NULL. */
static const char *inflate_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header,
                                   section_buffers *buffers) {
    GElf_Chdr packing = {0};
    Elf_Data *data = gelf_getchdr(section, &packing) ? elf_getdata(section, NULL) : NULL;
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    bool sound = data && data->d_size > skipped && packing.ch_size / RATIO_MAX <= data->d_size;
    void *plain = sound ? malloc(packing.ch_size) : NULL;
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    if (plain && unpack(&packing, (char *)data->d_buf + skipped, data->d_size - skipped, plain) &&
        gelf_update_shdr(section, header)) {
        data->d_buf = plain;
        data->d_size = packing.ch_size;
        data->d_type = ELF_T_BYTE;
        array_push(buffers, plain);
        return NULL;
    }
    free(plain);
    if (elf_compress(section, 0, 0) >= 0)
        return NULL;
#ifndef HAVE_LIBZSTD
    if (packing.ch_type == COMPRESSED_BY_ZSTD)
        return "it is compressed with zstd, and ssrt was built without libzstd-dev";
#endif
    return "a section is damaged, or compressed in an unknown way";
}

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

Elf_Scn *sections_find(Elf *elf, const char *wanted) {
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; (name = sections_next(elf, &section, &header));)
        if (strcmp(name, wanted) == 0 && header.sh_type != SHT_NOBITS)
            return section;
    return NULL;
}

const char *sections_prepare(Elf *elf, section_buffers *buffers) {
    const char *problem = NULL;
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; (name = sections_next(elf, &section, &header));) {
        if (!(header.sh_flags & SHF_COMPRESSED) || !starts_with(name, ".debug_"))
            continue;
        if (starts_with(name, ".debug_loc") || starts_with(name, ".debug_mac")) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        } else {
            problem = inflate_section(elf, section, &header, buffers) ?: problem;
        }
    }
    return problem;
}

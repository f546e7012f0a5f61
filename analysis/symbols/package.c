/* libdw gets each unit as an ELF file in memory. That file has only headers: its sections point to
 * the unit's parts of the package and of the object. Section 7.3.5 of DWARF 5 describes the index
 * that says where those parts are. */
#include "analysis/symbols/package.h"

#include "analysis/symbols/debug_unit.h"

#include <stdio.h>

/* The sections of a unit. One with a `column` is in the package, and that column of the index gives
 * the unit's part of it. One with a `base` is in the object, and that attribute of the skeleton
 * unit gives the start of the unit's part. One with neither is shared by the whole package. */
static const struct part {
    const char *name;
    uint32_t column;
    unsigned base, gnu_base;
} parts[] = {
    {".debug_info", .column = 1},
    {".debug_abbrev", .column = 3},
    {".debug_str_offsets", .column = 6},
    {".debug_rnglists", .column = 8},
    {".debug_str", .column = 0},
    {".debug_addr", 0, DW_AT_addr_base, DW_AT_GNU_addr_base},
    {".debug_ranges", 0, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base},
};

enum { PARTS = sizeof parts / sizeof *parts, NAME_SIZE = 24, HEADER_WORDS = 4 };

struct image {
    Elf64_Ehdr header;
    Elf64_Shdr sections[PARTS + 2]; /* the first is empty, and the last holds the names */
    char names[PARTS + 1][NAME_SIZE];
};

static struct format_text contents(Elf *elf, const char *name) {
    Elf_Scn *section = sections_find(elf, name);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf ? (struct format_text){data->d_buf, data->d_size}
                               : (struct format_text){0};
}

static struct format_text slice(struct format_text whole, uint64_t start, uint64_t size) {
    if (start >= whole.size)
        return (struct format_text){0};
    return (struct format_text){whole.data + start,
                                size < whole.size - start ? size : whole.size - start};
}

static uint64_t word(struct format_text index, uint64_t at) {
    uint32_t value = 0;
    if (at < index.size / sizeof value)
        memcpy(&value, index.data + at * sizeof value, sizeof value);
    return value;
}

/* The index is a header, then the units' ids and their rows' numbers, then a row that names the
 * columns, then each unit's row of offsets, and then each unit's row of sizes. */
static struct format_text part_of(struct format_text section, struct format_text index, uint64_t id,
                                  uint32_t column) {
    uint64_t columns = word(index, 1), units = word(index, 2), slots = word(index, 3), row = 0;
    uint64_t table = HEADER_WORDS + 3 * slots;
    if (table + columns > index.size / sizeof(uint32_t))
        return (struct format_text){0};
    for (uint64_t i = 0; !row && i < slots; i++)
        if ((word(index, HEADER_WORDS + 2 * i) | word(index, HEADER_WORDS + 2 * i + 1) << 32) == id)
            row = word(index, HEADER_WORDS + 2 * slots + i);
    for (uint64_t i = 0; row && i < columns; i++)
        if (word(index, table + i) == column)
            return slice(section, word(index, table + row * columns + i),
                         word(index, table + (units + row) * columns + i));
    return (struct format_text){0};
}

static struct image *new_image(void) {
    struct image *image = memory_zeroed(1, sizeof *image);
    image->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct image, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = PARTS + 2,
        .e_shstrndx = PARTS + 1};
    for (uint32_t i = 1; i <= PARTS; i++) {
        snprintf(image->names[i], NAME_SIZE, "%s.dwo", parts[i - 1].name);
        image->sections[i] = (Elf64_Shdr){i * NAME_SIZE, SHT_PROGBITS, .sh_size = 1};
    }
    image->sections[PARTS + 1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                              .sh_offset = offsetof(struct image, names),
                                              .sh_size = sizeof image->names};
    return image;
}

bool package_open_unit(struct elf_file *package, const char *path, Dwarf_Die *skeleton,
                       struct elf_file *file, Dwarf_Die *entries) {
    if (!package->elf) {
        char *name = memory_printf("%s.dwp", path);
        elf_file_open(package, name, NULL);
        free(name);
    }
    uint64_t id;
    struct format_text index = contents(package->elf, ".debug_cu_index");
    if (!index.size || dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0)
        return false;
    struct image *image = new_image();
    elf_file_open_image(file, (char *)image, sizeof *image);
    array_push(&file->buffers, image);
    Elf *object = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
    for (size_t i = 0; i < PARTS; i++) {
        const struct part *part = &parts[i];
        uint32_t base =
            entry_number(skeleton, part->base) ?: entry_number(skeleton, part->gnu_base);
        struct format_text bytes = part->base
                                       ? slice(contents(object, part->name), base, UINT64_MAX)
                                       : contents(package->elf, image->names[i + 1]);
        if (part->column)
            bytes = part_of(bytes, index, id, part->column);
        Elf_Data *data = elf_getdata(elf_getscn(file->elf, i + 1), NULL);
        if (!data)
            return false;
        data->d_buf = (void *)bytes.data;
        data->d_size = bytes.size;
    }
    Dwarf_CU *unit;
    file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    return dwarf_get_units(file->dwarf, NULL, &unit, NULL, NULL, entries, NULL) == 0 && entries->cu;
}

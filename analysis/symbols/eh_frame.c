#include "analysis/symbols/eh_frame.h"

#include "common/order.h"

#include <dwarf.h>
#include <string.h>

/* The form in which every linker writes .eh_frame_hdr. The entries that follow it hold offsets from
 * its own address. */
struct search_header {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    int32_t eh_frame;
    uint32_t count;
};

struct search_entry {
    int32_t start, description;
};

/* The first fields of a frame description entry. `start` is an offset from that field's address. */
struct description {
    uint32_t length, common;
    int32_t start;
    uint32_t size;
};

static bool find_segment(Elf *elf, uint32_t type, const uint64_t *address, GElf_Phdr *segment) {
    for (int i = 0; gelf_getphdr(elf, i, segment); i++)
        if (segment->p_type == type &&
            (!address || *address - segment->p_vaddr < segment->p_filesz))
            return true;
    return false;
}

/* Returns the file's bytes that are loaded at an address, or NULL. */
static const char *bytes_at(Elf *elf, uint64_t address, uint64_t size) {
    GElf_Phdr segment;
    size_t file_size;
    const char *file = elf_rawfile(elf, &file_size);
    if (!file || !find_segment(elf, PT_LOAD, &address, &segment))
        return NULL;
    uint64_t offset = segment.p_offset + (address - segment.p_vaddr);
    return offset <= file_size && size <= file_size - offset ? file + offset : NULL;
}

static bool copy_from(Elf *elf, uint64_t address, void *out, size_t size) {
    const char *bytes = bytes_at(elf, address, size);
    return bytes && memcpy(out, bytes, size);
}

static struct search_entry entry_at(const char *table, size_t index) {
    struct search_entry entry;
    memcpy(&entry, table + index * sizeof entry, sizeof entry);
    return entry;
}

bool eh_frame_function_start(Elf *elf, uint64_t address, uint64_t *start) {
    GElf_Phdr segment;
    struct search_header header;
    if (!elf || !find_segment(elf, PT_GNU_EH_FRAME, NULL, &segment) ||
        !copy_from(elf, segment.p_vaddr, &header, sizeof header) || header.version != 1 ||
        (header.pointer_encoding & 0xf) != DW_EH_PE_sdata4 ||
        header.count_encoding != DW_EH_PE_udata4 ||
        header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    uint64_t base = segment.p_vaddr;
    const char *table =
        bytes_at(elf, base + sizeof header, header.count * sizeof(struct search_entry));
    if (!table)
        return false;
    size_t after =
        order_first_after(header.count, i, base + (uint64_t)entry_at(table, i).start <= address);
    if (!after)
        return false;

    /* A description may use another encoding than the one assumed here. If it gives the same start
     * as the search table does, it uses this one. */
    struct search_entry entry = entry_at(table, after - 1);
    struct description description;
    uint64_t at = base + (uint64_t)entry.description;
    *start = base + (uint64_t)entry.start;
    return copy_from(elf, at, &description, sizeof description) &&
           at + offsetof(struct description, start) + (uint64_t)description.start == *start &&
           address - *start < description.size;
}

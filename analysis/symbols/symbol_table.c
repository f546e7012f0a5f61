#include "analysis/symbols/symbol_table.h"

#include "analysis/symbols/sections.h"
#include "common/order.h"

enum { PLT_ENTRY_SIZE = 16, JUMP_SIZE = 6 };

/* The function that each slot of the global offset table leads to. */
struct slots {
    struct map addresses;
    ARRAY(const char *) names;
};

/* A section of symbols, and the one with their names. */
struct listing {
    Elf_Data *symbols, *names;
};

static struct listing listing_of(Elf *elf, Elf_Scn *section) {
    GElf_Shdr header;
    Elf_Data *names =
        gelf_getshdr(section, &header) ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL;
    bool ends =
        names && names->d_buf && names->d_size && !((char *)names->d_buf)[names->d_size - 1];
    return (struct listing){elf_getdata(section, NULL), ends ? names : NULL};
}

/* Reads a symbol and returns its name, or NULL if there is no such symbol. */
static const char *name_of(struct listing listing, size_t index, GElf_Sym *symbol) {
    if (!gelf_getsym(listing.symbols, (int)index, symbol))
        return NULL;
    bool named = listing.names && symbol->st_name < listing.names->d_size;
    return named ? (const char *)listing.names->d_buf + symbol->st_name : "";
}

static void add_symbols(struct symbol_table *table, Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; sections_next(elf, &section, &header);) {
        if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)
            continue;
        struct listing listing = listing_of(elf, section);
        GElf_Sym symbol;
        const char *name, *file = NULL;
        for (size_t i = 1; (name = name_of(listing, i, &symbol)); i++) {
            int type = GELF_ST_TYPE(symbol.st_info);
            bool local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
            if (type == STT_FILE || !local)
                file = local && *name ? name : NULL;
            if (*name && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
                (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && !local)))
                array_push(&table->symbols, {name, file, symbol.st_value, symbol.st_size, local,
                                             GELF_ST_BIND(symbol.st_info) == STB_WEAK, false});
        }
    }
}

static void read_slots(struct slots *slots, Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; sections_next(elf, &section, &header);) {
        if (header.sh_type != SHT_RELA)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        struct listing listing = listing_of(elf, elf_getscn(elf, header.sh_link));
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            uint64_t type = GELF_R_TYPE(relocation.r_info);
            if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT &&
                type != R_AARCH64_JUMP_SLOT)
                continue;
            GElf_Sym symbol;
            const char *name = name_of(listing, GELF_R_SYM(relocation.r_info), &symbol);
            bool added;
            map_add(&slots->addresses, &relocation.r_offset, sizeof relocation.r_offset, &added);
            if (added)
                array_push(&slots->names, name);
        }
    }
}

/* Names a PLT entry after the slot that it jumps through. Returns false if that has no name. */
static bool add_plt_entry(struct symbol_table *table, const struct slots *slots, uint64_t slot,
                          uint64_t start, uint64_t size) {
    size_t index = map_find(&slots->addresses, &slot, sizeof slot);
    if (index >= slots->names.count || !slots->names.items[index])
        return false;
    array_push(&table->symbols,
               {slots->names.items[index], NULL, start, size, .local = true, .plt = true});
    return true;
}

/* The entry's `jmp *slot(%rip)` is searched for, because linkers put different instructions before
 * it. */
static void add_x86_64_entry(struct symbol_table *table, const struct slots *slots,
                             const uint8_t *code, uint64_t start, uint64_t size) {
    for (uint64_t at = 0; at + JUMP_SIZE <= size; at++) {
        if (code[at] != 0xff || code[at + 1] != 0x25)
            continue;
        int32_t distance;
        memcpy(&distance, code + at + 2, sizeof distance);
        if (add_plt_entry(table, slots, start + at + JUMP_SIZE + (uint64_t)distance, start, size))
            return;
    }
}

static uint32_t instruction_at(const Elf_Data *code, uint64_t at) {
    uint32_t instruction = 0;
    if (at < code->d_size && code->d_size - at >= sizeof instruction)
        memcpy(&instruction, (const char *)code->d_buf + at, sizeof instruction);
    return instruction;
}

/* An entry is `adrp x16, page; ldr x17, [x16, offset]; add; br x17`. Branch protection may put a
 * `bti c` before that, and an instruction that authenticates x17 before the jump. */
static void add_aarch64_entries(struct symbol_table *table, const struct slots *slots,
                                const Elf_Data *code, uint64_t address) {
    const uint32_t bti_c = 0xd503245f, br_x17 = 0xd61f0220;
    for (uint64_t at = 0; at < code->d_size; at += 4) {
        uint32_t adrp = instruction_at(code, at), ldr = instruction_at(code, at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t pages = (adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3), sign = 1 << 20;
        uint64_t page = ((address + at) >> 12) + (pages ^ sign) - sign;
        uint64_t start = instruction_at(code, at - 4) == bti_c ? at - 4 : at;
        uint64_t end = instruction_at(code, at + 12) == br_x17 ? at + 16 : at + 20;
        add_plt_entry(table, slots, (page << 12) + (ldr >> 10 & 0xfff) * sizeof(uint64_t),
                      address + start, end - start);
    }
}

/* The object's processor decides how its PLT is decoded, whichever one prof runs on. */
static void add_plt(struct symbol_table *table, Elf *elf) {
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
        return;
    struct slots slots = {0};
    read_slots(&slots, elf);
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    for (const char *name; (name = sections_next(elf, &section, &header));) {
        Elf_Data *data = strncmp(name, ".plt", 4) == 0 ? elf_getdata(section, NULL) : NULL;
        if (!data || !data->d_buf)
            continue;
        if (file.e_machine == EM_AARCH64) {
            add_aarch64_entries(table, &slots, data, header.sh_addr);
            continue;
        }
        uint64_t size = header.sh_entsize ? header.sh_entsize : PLT_ENTRY_SIZE;
        for (uint64_t at = 0; size <= data->d_size - at; at += size)
            add_x86_64_entry(table, &slots, (const uint8_t *)data->d_buf + at, header.sh_addr + at,
                             size);
    }
    map_free(&slots.addresses);
    array_free(&slots.names);
}

/* Among aliases, the one that a programmer would call comes first: malloc before __libc_malloc. */
static int compare_aliases(const void *left, const void *right) {
    const struct symbol *a = left, *b = right;
    return ORDER(!a->size, !b->size)
               ?: ORDER(a->local, b->local)
                  ?: ORDER(strspn(a->name, "_"), strspn(b->name, "_"))
                     ?: ORDER(strlen(a->name), strlen(b->name)) ?: strcmp(a->name, b->name);
}

static void make_spans(struct symbol_table *table) {
    table->spans.count = 0;
    struct span *span = array_extend(&table->spans, table->symbols.count);
    for (size_t i = 0; i < table->symbols.count; i++) {
        const struct symbol *symbol = &table->symbols.items[i];
        span[i] = (struct span){symbol->start, symbol->start + (symbol->size ?: 1), i, 0};
    }
    spans_sort(&table->spans);
}

/* Puts the symbols in the order of their spans, and then sorts those that start together. */
static void sort_symbols(struct symbol_table *table) {
    __auto_type unsorted = table->symbols;
    size_t count = unsorted.count;
    memset(&table->symbols, 0, sizeof table->symbols);
    struct symbol *sorted = array_extend(&table->symbols, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = unsorted.items[table->spans.items[i].item];
    array_free(&unsorted);
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end < count && sorted[end].start == sorted[first].start)
            continue;
        if (end - first > 1)
            qsort(sorted + first, end - first, sizeof *sorted, compare_aliases);
        first = end;
    }
}

void symbol_table_load(struct symbol_table *table, Elf *object, Elf *debug) {
    add_symbols(table, object);
    add_symbols(table, debug);
    add_plt(table, object);
    make_spans(table);
    sort_symbols(table);
    make_spans(table);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address) {
    const struct span *span = spans_find(&table->spans, address);
    return span ? &table->symbols.items[span->item] : NULL;
}

uint64_t symbol_table_start(struct symbol_table *table, const char *name) {
    if (!table->starts.count)
        array_each (symbol, &table->symbols) {
            if (symbol->plt)
                continue;
            size_t index = map_add(&table->name_index, symbol->name, strlen(symbol->name), NULL);
            if (index == table->starts.count)
                array_push(&table->starts, symbol->start);
            else if (table->starts.items[index] != symbol->start)
                table->starts.items[index] = 0;
        }
    size_t index = map_find(&table->name_index, name, strlen(name));
    return index < table->starts.count ? table->starts.items[index] : 0;
}

void symbol_table_free(struct symbol_table *table) {
    map_free(&table->name_index);
    array_free(&table->starts);
    array_free(&table->symbols);
    array_free(&table->spans);
}

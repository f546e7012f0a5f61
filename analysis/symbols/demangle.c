#include "analysis/symbols/demangle.h"

#include "common/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum { SYMBOL_BYTES_MAX = 8192 };

/* The C++ runtime refuses a symbol of over 1,024 bytes, to spare the stack. */
static char *long_cxx_name(const char *symbol) {
    return strlen(symbol) > SYMBOL_BYTES_MAX
               ? NULL
               : cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT);
}
#else
#define long_cxx_name(symbol) NULL
#define rust_demangle(symbol, options) NULL
#endif

static void cut_suffixes(char *name) {
    static const char *const suffixes[] = {"@",      ".cold",       ".part.",     ".isra.",
                                           ".llvm.", ".constprop.", ".lto_priv.", ".localalias"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *found = strstr(name, suffixes[i]);
        if (found && found != name)
            *found = '\0';
    }
}

/* The parameters are the last parenthesis; only qualifiers such as `const &` may follow it. Returns
 * the end of a name that has none. */
static char *find_parameters(char *name) {
    char *at = strrchr(name, ')');
    if (at && !strpbrk(at, ":>}"))
        for (int depth = 0; at > name; at--)
            if (!(depth += (*at == ')') - (*at == '(')))
                return at;
    return name + strlen(name);
}

static bool is_operator(const char *name, const char *at) {
    return strncmp(at, "operator", 8) == 0 && (at == name || at[-1] == ':' || at[-1] == ' ') &&
           at[8] && strchr(" ()[]<>=!+-*/%&|^~,\"", at[8]);
}

/* Only the demangled name of a function template starts with its return type. */
static void cut_return_type(char *name) {
    size_t length = strlen(name);
    if (!length || name[length - 1] != '>')
        return;
    char *start = name;
    int depth = 0;
    for (char *at = name; *at && (depth || !is_operator(name, at)); at++) {
        if (strchr("<({[", *at))
            depth++;
        else if (strchr(">)}]", *at))
            depth--;
        else if (*at == ' ' && !depth && strncmp(at, " const::", 8) != 0)
            start = at + 1;
    }
    memmove(name, start, strlen(start) + 1);
}

static bool cxx_name(struct names *names, const char *symbol, const char *part,
                     struct demangled *found) {
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    char *name = __cxa_demangle(symbol, NULL, NULL, NULL) ?: long_cxx_name(symbol);
    if (!name)
        return false;
    char *parameters = find_parameters(name), *tail = memory_printf("%s", parameters);
    *parameters = '\0';
    cut_return_type(name);
    *found = (struct demangled){names_take(names, memory_printf("%s%s", name, part)),
                                names_take(names, memory_printf("%s%s%s", name, tail, part)),
                                LANGUAGE_CXX};
    free(tail);
    free(name);
    return true;
}

/* Rust's older mangling is that of C++, with a hash as the last part of the name. */
static bool rust_name(struct names *names, const char *symbol, struct demangled *found) {
    char *name = rust_demangle(symbol, 0);
    if (!name)
        return false;
    *found = (struct demangled){names_take(names, name), NULL, LANGUAGE_RUST};
    if (symbol[1] == 'Z' && (name = rust_demangle(symbol, DMGL_VERBOSE)))
        *found = (struct demangled){found->name, names_take(names, name), LANGUAGE_OLD_RUST};
    return true;
}

/* gfortran writes __module_MOD_procedure, or __module.submodule_MOD_procedure. flang writes _Q and
 * then each scope after a capital: M for a module, S for a submodule, F for a host and P for the
 * procedure. Both put the names in lower case, so a separator cannot occur within a name. */
static char *fortran_name(const char *symbol) {
    const char *end = strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, "_MOD_") : NULL;
    if (end && end > symbol + 2)
        return memory_printf("%.*s::%s", (int)(end - symbol - 2), symbol + 2, end + 5);
    if (strncmp(symbol, "_Q", 2) != 0 || !strchr(symbol, 'P') || !strchr("MFP", symbol[2]))
        return NULL;
    struct text text = {0};
    for (const char *at = symbol + 2; *at;) {
        int length = (int)strcspn(at + 1, "MSFP");
        text_add(&text, "%s%.*s", !text.bytes.count ? "" : *at == 'S' ? "." : "::", length, at + 1);
        at += length + 1;
    }
    return text_take(&text);
}

struct demangled demangle(struct names *names, const char *symbol) {
    char *plain = memory_text(symbol, strlen(symbol));
    cut_suffixes(plain);

    /* What is left after a dot names a part of the function, such as an OpenMP region. */
    size_t stem = strcspn(plain, ".");
    char *head = memory_text(plain, stem);
    struct demangled found = {0};
    if (!rust_name(names, plain, &found) && !cxx_name(names, head, plain + stem, &found))
        found.name = names_take(names, fortran_name(plain) ?: memory_printf("%s", plain));
    free(head);
    free(plain);
    return found;
}

#include "analysis/symbols/demangle.h"

#include "common/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static void cut_suffixes(char *name) {
    static const char *const suffixes[] = {"@",      ".cold",       ".part.",     ".isra.",
                                           ".llvm.", ".constprop.", ".lto_priv.", ".localalias"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *found = strstr(name, suffixes[i]);
        if (found && found != name)
            *found = '\0';
    }
}

/* The parameters are the last parenthesis; only qualifiers such as `const &` may follow it. */
static void cut_parameters(char *name) {
    char *at = strrchr(name, ')');
    if (!at || strpbrk(at, ":>}"))
        return;
    for (int depth = 0; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = '\0';
            return;
        }
    }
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

static char *cxx_name(const char *symbol) {
    char *name = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (name) {
        cut_parameters(name);
        cut_return_type(name);
    }
    return name;
}

/* gfortran writes __module_MOD_procedure, and flang writes _QMmodulePprocedure. Both put the names
 * in lower case, so the separator cannot occur within a name. */
static char *fortran_name(const char *symbol) {
    static const struct {
        const char *prefix, *separator;
    } schemes[] = {{"__", "_MOD_"}, {"_QM", "P"}};
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++) {
        if (strncmp(symbol, schemes[i].prefix, strlen(schemes[i].prefix)) != 0)
            continue;
        const char *module = symbol + strlen(schemes[i].prefix);
        const char *end = strstr(module, schemes[i].separator);
        if (end && end > module)
            return memory_printf("%.*s::%s", (int)(end - module), module,
                                 end + strlen(schemes[i].separator));
    }
    return NULL;
}

char *demangle(const char *symbol) {
    char *plain = memory_text(symbol, strlen(symbol));
    cut_suffixes(plain);

    /* What is left after a dot names a part of the function, such as an OpenMP region. */
    size_t stem = strcspn(plain, ".");
    char *head = memory_text(plain, stem);
    char *name = cxx_name(head) ?: fortran_name(head);
    char *whole = memory_printf("%s%s", name ? name : head, plain + stem);
    free(name);
    free(head);
    free(plain);
    return whole;
}

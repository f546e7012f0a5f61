#include "analysis/trace/kinds.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    bool binding;
} collectives[] = {{"", false},
#define X(NAME, name, binding) {name, binding},
                   COLLECTIVES(X)
#undef X
};

enum collective_kind collective_kind_of(const char *call) {
    static const char *const endings[] = {"", "_c", "_init", "_init_c"};
    if (strncmp(call, "MPI_", 4) != 0)
        return COLLECTIVE_OTHER;
    call += call[4] == 'I' ? 5 : 4;
    for (int kind = COLLECTIVE_OTHER + 1; kind < COLLECTIVE_KINDS; kind++) {
        size_t length = strlen(collectives[kind].name);
        if (strncasecmp(call, collectives[kind].name, length) != 0)
            continue;
        for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
            if (strcmp(call + length, endings[i]) == 0)
                return (enum collective_kind)kind;
    }
    return COLLECTIVE_OTHER;
}

bool collective_binds(enum collective_kind kind) {
    return collectives[kind].binding;
}

const char *wait_kind_name(enum wait_kind kind) {
    static const char *const names[WAIT_KINDS] = {"late_sender", "late_receiver", "collective"};
    return names[kind];
}

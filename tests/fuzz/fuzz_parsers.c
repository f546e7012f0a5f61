/* Words spliced from the parsers' own vocabulary, as options, settings, orders and rank lists. */
#include "settings/marching_orders.h"
#include "settings/ranks.h"
#include "settings/settings.h"
#include "ssrun/request.h"
#include "tests/fuzz/fuzz.h"

enum { WORDS = 4 };

static const char *piece(void) {
    static const char *const pieces[] = {
        "",          "",        "",           "",
        "",          "",        "-",          "--",
        "=",         ",",       "+",          ".",
        "0",         "1",       "2147483648", "18446744073709551615",
        "ms",        "G",       "SIG",        "RTMIN+",
        "RTMAX-",    "USR1",    "on",         "mpi",
        "usertime",  "ut,",     "pc,2,",      "hwct,x,",
        "1000,2",    ":cu",     "-exp",       "-mo=",
        "-interval", "-ranks=", "-o"};
    return pieces[fuzz_below(sizeof pieces / sizeof *pieces)];
}

static char *word(void) {
    char *text = memory_printf("%s%s%s%*s", piece(), piece(), piece(),
                               fuzz_below(50) ? 0 : (int)fuzz_below(5000), piece());
    if (*text && !fuzz_below(8))
        fuzz_mutate(text, strlen(text));
    return text;
}

static void check_message(const char *message) {
    for (; *message; message++)
        if ((unsigned char)*message < ' ')
            abort();
}

void fuzz_round(void) {
    size_t variables = 1;
    while (settings_variable(variables))
        variables++;
    char *argv[WORDS + 1] = {0}, *environment[WORDS + 1] = {0};
    for (size_t i = 0; i < WORDS; i++) {
        argv[i] = word();
        environment[i] =
            memory_printf(SETTINGS_PREFIX "%s=%s",
                          i ? settings_variable(fuzz_below(variables)) : argv[0], argv[i]);
        marching_orders_parse(argv[i], &(struct marching_orders){0});
        ranks_contain(argv[i], (int)i);
    }
    struct settings settings;
    settings_read(&settings, environment, check_message);
    if (ranks_check(settings.ranks) || !settings.depth || settings.depth > SETTINGS_DEPTH_MAX)
        abort();
    struct request request;
    struct error error;
    request_parse(&request, argv, &error);
    request_free(&request);
    for (size_t i = 0; i < WORDS; i++) {
        free(argv[i]);
        free(environment[i]);
    }
}

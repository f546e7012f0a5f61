#include "common/escape.h"
#include "common/map.h"
#include "common/options.h"
#include "tests/unit/unit.h"

static bool is_number(const char *value, const char *next) {
    (void)value;
    return *next >= '0' && *next <= '9';
}

UNIT_TEST(options_take_every_spelling) {
    static const struct options_row rows[] = {{0, "butterfly b", .help = ""},
                                              {1, "calipers", "A", "", is_number}};
    struct options_command command = {.name = "x", .rows = rows, .count = 2};
    char *argv[] = {"x",    "--b",  "-calipers", "1",  "2",  "--calipers=3",
                    "file", "-b=1", "-buterfly", "--", "-b", NULL};
    struct options options = options_start(&command, argv);
    struct error error;
    assert_int_equal(options_next(&options, &error), 0);
    assert_int_equal(options_next(&options, &error), 1);
    assert_string_equal(options.second, "2");
    assert_int_equal(options_next(&options, &error), 1);
    assert_string_equal(options.value, "3");
    assert_int_equal(options_next(&options, &error), OPTIONS_OPERAND);
    assert_int_equal(options_next(&options, &error), OPTIONS_ERROR);
    assert_int_equal(options_next(&options, &error), OPTIONS_UNKNOWN);
    assert_non_null(strstr(error.text, "did you mean -butterfly?"));
    assert_int_equal(options_next(&options, &error), OPTIONS_OPERAND);
    assert_int_equal(options_next(&options, &error), OPTIONS_END);
}

UNIT_TEST(only_harmless_text_stays) {
    const char text[] = "é日\n\033\xff\xc0\x80\xe2\x80\xae\xc2\x9b";
    char out[64];
    escape_into(out, sizeof out, text, sizeof text);
    assert_string_equal(out, "é日\\n\\x1b\\xff\\xc0\\x80\\u202e\\u009b\\x00");
    escape_into(out, 5, text, sizeof text);
    assert_string_equal(out, "é");
}

UNIT_TEST(a_map_numbers_keys_as_they_come) {
    struct map map = {0};
    size_t numbers[3000] = {0}, count = 0;
    for (int round = 0; round < 20000; round++) {
        uint64_t key = unit_random() % 3000;
        assert_int_equal(map_find(&map, &key, sizeof key), numbers[key] - 1);
        numbers[key] = numbers[key] ? numbers[key] : ++count;
        assert_int_equal(map_add(&map, &key, sizeof key, NULL), numbers[key] - 1);
    }
    map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(options_take_every_spelling),
                                       cmocka_unit_test(only_harmless_text_stays),
                                       cmocka_unit_test(a_map_numbers_keys_as_they_come)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

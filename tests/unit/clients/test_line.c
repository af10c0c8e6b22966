#include "clients/cli/line.h"

#include <stdio.h>

#include "support/check.h"

/* The completions with a bar after each. */
static const char *completed(const char *line)
{
    static char text[2048];
    completions completions = line_complete(line, NULL);
    size_t size = completions.all.size;
    for (size_t i = 0; i < size; i++) {
        text[i] = completions.all.data[i];
        if (!text[i]) text[i] = '|';
    }
    text[size] = '\0';
    bytes_free(&completions.all);
    return text;
}

static const char *split(const char *line)
{
    static char text[256];
    char copy[256];
    bytes words = {0};
    (void)snprintf(copy, sizeof copy, "%s", line);
    const char *problem = line_split(copy, &words);
    text[0] = '\0';
    for (size_t i = 0; i < words.size / sizeof(char *); i++) {
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%s|",
                       ((char **)(void *)words.data)[i]);
    }
    bytes_free(&words);
    return problem ? problem : text;
}

TEST(words_may_be_quoted_and_json_need_not_be)
{
    assert_string_equal(split("  get \"my world\"\t{\"id\": 1} "), "get|my world|{\"id\": 1} |");
    assert_string_equal(split("get it's '{\"id\": 1}' ''"), "get|it's|{\"id\": 1}||");
    assert_string_equal(split("get 'w"), "a quote is not closed");
}

TEST(open_brackets_ask_for_more)
{
    assert_true(line_is_unfinished("insert w {\"data\": \"}\\\"}\",\n"));
    assert_true(
        line_is_unfinished("insert w {\"a\": [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]"));
    assert_false(line_is_unfinished("insert w {\"data\": \"{\"}\n"));
    assert_false(line_is_unfinished("stats '{'\n"));
    assert_false(line_is_unfinished("stats w {}}"));
}

TEST(completion_follows_the_schemas)
{
    const char *cases[][2] = {
        {"rayc", "raycast |raycast_many |"},
        {"help sha", "shape |"},
        {"import w f --s", "--solid |--scale |"},
        {"get w ", "{|"},
        {"raycast w {\"o", "\"origin\": |"},
        {"raycast 'a b' {\"origin\": [1, 2], \"mode\": \"a", "\"any\"|\"all\"|"},
        {"insert w {\"static\": t", "true|"},
        {"insert w {\"shape\": {\"type\": \"ci", "\"circle\"|"},
        {"insert w {\"shape\": {\"type\": \"capsule\", \"", "\"a\": |\"b\": |\"radius\": |"},
        {"insert w {\"shape\": {\"rad", "\"radius\": |"},
        {"insert w {\"shape\": {\"radius\": 1}, \"sen", "\"sensor\": |"},
        {"insert w {\"data\": {\"", ""},
        {"insert_many w {\"bodies\": [{\"id\": 1}, {\"par", "\"parent\": |"},
        {"batch w {\"ops\": [[\"tick\"], [\"cr", ""},
        {"batch w {\"ops\": [[\"tick\"], [\"swe", "\"sweep\"|\"sweep_many\"|"},
        {"batch w {\"ops\": [[\"sweep\", {\"shape\": {\"ha", "\"half\": |"},
        {"nonsense w {\"", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(completed(cases[i][0]), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_may_be_quoted_and_json_need_not_be),
        cmocka_unit_test(open_brackets_ask_for_more),
        cmocka_unit_test(completion_follows_the_schemas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The text of a --rule, applied to a map. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    rule rule;
    rule_problem problem = {""};
    if (rule_parse(text, &rule, &problem)) {
        check_level("maps/map", fuzz_text(FUZZ_MAP), (fuzz_folder){0},
                    (level_options){.rules = &rule, .rule_count = 1, .tiles = size % 2});
        rule_free(&rule);
    } else {
        REQUIRE(problem.text[0], "a refusal has a reason");
    }
    free(text);
    return 0;
}

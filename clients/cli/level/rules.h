/* The text of a --rule: MATCH=JSON. */
#ifndef CAROM_CLI_RULES_H
#define CAROM_CLI_RULES_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <jansson.h>
#include <pcre2.h>
#include <stdbool.h>

typedef enum rule_kind { RULE_CLASS, RULE_NAME, RULE_LAYER, RULE_PROPERTY } rule_kind;

typedef struct rule {
    rule_kind kind;
    char *match;  /* such as "class:Door" */
    json_t *keys; /* an object, or NULL to leave out what it matches */
    /* The name as a pattern, since PCRE2 knows the letter case of every script. */
    pcre2_code *pattern;
    pcre2_match_data *found;
} rule;

typedef struct rule_problem {
    char text[JSON_ERROR_TEXT_LENGTH + 64];
} rule_problem;

/* Free the rule only if this succeeds. */
bool rule_parse(const char *text, rule *rule, rule_problem *problem);
void rule_free(rule *rule);

/* Whether `name`, which may be NULL, is the rule's in any letter case. */
bool rule_names(const rule *rule, const char *name);

#endif

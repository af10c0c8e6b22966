#include "rules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool refuse(rule_problem *problem, const char *reason, const char *detail)
{
    (void)snprintf(problem->text, sizeof problem->text, "%s%s", reason, detail);
    return false;
}

static bool parse_kind(const char *text, rule_kind *kind)
{
    static const char *const prefixes[] = {[RULE_CLASS] = "class:",
                                           [RULE_NAME] = "name:",
                                           [RULE_LAYER] = "layer:",
                                           [RULE_PROPERTY] = "property:"};
    for (*kind = RULE_CLASS; *kind <= RULE_PROPERTY; (*kind)++) {
        if (strncasecmp(text, prefixes[*kind], strlen(prefixes[*kind])) == 0) return true;
    }
    return false;
}

/* A name may have an = of its own, so this is the first that an object or null follows. */
static const char *find_equals(const char *text)
{
    for (const char *at = text; (at = strchr(at, '=')); at++) {
        const char *value = at + 1 + strspn(at + 1, " \t\r\n");
        if (*value == '{' || strncmp(value, "null", 4) == 0) return at;
    }
    return NULL;
}

static bool parse_keys(const char *text, json_t **keys, rule_problem *problem)
{
    json_error_t error;
    *keys = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!*keys) return refuse(problem, "its keys are not JSON: ", error.text);
    if (json_is_null(*keys)) *keys = NULL;
    if (!json_object_get(*keys, "id")) return true;
    json_decref(*keys);
    return refuse(problem, "a rule cannot give an id; --first-id chooses them", "");
}

bool rule_parse(const char *text, rule *rule, rule_problem *problem)
{
    *rule = (struct rule){0};
    if (!parse_kind(text, &rule->kind)) {
        return refuse(problem, "it must start with class:, name:, layer: or property:", "");
    }
    const char *name = strchr(text, ':') + 1, *equals = find_equals(name);
    if (!equals) return refuse(problem, "it must end with ={...} for body keys, or =null", "");
    const char *end = equals;
    while (end > name && end[-1] == ' ') end--;
    if (end == name) return refuse(problem, "it needs a name after the colon", "");
    if (!parse_keys(equals + 1, &rule->keys, problem)) return false;
    rule->match = strndup(text, (size_t)(end - text));
    int error;
    PCRE2_SIZE error_at;
    uint32_t flags =
        PCRE2_LITERAL | PCRE2_CASELESS | PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED;
    rule->pattern =
        pcre2_compile((PCRE2_SPTR)name, (size_t)(end - name), flags, &error, &error_at, NULL);
    rule->found = pcre2_match_data_create(1, NULL);
    if (rule->match && rule->pattern && rule->found) return true;
    bool compiled = rule->pattern != NULL;
    rule_free(rule);
    return refuse(problem, compiled ? "out of memory" : "its name must be short, and UTF-8", "");
}

void rule_free(rule *rule)
{
    free(rule->match);
    json_decref(rule->keys);
    pcre2_code_free(rule->pattern);
    pcre2_match_data_free(rule->found);
}

bool rule_names(const rule *rule, const char *name)
{
    return name && pcre2_match(rule->pattern, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
                               rule->found, NULL) >= 0;
}

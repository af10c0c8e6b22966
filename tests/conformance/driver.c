/* The C client's driver. README.md says what a driver does. */
#include <carom/remote.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 96 };

static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

static void print_outcome(carom_client *client, carom_code code, int64_t id)
{
    const carom_error *error = carom_client_error(client);
    if (code) {
        printf("%s%s ", error->name, error->outcome_unknown ? "?" : "");
    } else {
        printf("%lld ", (long long)id);
    }
}

static void play_batch(carom_client *client, const char *kind, const char *name, uint32_t id)
{
    carom_remote *world = carom_remote_open(client, name, 2);
    const float delta[] = {1, 0};
    carom_remote_begin_batch(world, NULL);
    if (is(kind, "query")) {
        carom_remote_query(world, &(carom_probe){.type = CAROM_PROBE_BODY, .id = id}, NULL, NULL,
                           (carom_query_options){0}, NULL);
    } else if (is(kind, "remove")) {
        carom_remote_remove(world, id, NULL);
    } else {
        carom_sweeps sweeps = {.count = 1, .ids = &id, .deltas = delta};
        carom_remote_sweep_many(world, &sweeps, is(kind, "apply"), NULL, NULL, NULL);
    }
    print_outcome(client, carom_remote_run_batch(world), id);
    carom_remote_close(world);
}

static void send_call(carom_client *client, const char *kind, const char *world, uint32_t id)
{
    bool sweeps = is(kind, "sweep") || is(kind, "apply");
    bool creates = is(kind, "create") || is(kind, "copy");
    const char *method = creates ? "create" : kind;
    carom_writer *args = carom_client_begin(client, sweeps ? "sweep_many" : method, world);
    carom_write_map(args, sweeps || is(kind, "copy") ? 2 : 1);
    if (sweeps) {
        carom_write_string(args, "ids");
        carom_write_bytes(args, &id, sizeof id);
        carom_write_string(args, "apply");
        carom_write_bool(args, is(kind, "apply"));
    } else {
        carom_write_string(args, creates ? "history" : "id");
        carom_write_int(args, id);
    }
    if (is(kind, "copy")) {
        carom_write_string(args, "from");
        carom_write_string(args, "level");
    }
    carom_client_send(client);
}

static int64_t id_in(const carom_value *result, uint32_t asked)
{
    switch (carom_value_type_of(result)) {
    case CAROM_VALUE_ARRAY: return carom_value_int(carom_value_at(result, 0));
    case CAROM_VALUE_MAP: return carom_value_u32_at(carom_value_get(result, "ids"), 0);
    case CAROM_VALUE_BOOL: return asked;
    default: return carom_value_int(result);
    }
}

static uint32_t number(const char *word)
{
    return (uint32_t)strtoul(word, NULL, 10);
}

static void play(carom_client *client, char **words, size_t count)
{
    if (strncmp(words[0], "batch:", strlen("batch:")) == 0) {
        play_batch(client, words[0] + strlen("batch:"), words[1], number(words[2]));
        return;
    }
    for (size_t i = 0; i + 2 < count; i += 3) {
        send_call(client, words[i], words[i + 1], number(words[i + 2]));
    }
    for (size_t i = 0; i + 2 < count; i += 3) {
        const carom_value *result;
        carom_code code = carom_client_receive(client, &result);
        print_outcome(client, code, id_in(result, number(words[i + 2])));
    }
}

int main(void)
{
    carom_client *client = NULL;
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        char *words[MOST_WORDS] = {0}, *rest = NULL;
        size_t count = 0;
        for (char *word = strtok_r(line, " \n", &rest); word && count < MOST_WORDS;
             word = strtok_r(NULL, " \n", &rest)) {
            words[count++] = word;
        }
        if (count < 3) break;
        if (is(words[0], "connect")) {
            carom_client_close(client);
            carom_error error;
            carom_client_options options = {
                .address = words[1], .timeout_ms = (int)number(words[2]), .token = words[3]};
            client = carom_client_connect(&options, &error);
            printf("%s", client ? "ok" : error.name);
        } else {
            play(client, words, count);
        }
        printf("\n");
        (void)fflush(stdout);
    }
    carom_client_close(client);
    return 0;
}

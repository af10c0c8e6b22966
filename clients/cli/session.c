/* The program's ties to the outside: the connection, files and complaints. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli.h"
#include "proto/wire/text.h"

/* The length of the character at the start of `text` if it is safe to show, or else 0. */
static size_t printable_length(const char *text)
{
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80) return bytes[0] >= ' ' && bytes[0] != 0x7F;
    if (bytes[0] == 0xC2 && bytes[1] < 0xA0) return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : 3 + (bytes[0] >= 0xF0);
    return proto_utf8_prefix((proto_text){text, strnlen(text, length)}) == length ? length : 0;
}

int complain(const char *format, ...)
{
    char message[4096], line[4 * sizeof message + 1];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    size_t size = 0;
    for (const char *at = message; *at;) {
        size_t length = printable_length(at);
        memcpy(line + size, at, length);
        size += length ? length : (size_t)snprintf(line + size, 5, "\\x%02X", (uint8_t)*at);
        at += length ? length : 1;
    }
    (void)fflush(stdout);
    (void)fprintf(stderr, "carom-cli: %.*s\n", (int)size, line);
    return EXIT_FAILURE;
}

int complain_of(const carom_error *error)
{
    return complain("%s: %s", error->name, error->message);
}

const char *read_file(const char *path, bytes *contents)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) return strerror(errno);
    int cause = 0;
    while (!cause && !feof(file)) {
        if (!bytes_reserve(contents, 1 << 16)) {
            cause = ENOMEM;
            break;
        }
        contents->size +=
            fread(contents->data + contents->size, 1, contents->capacity - contents->size, file);
        if (ferror(file)) cause = errno;
    }
    if (file != stdin) (void)fclose(file);
    return cause ? strerror(cause) : NULL;
}

/* Returns the token, which is inside `contents`, or NULL after saying why. */
static const char *read_token(const char *path, bytes *contents)
{
    static const char blanks[] = " \t\r\n\v\f";
    const char *problem = read_file(path, contents);
    if (!problem && !bytes_reserve(contents, 1)) problem = strerror(ENOMEM);
    if (!problem) {
        while (contents->size && strchr(blanks, contents->data[contents->size - 1]))
            contents->size--;
        contents->data[contents->size] = '\0';
        const char *token = contents->data;
        if (strncmp(token, "\xEF\xBB\xBF", 3) == 0) token += 3; /* a byte order mark */
        if (*token) return token + strspn(token, blanks);
    }
    complain("cannot read the token file %s: %s", path, problem ? problem : "it is empty");
    return NULL;
}

static void format_address(const session *session, char *address, size_t capacity)
{
    if (session->unix_path) {
        (void)snprintf(address, capacity, "unix:%s", session->unix_path);
        return;
    }
    const char *host = session->host ? session->host : "127.0.0.1";
    const char *colon = strchr(host, ':');
    bool bare_ipv6 = host[0] != '[' && colon && colon != strrchr(host, ':');
    (void)snprintf(address, capacity, bare_ipv6 ? "[%s]%s%s" : "%s%s%s", host,
                   session->port ? ":" : "", session->port ? session->port : "");
}

carom_client *session_client(session *session)
{
    if (session->client) return session->client;
    char address[1024];
    format_address(session, address, sizeof address);
    carom_client_options options = {.address = session->nodes ? session->nodes : address,
                                    .timeout_ms = session->timeout_ms};
    bytes token = {0};
    bool has_token = session->token_file && *session->token_file;
    if (has_token) options.token = read_token(session->token_file, &token);
    if (!has_token || options.token) {
        carom_error error;
        session->client = carom_client_connect(&options, &error);
        if (!session->client) complain_of(&error);
    }
    bytes_free(&token);
    return session->client;
}

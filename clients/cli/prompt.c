/* Commands typed at a terminal, or read from a script on standard input. */
#include <histedit.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli.h"
#include "line.h"

enum { HISTORY_LINES = 1000, COMPLETION_TIMEOUT_MS = 500, LIST_WIDTH = 80, QUIT = -1 };

typedef struct prompt {
    session *session;
    EditLine *editor; /* NULL for a script */
    History *history;
    char history_path[4096]; /* empty for none */
    bytes entry;             /* the command so far, terminated; it may span lines */
} prompt;

static prompt *prompt_of(EditLine *editor)
{
    void *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt;
}

static const char *prompt_text(EditLine *editor)
{
    return prompt_of(editor)->entry.size ? "  ...> " : "carom> ";
}

static bool append_text(bytes *text, const char *more, size_t size)
{
    if (!bytes_reserve(text, size + 1)) return false;
    bytes_append(text, more, size);
    text->data[text->size] = '\0';
    return true;
}

/* ---- Completion ---- */

static void list_completions(const completions *completions)
{
    size_t column = LIST_WIDTH;
    const char *each = completions->all.data;
    for (size_t i = 0; i < completions->count; i++, each += strlen(each) + 1) {
        size_t length = strlen(each), width = (length / 16 + 1) * 16;
        bool wraps = column + width > LIST_WIDTH;
        printf("%s%-*s", wraps ? "\n" : "", (int)width, each);
        column = (wraps ? 0 : column) + width;
    }
    printf("\n");
}

/* The bytes, in whole characters, that all completions start with. */
static size_t shared_length(const completions *completions)
{
    const char *first = completions->all.data, *each = first;
    size_t shared = strlen(first);
    for (size_t i = 0; i < completions->count; i++, each += strlen(each) + 1) {
        while (strncmp(first, each, shared) != 0 || (first[shared] & 0xC0) == 0x80) {
            if (shared-- == 0) return 0;
        }
    }
    return shared;
}

static unsigned char complete(EditLine *editor, wint_t key)
{
    (void)key;
    prompt *prompt = prompt_of(editor);
    const LineInfo *info = el_line(editor);
    bytes line = {0};
    completions completions = {0};
    if (append_text(&line, prompt->entry.data, prompt->entry.size) &&
        append_text(&line, info->buffer, (size_t)(info->cursor - info->buffer))) {
        carom_client_set_timeout(prompt->session->client, COMPLETION_TIMEOUT_MS);
        completions = line_complete(line.data, prompt->session->client);
        carom_client_set_timeout(prompt->session->client, prompt->session->timeout_ms);
    }
    unsigned char outcome = CC_ERROR;
    size_t shared = completions.count ? shared_length(&completions) : 0;
    if (shared > completions.typed) {
        completions.all.data[shared] = '\0';
        el_insertstr(editor, completions.all.data + completions.typed);
        outcome = CC_REFRESH;
    } else if (completions.count > 1) {
        list_completions(&completions);
        outcome = CC_REDISPLAY;
    }
    bytes_free(&completions.all);
    bytes_free(&line);
    return outcome;
}

/* ---- The editor ---- */

static void find_history(prompt *prompt)
{
    const char *chosen = getenv("CAROM_HISTORY"), *home = getenv("HOME");
    if (!chosen && !home) return;
    (void)snprintf(prompt->history_path, sizeof prompt->history_path, "%s%s",
                   chosen ? chosen : home, chosen ? "" : "/.carom_history");
}

static bool open_editor(prompt *prompt)
{
    EditLine *editor = prompt->editor = el_init("carom-cli", stdin, stdout, stderr);
    prompt->history = history_init();
    if (!editor || !prompt->history) return !complain("cannot set up the line editor");
    HistEvent event;
    history(prompt->history, &event, H_SETSIZE, HISTORY_LINES);
    history(prompt->history, &event, H_SETUNIQUE, 1);
    find_history(prompt);
    if (*prompt->history_path) history(prompt->history, &event, H_LOAD, prompt->history_path);
    el_set(editor, EL_CLIENTDATA, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT, prompt_text);
    el_set(editor, EL_HIST, history, prompt->history);
    /* The narrow form of this call never frees its copies of the strings. */
    el_wset(editor, EL_ADDFN, L"carom-complete", L"Complete a method, world or key", complete);
    el_set(editor, EL_BIND, "^I", "carom-complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor, NULL);
    printf("Type help for the methods, Tab to complete, and quit or Ctrl-D to leave.\n");
    return true;
}

static void remember(prompt *prompt, const char *entry)
{
    /* A token is never written to disk. */
    if (!prompt->history || strstr(entry, "\"token\"")) return;
    HistEvent event;
    history(prompt->history, &event, H_ENTER, entry);
    if (*prompt->history_path) history(prompt->history, &event, H_SAVE, prompt->history_path);
}

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal)
{
    interrupted = signal;
}

/* Ctrl-C drops the entry while it is typed. While a command runs, it ends the program. */
static bool read_typed_line(prompt *prompt)
{
    for (;;) {
        struct sigaction noting = {.sa_handler = note_interrupt}, usual;
        interrupted = 0;
        sigaction(SIGINT, &noting, &usual);
        int length;
        const char *line = el_gets(prompt->editor, &length);
        sigaction(SIGINT, &usual, NULL);
        if (line && !interrupted) return append_text(&prompt->entry, line, strlen(line));
        printf("\n");
        if (!interrupted) return false;
        prompt->entry.size = 0;
    }
}

static bool read_script_line(prompt *prompt)
{
    char *line = NULL;
    size_t capacity = 0;
    bool got =
        getline(&line, &capacity, stdin) > 0 && append_text(&prompt->entry, line, strlen(line));
    free(line);
    return got;
}

/* ---- Running ---- */

static bool is_blank_or_comment(const char *entry)
{
    entry += strspn(entry, " \t\r\n");
    return *entry == '\0' || *entry == '#';
}

/* At the end of the input an unfinished entry is run as it is, for its error. */
static bool read_entry(prompt *prompt)
{
    bytes *entry = &prompt->entry;
    entry->size = 0;
    while (prompt->editor ? read_typed_line(prompt) : read_script_line(prompt)) {
        if (is_blank_or_comment(entry->data)) entry->size = 0;
        if (entry->size && !line_is_unfinished(entry->data)) break;
    }
    while (entry->size && strchr("\r\n", entry->data[entry->size - 1])) {
        entry->data[--entry->size] = '\0';
    }
    return entry->size > 0;
}

static int run_words(session *session, char **words, size_t count)
{
    if (count == 2 && (strcmp(words[1], "quit") == 0 || strcmp(words[1], "exit") == 0)) return QUIT;
    command command;
    int status = command_parse((int)count, words, NULL, &command) ? command_run(session, &command)
                                                                  : EXIT_USAGE;
    command_free(&command);
    return status;
}

static int run_entry(prompt *prompt)
{
    static char program[] = "carom-cli";
    char *ends[] = {program, NULL};
    bytes words = {0};
    const char *problem = "out of memory";
    remember(prompt, prompt->entry.data);
    if (bytes_append(&words, (const void *)&ends[0], sizeof(char *))) {
        problem = line_split(prompt->entry.data, &words);
    }
    size_t count = words.size / sizeof(char *);
    if (!bytes_append(&words, (const void *)&ends[1], sizeof(char *))) problem = "out of memory";
    int status = problem ? complain("%s", problem)
                         : run_words(prompt->session, (char **)(void *)words.data, count);
    bytes_free(&words);
    (void)fflush(stdout);
    return status;
}

/* A script stops at its first failure; someone typing goes on. */
static int run_entries(prompt *prompt)
{
    while (read_entry(prompt)) {
        int status = run_entry(prompt);
        if (status == QUIT) break;
        if (status != EXIT_SUCCESS && !prompt->editor) return status;
    }
    return EXIT_SUCCESS;
}

int run_prompt(session *session)
{
    if (!session_client(session)) return EXIT_FAILURE;
    prompt prompt = {.session = session};
    bool typed = isatty(STDIN_FILENO);
    int status = !typed || open_editor(&prompt) ? run_entries(&prompt) : EXIT_FAILURE;
    if (prompt.editor) el_end(prompt.editor);
    if (prompt.history) history_end(prompt.history);
    bytes_free(&prompt.entry);
    return status;
}

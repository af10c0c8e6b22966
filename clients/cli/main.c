#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "cli.h"

int main(int count, char **arguments)
{
    /* The line editor needs the user's character set; numbers stay in the C locale. */
    (void)setlocale(LC_CTYPE, "");
    session session = {.timeout_ms = 30000, .token_file = getenv("CAROM_TOKEN_FILE")};
    command command;
    int status = EXIT_USAGE;
    if (command_parse(count, arguments, &session, &command)) {
        bool idle = !command.word_count && !command.help && !command.version;
        status = idle ? run_prompt(&session) : command_run(&session, &command);
    }
    command_free(&command);
    carom_client_close(session.client);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return complain("cannot write the result: %s", strerror(errno));
    }
    return status;
}

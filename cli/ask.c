#include "cli/ask.h"

#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/text.h"

#include <stdio.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

bool ask_about(const Record *record, Error *error)
{
    if (!isatty(STDIN_FILENO))
        return error_set(error, "there is no terminal to confirm at; add --yes if you mean it");
    if (!isatty(STDOUT_FILENO) || !isatty(STDERR_FILENO))
        return error_set(error, "the output is redirected, so you would not see what is asked; "
                                "leave that out, or add --yes if you mean it");
    receipt_text_record(record, TEXT_BRIEF);
    output_end_line();
    /* main reports a write that failed. */
    AUTO_ERROR Error unwritten = {0};
    return output_flush(&unwritten);
}

const char *ask_line(Arena *arena, const char *question)
{
    /* What was typed or pasted before the question was shown is no answer to it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    fprintf(stderr, "%s ", text_visible(arena, question));
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, stdin) < 0) {
        fputc('\n', stderr);
        return "";
    }
    return arena_copy(arena, line, strcspn(line, "\r\n"));
}

bool ask_yes(Arena *arena, const char *question)
{
    const char *answer = ask_line(arena, arena_printf(arena, "%s [y/N]", question));
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

/* Prints the simple commands of the script on standard input, for comparison with shfmt's. Each is
 * its line and then its words, with a NUL after each, and then a \3. */
#include "engine/base/file.h"
#include "engine/lang/shell/syntax.h"

#include <stdio.h>

static void print_script(const ShellScript *script);

static void print_substitutions(const ShellWord *word)
{
    VEC_EACH (part, word)
        if (part->script)
            print_script(part->script);
}

static void print_command(const ShellCommand *command)
{
    printf("%d%c", command->line, '\0');
    for (size_t at = command->keywords; at < command->unexpanded.len; at++) {
        VEC_EACH (part, &command->unexpanded.items[at])
            fputs(part->script ? GAP : part->text, stdout);
        putchar('\0');
    }
    putchar('\3');
}

static void print_script(const ShellScript *script)
{
    VEC_EACH (command, &script->commands) {
        if (!command->is_data)
            print_command(command);
        VEC_EACH (word, command->is_data ? &command->words : &command->unexpanded)
            print_substitutions(word);
        VEC_EACH (redirect, &command->redirects)
            print_substitutions(&(*redirect)->word);
        if (command->group)
            print_script(command->group);
    }
}

int main(void)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    AUTO_ERROR Error error = {0};
    if (!fd_read_all(0, 1 << 24, &text))
        return 2;
    const ShellScript *script = shell_parse(&arena, buf_text(&text), &error);
    if (script)
        print_script(script);
    else
        fputs(error.message, stderr);
    return !script;
}

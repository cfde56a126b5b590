/* cagecheck-net: all that CageCheck does on a network. `cagecheck` starts it; people do not. */
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "net/chat.h"
#include "net/proxy/proxy.h"

#include <stdio.h>

static const struct {
    const char *name, *summary;
    int (*run)(void);
} commands[] = {
    {"chat", "Put the question on standard input to a model", chat_main},
    {"proxy", "Judge and forward the requests of a caged agent", proxy_main},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: cagecheck-net COMMAND\n\n"
          "The part of CageCheck that uses the network. `cagecheck` starts it.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
}

int main(int argc, char **argv)
{
    const char *word = argc == 2 ? argv[1] : NULL;
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        if (text_equal(word, commands[i].name))
            return commands[i].run();
    if (text_equal(word, "--version"))
        return puts("cagecheck-net " CAGECHECK_VERSION) < 0 ? 2 : 0;
    bool asked = text_equal(word, "--help") || text_equal(word, "-h");
    print_usage(asked ? stdout : stderr);
    return asked ? 0 : 2;
}

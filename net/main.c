/* cagecheck-net: all that CageCheck does on a network. `cagecheck` starts it; people do not. */
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "net/chat.h"
#include "net/proxy/proxy.h"

#include <stdio.h>

static const char usage[] =
    "Usage: cagecheck-net COMMAND\n\n"
    "The part of CageCheck that uses the network. `cagecheck` starts it.\n\n"
    "Commands:\n"
    "  chat    Put the question on standard input to a model\n"
    "  proxy   Judge and forward the requests of a caged agent\n";

int main(int argc, char **argv)
{
    const char *word = argc == 2 ? argv[1] : "";
    if (text_equal(word, "chat"))
        return chat_main();
    if (text_equal(word, "proxy"))
        return proxy_main();
    if (text_equal(word, "--version"))
        return puts("cagecheck-net " CAGECHECK_VERSION) < 0 ? 2 : 0;
    bool asked = text_is_among(word, "--help -h");
    fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
}

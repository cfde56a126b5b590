/* Package managers run what they install. A name comes from the index that the user chose, but an
 * address or a file that was just fetched is a download like any other. */
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#define INSTALLS "install i add inject wheel download sync"
#define LAUNCHES "run dlx exec x"
#define NAMES_PACKAGE "--from --with -w --with-editable --with-requirements --spec -p --package"
#define NAMES_INDEX                                                                                \
    "-i --index --index-url --extra-index-url --default-index -f --find-links --registry --proxy " \
    "--channel --source"

static void judge_package(const Step *step, const char *word)
{
    static Pattern address = {"(?i)(?:^|[@= "
                              "]|^-[er])(?:(?:\\w++\\+)?(?:https?|ftp|git|ssh)://"
                              "|git(?:\\+git)?@[\\w.-]++:|(?:github|gitlab|bitbucket|gist):)"};
    const Shell *shell = step->shell;
    word = shell_fill(shell, word);
    const FileEffect *file = effects_latest(shell->effects, shell_path(shell, word));
    if ((file && file->is_fetched) ||
        (strchr(word, ':') && pattern_may_find(&address, bytes_of(word))))
        shell_doubt(shell, RULE_DYNAMIC_CODE, NULL,
                    "Installs and runs a download, which nobody has read. Name a package of the "
                    "index instead.");
}

void step_installs(const Step *step)
{
    bool launches = text_is_among(step->name, "uvx npx pnpx bunx"),
         installs = text_is_among(step->name, "dpkg rpm");
    if (!launches && !installs && !text_starts(step->name, "pip3.") &&
        !text_is_among(step->name, "pip pip3 uv pipx poetry pdm pipenv conda mamba micromamba npm "
                                   "pnpm yarn bun deno cargo apt apt-get dnf"))
        return;
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        const char *option = text_until(step->shell->arena, word, "=");
        bool takes_next = !strchr(word, '=') && at + 1 < step->words.len;
        if (!installs && !launches) {
            installs = text_is_among(word, INSTALLS);
            /* These run a script of the project's, and hand it the rest. */
            if (text_equal(word, "run") && text_is_among(step->name, "cargo npm pnpm yarn"))
                return;
            launches = text_is_among(word, LAUNCHES);
        } else if ((text_is_among(option, NAMES_INDEX) && !text_is_among(step->name, "dpkg rpm")) ||
                   (text_equal(word, "-c") &&
                    text_is_among(step->name, "conda mamba micromamba"))) {
            at += takes_next;
        } else if (text_is_among(option, NAMES_PACKAGE)) {
            judge_package(step, step->words.items[at += takes_next]);
        } else {
            judge_package(step, word);
            /* What follows the program that is launched is that program's. */
            if (launches && *word != '-')
                return;
        }
    }
}

#include "app/hook_commands.h"

#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/lang/codefile.h"
#include "engine/lang/shell/syntax.h"
#include "engine/policy/places.h"

#define READING                                                                                    \
    "help --help -h --version -V scan show diff log approvals report verify export rules presets " \
    "doctor complete"

/* Options are named without their dashes. */
typedef struct {
    const char *name;
    const char *verbs; /* its first operand, if it has one, is among these; or NULL for any */
    const char *flags, *valued;
    const char
        *paths; /* options whose value must lie in the project, where the agent works anyway */
    bool wraps; /* all from its first operand on is another command */
} Listed;

static const Listed listed[] = {
    {"check", NULL, "json sarif observe pytest", "j jobs python file stdin preset", "project keep"},
    {"try", NULL, "json", "c command stdin python", "in"},
    {"run", NULL, "tmp hide-secrets no-net dry-run list-presets allow-keychain version", "",
     "allow", true},
    {"gate", NULL, "json staged", "", ""},
    {"policy", "show path", "", "policy", ""},
    {"agent", "list diff log inbox", "json again wait", "repo", ""},
};

/* Any other command is refused too. These have words of their own, and are taken for a call
 * wherever they follow the program's name. */
static const struct {
    const char *name, *deed;
} deeds[] = {
    {"approve", "approve code"},
    {"reject", "record a decision"},
    {"apply", "apply a rehearsal's changes"},
    {"undo", "undo a rehearsal's changes"},
    {"forget", "erase a record"},
    {"share", "sign approvals with the user's key"},
    {"hook", "run or change the hook itself"},
};

/* After another option, --help might be its value; and after `run`'s program, it is that one's. */
static bool asks_for_help(Strings words)
{
    if (text_equal(words.items[0], "run") && words.len > 2)
        words.len = 2;
    VEC_EACH (word, &words)
        if (**word == '-' || shell_has_gap(*word))
            return text_equal(*word, "--help") || text_equal(*word, "-h");
    return false;
}

static bool is_in_project(Arena *arena, const char *path, const char *folder)
{
    const char *root = git_nearest_root(arena, folder), *home = places_find(arena).home;
    root = link_resolve(arena, root ? root : folder);
    return !strpbrk(path, GAP_OPEN "*?[") && path_within(link_resolve(arena, path), root) &&
           !(home && path_within(link_resolve(arena, home), root));
}

typedef struct {
    const char *name, *value; /* the value is NULL unless it stands in the same word */
} CalledOption;

static CalledOption option_in(Arena *arena, const Listed *command, const char *word)
{
    if (word[1] != '-' && !command->wraps)
        return (CalledOption){arena_copy(arena, word + 1, 1), text_or_null(word + 2)};
    word += strspn(word, "-");
    const char *equals = strchr(word, '=');
    return (CalledOption){text_until(arena, word, "="), equals ? equals + 1 : NULL};
}

/* The words that are not listed, or NULL. Adds the name of each option to `given`. */
static const char *unlisted_in(Arena *arena, const Listed *command, const OwnCall *call,
                               const char *folder, Strings *given)
{
    const char *verbs = command->verbs;
    for (size_t at = 1; at < call->words.len; at++) {
        const char *word = call->words.items[at];
        /* What only the shell knows may be an option. */
        if (*word == *GAP_OPEN && !codefile_is_named(word))
            return word;
        if (text_equal(word, "--") && !verbs)
            break;
        if (*word != '-' || !word[1]) {
            if (verbs && !text_is_among(word, verbs))
                return word;
            if (command->wraps)
                break;
            verbs = NULL;
            continue;
        }
        CalledOption option = option_in(arena, command, word);
        VEC_PUSH(arena, given, option.name);
        if (!option.value && text_is_among(option.name, command->flags))
            continue;
        bool is_path = text_is_among(option.name, command->paths);
        if (!is_path && !text_is_among(option.name, command->valued))
            return word;
        if (!option.value && ++at < call->words.len)
            option.value = call->words.items[at];
        if (is_path && option.value &&
            !is_in_project(arena, path_join(arena, call->folder, option.value), folder))
            return arena_printf(arena, "--%s %s", option.name, option.value);
    }
    return NULL;
}

static const char *judge_listed(Arena *arena, const Listed *command, const OwnCall *call,
                                const char *folder)
{
    Strings given = {0};
    const char *unlisted = unlisted_in(arena, command, call, folder, &given);
    if (unlisted)
        return arena_printf(
            arena, "run `cagecheck %s` with `%s`, which is not among what an agent may ask for",
            command->name, unlisted);
    if (call->redirected_by)
        return arena_printf(
            arena, "set %s, and so take `cagecheck %s` away from the user's policy or record",
            call->redirected_by, command->name);
    if (!text_equal(command->name, "try"))
        return NULL;
    if (!strings_contain(&given, "json"))
        return "let `cagecheck try` ask whether to apply; with --json it asks nothing, and passes";
    return strings_contain(&given, "in") || is_in_project(arena, call->folder, folder)
               ? NULL
               : "rehearse outside a project's folder";
}

const char *hook_command_deed(Arena *arena, const OwnCall *call, const char *folder)
{
    if (!call->words.len)
        return call->is_guess ? NULL : "open the console, where code is approved";
    const char *name = call->words.items[0];
    if (text_is_among(name, READING) || asks_for_help(call->words))
        return NULL;
    for (size_t at = 0; at < ARRAY_LEN(listed); at++)
        if (text_equal(name, listed[at].name))
            return judge_listed(arena, &listed[at], call, folder);
    for (size_t at = 0; at < ARRAY_LEN(deeds); at++)
        if (text_equal(name, deeds[at].name))
            return deeds[at].deed;
    return call->is_guess
               ? NULL
               : arena_printf(
                     arena,
                     "run `cagecheck %s`, which is not among the commands that an agent may call",
                     name);
}

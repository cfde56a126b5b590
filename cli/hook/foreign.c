#include "cli/hook/foreign.h"

#include "engine/base/text.h"
#include "engine/change/tool_call/patches.h"
#include "engine/lang/shell/syntax.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* Whether bash would take it, and it has become the call's command. */
static bool take_as_bash(Effects *effects, const char *text)
{
    AUTO_ERROR Error unreadable = {0};
    bool parses = shell_parse(&effects->arena, text, &unreadable);
    effects->command = parses ? text : NULL;
    return parses;
}

/* The program that does as this command of PowerShell does, or NULL. */
static const char *program_like(const char *name, bool *is_exact)
{
    static const struct {
        const char *names, *program;
        bool is_exact;
    } rows[] = {
        {"get-content gc type", "cat", true},
        {"get-childitem gci dir get-item test-path", "ls", true},
        {"get-location get-date", "pwd", true},
        {"write-output write-host", "echo", true},
        {"select-object sort-object measure-object format-table format-list", "true", true},
        {"cat ls pwd echo git make npm cargo go dotnet pytest python python3", NULL, true},
        {"remove-item ri del", "rm -r"},
        {"invoke-webrequest iwr invoke-restmethod irm", "curl"},
        {"invoke-expression iex", "sh"},
    };
    for (size_t at = 0; at < ARRAY_LEN(rows); at++)
        if (text_is_among(name, rows[at].names)) {
            *is_exact &= rows[at].is_exact;
            return rows[at].program;
        }
    *is_exact &= !*name;
    return NULL;
}

void hook_read_powershell(Effects *effects, const char *command)
{
    Arena *arena = &effects->arena;
    AUTO_BUF Buf bash = {0};
    /* Without these, the two languages part words alike. */
    bool is_exact = !strpbrk(command, "$`(){}[]@&<>,:#\\\r") && !strstr(command, "''") &&
                    !strstr(command, "\"\"");
    for (const char *at = command; *at; at++)
        is_exact &= (unsigned char)*at < 0x80;
    const char *rest = text_replace(arena, bytes_of(command), bytes_of("\\"), "/").data;
    rest = text_replace(arena, bytes_of(rest), bytes_of("$env:"), "$").data;
    while (*rest) {
        rest += strspn(rest, " \t");
        size_t name = strcspn(rest, " \t;|\n"), size = strcspn(rest, ";|\n");
        const char *program = program_like(text_lower(arena, (Bytes){rest, name}), &is_exact);
        size_t replaced = program ? name : 0;
        size += rest[size] != '\0';
        buf_add_text(&bash, text_or_empty(program));
        buf_add(&bash, rest + replaced, size - replaced);
        rest += size;
    }
    if (take_as_bash(effects, arena_strdup(arena, buf_text(&bash))) && is_exact)
        return;
    effects->unread =
        "this PowerShell cannot be scanned; only plain commands that read or build can";
    effects->instead = "Use the Bash tool or your file tools, or ask the user to run it.";
}

static bool looks_like_python(Arena *arena, const char *text)
{
    Strings lines = text_words(arena, text, "\n;");
    VEC_EACH (each, &lines) {
        const char *line = text_trim(arena, *each), *after = line + strspn(line, NAME_BYTES);
        if (text_starts(line, "import ") || text_starts(line, "from ") ||
            (after > line && (*after == '(' || text_starts(after, " = "))))
            return true;
    }
    return false;
}

void hook_read_typed(Effects *effects, const char *typed)
{
    Arena *arena = &effects->arena;
    const char *text = text_with_newlines(arena, bytes_of(typed)).data;
    /* A key alone answers a pager, or interrupts. */
    if (strlen(text) < 2)
        return;
    bool is_whole = text_ends(text, "\n") && !strpbrk(text, "\b\x15\x17\x1b\x7f");
    if (looks_like_python(arena, text))
        text = arena_printf(arena, "python3 -c %s", text_shell_word(arena, text));
    if (take_as_bash(effects, text) && is_whole)
        return;
    effects->unread = "what is typed is no whole line, so it cannot be scanned";
    effects->instead = "Type whole lines, or run the command in a call of its own.";
}

typedef struct {
    Arena *arena;
    Strings commands, patches;
} Cargo;

static bool is_own_patch(const char *text)
{
    return text_starts(text + strspn(text, " \t\r\n"), "*** Begin Patch");
}

static bool names_command(const char *key)
{
    return text_ends(key, "command") || text_ends(key, "cmd") ||
           text_is_among(key, "commands cmds commandline cmdline argv script shellscript");
}

/* A message or a document may quote a patch, and the MCP server's tools judge their own `code`. */
static bool is_patch(const char *key, const char *text)
{
    if (text_is_among(key, "code content body text prompt message description"))
        return false;
    return is_own_patch(text) || text_starts(text, "diff --git ") ||
           (text_starts(text, "--- ") && strstr(text, "\n+++ ")) ||
           (strchr(text, '\n') &&
            (text_starts(key, "patch") || text_ends(key, "patch") || text_ends(key, "diff")));
}

/* jansson bounds the depth. `key` is in lower case, with nothing between its words. */
static void search(Cargo *cargo, const char *key, json_t *value)
{
    Arena *arena = cargo->arena;
    const char *text = text_or_null(json_string_value(value)), *name;
    if (text && is_patch(key, text))
        VEC_PUSH(arena, &cargo->patches, text);
    else if (text && names_command(key))
        VEC_PUSH(arena, &cargo->commands, text);

    Strings words = {0};
    bool is_argv = names_command(key) && !text_ends(key, "s");
    for (size_t at = 0; at < json_array_size(value); at++) {
        json_t *item = json_array_get(value, at);
        if (is_argv && json_is_string(item))
            VEC_PUSH(arena, &words, json_string_value(item));
        else
            search(cargo, key, item);
    }
    if (words.len)
        VEC_PUSH(arena, &cargo->commands, text_shell_line(arena, &words));

    json_t *member;
    json_object_foreach (value, name, member) {
        Strings parts = text_words(arena, text_lower(arena, bytes_of(name)), "_-");
        search(cargo, text_join_all(arena, &parts, ""), member);
    }
}

bool hook_read_unknown(Effects *effects, const char *tool, json_t *input, bool is_vouched,
                       Error *error)
{
    Arena *arena = &effects->arena;
    Cargo cargo = {arena};
    search(&cargo, "", input);
    const char *kind = cargo.patches.len ? "patch" : cargo.commands.len ? "command" : NULL;
    if (!kind)
        return true;
    VEC_EACH (patch, &cargo.patches) {
        if (!is_own_patch(*patch))
            strings_printf(arena, &cargo.commands, "git apply <<<%s",
                           text_shell_word(arena, *patch));
        else if (!patches_follow_codex(effects, effects->start, *patch, error))
            return false;
    }
    if (take_as_bash(effects, text_join_all(arena, &cargo.commands, "\n")) && is_vouched)
        return true;
    effects->unread = arena_printf(
        arena, "the tool %.100s carries a %s, and what it does with that is not known", tool, kind);
    effects->instead =
        "Use your own shell or file tools. Or ask the user to install the hook again with "
        "`--known-tool NAME`, which judges this tool's calls as bash and patches.";
    return true;
}

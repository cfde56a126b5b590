#include "engine/command/presets.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <limits.h>
#include <pcre2.h>
#include <signal.h>
#include <string.h>

bool presets_expand(Arena *arena, const char *text, const char **path)
{
    AUTO_BUF Buf out = {0};
    bool whole = true;
    while (*text) {
        if (text[0] != '$' || !text[1] || !strchr(NAME_LETTERS "{*#$@!?-", text[1])) {
            buf_add_char(&out, *text++);
            continue;
        }
        bool braced = text[1] == '{';
        const char *name = text + 1 + braced;
        size_t size = strspn(name, NAME_LETTERS);
        if (!size || strchr(DIGITS, name[0]) || (braced && name[size] != '}'))
            return false;
        const char *value = getenv(arena_copy(arena, name, size));
        whole = whole && value && *value;
        if (whole && out.size <= PATH_MAX) /* Past that it names nothing anyway. */
            buf_add_text(&out, value);
        text = name + size + braced;
    }
    *path = whole && out.size <= PATH_MAX ? arena_strdup(arena, buf_text(&out)) : NULL;
    return true;
}

/* Whether a link takes this relative path out of the working folder. */
static bool leads_out(Arena *arena, const char *path)
{
    const char *base = file_real_path(arena, "."), *real = file_real_path(arena, path);
    return base && real && !path_within(real, base) &&
           !text_equal(real, path_normal(arena, path_join(arena, base, path)));
}

const OwnPreset *presets_own(const PresetsFile *file, const char *name)
{
    VEC_EACH (preset, &file->presets)
        if (text_equal(preset->name, name))
            return preset;
    return NULL;
}

/* Whoever wrote the working folder chose its links, so a relative path follows one out of it only
 * where the preset says so. */
static void add_path(Arena *arena, const PresetsFile *file, const PresetPath *entry, Strings *list,
                     Grants *grants)
{
    const char *path = NULL, *fault = NULL;
    if (!presets_expand(arena, entry->text, &path) || !path)
        VEC_PUSH(arena, &grants->unset, entry->text);
    else if (text_starts(path, "~/") || text_equal(path, "~"))
        fault = "~ does not expand here; write $HOME";
    else if (path[0] != '/' && !entry->eval_symlinks && leads_out(arena, path))
        fault = "a link takes it out of this folder; to follow it, set eval-symlinks";
    else
        VEC_PUSH(arena, list, path);
    if (fault)
        strings_printf(arena, &grants->warnings, "%s:%d: %s is left out: %s", file->path,
                       entry->line, entry->text, fault);
}

static bool add_preset(Arena *arena, const PresetsFile *file, const char *name, Grants *grants,
                       Error *error)
{
    if (strings_contain(&grants->presets, name))
        return true;
    VEC_PUSH(arena, &grants->presets, name);
    const OwnPreset *own = presets_own(file, name);
    if (!own)
        return presets_add_shipped(arena, name, grants) ||
               error_set(error,
                         "there is no preset '%s'; `cagecheck run --list-presets` lists them",
                         name);
    grants->allow_git |= own->allow_git;
    VEC_EACH (entry, &own->paths)
        add_path(arena, file, entry, &grants->allowed, grants);
    VEC_EACH (entry, &own->secrets)
        add_path(arena, file, entry, &grants->secrets, grants);
    return true;
}

static bool search(const char *pattern, const char *name, bool *found, Error *error)
{
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_INVALID_UTF, &cause, &offset, NULL);
    if (code) {
        pcre2_match_data *data = mem_require(pcre2_match_data_create(1, NULL));
        cause = pcre2_match(code, (PCRE2_SPTR)name, strlen(name), 0, 0, data, NULL);
        pcre2_match_data_free(data);
        pcre2_code_free(code);
        *found = cause >= 0;
        if (*found || cause == PCRE2_ERROR_NOMATCH)
            return true;
    }
    PCRE2_UCHAR said[256];
    pcre2_get_error_message(cause, said, sizeof said);
    return error_set(error, "the command-pattern %s cannot be used: %s", pattern, (char *)said);
}

static bool add_automatic(Arena *arena, const PresetsFile *file, const AutoPreset *rule,
                          const char *name, Grants *grants, Error *error)
{
    bool found = text_equal(rule->command, name);
    if (!found && rule->pattern && !search(rule->pattern, name, &found, error))
        return false;
    VEC_EACH (preset, &rule->presets)
        if (found && !add_preset(arena, file, *preset, grants, error))
            return false;
    return true;
}

/* A linked worktree keeps its index and HEAD under the common folder, and a submodule has a common
 * folder of its own, so that one folder is all that a commit writes. */
static void add_git(Arena *arena, Grants *grants)
{
    /* Git cannot be waited for under an inherited SIG_IGN, which the command is still to get. */
    sighandler_t given = signal(SIGCHLD, SIG_DFL);
    AUTO_ERROR Error error = {0};
    const char *folder = git_line(arena, ".", GIT_WORDS("rev-parse", "--git-common-dir"), &error);
    signal(SIGCHLD, given);
    if (folder)
        VEC_PUSH(arena, &grants->allowed, folder);
    else
        strings_printf(arena, &grants->warnings, "--allow-git allows nothing here (%s)",
                       error.message);
}

/* A project may keep its presets in its own tree, so this is no refusal. The folder counts too,
 * because there a link to the file can be replaced. */
static void warn_if_writable(Arena *arena, const char *presets, Grants *grants)
{
    const char *file = file_real_path(arena, presets);
    const char *folder = file_real_path(arena, path_folder(arena, presets));
    VEC_EACH (path, &grants->allowed) {
        const char *real = file && folder ? file_real_path(arena, *path) : NULL;
        if (real && (path_within(file, real) || path_within(folder, real))) {
            strings_printf(arena, &grants->warnings,
                           "the command can change %s, and with it what later runs may "
                           "write; keep that file outside %s",
                           presets, real);
            return;
        }
    }
}

bool presets_apply(Arena *arena, const PresetsFile *file, const char *command, Grants *grants,
                   Error *error)
{
    Strings named = grants->presets;
    grants->presets = (Strings){0};
    VEC_EACH (name, &named)
        if (!add_preset(arena, file, *name, grants, error))
            return false;
    VEC_EACH (rule, &file->automatic)
        if (!add_automatic(arena, file, rule, path_base(command), grants, error))
            return error_set(error, "%s:%d: %s", file->path, rule->line, error->message);
    if (grants->allow_git)
        add_git(arena, grants);
    if (file->path)
        warn_if_writable(arena, file->path, grants);
    return true;
}

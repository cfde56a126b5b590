#include "cli/hook/dialect.h"

#include "cli/hook/foreign.h"
#include "cli/hook/paths.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/edit.h"
#include "engine/change/tool_call/patches.h"

#include <fnmatch.h>
#include <limits.h>

typedef struct {
    Effects *effects;
    const json_t *fields;
    Error *error;
    bool is_geminis; /* its tools rewrite a path */
} Call;

static bool get_bytes(const Call *call, const json_t *fields, const char *key, Bytes *bytes)
{
    const json_t *value = json_object_get(fields, key);
    *bytes = (Bytes){json_string_value(value), json_string_length(value)};
    return bytes->data || error_set(call->error, "the tool's input has no text in `%s`", key);
}

static const char *get_text(const Call *call, const char *key)
{
    Bytes bytes;
    if (!get_bytes(call, call->fields, key, &bytes))
        return NULL;
    if (strlen(bytes.data) == bytes.size)
        return bytes.data;
    error_set(call->error, "the tool's `%s` holds a NUL", key);
    return NULL;
}

static const char *optional(const json_t *fields, const char *key)
{
    return text_or_null(json_text_at(fields, key));
}

static const char *absolute(const Call *call, const char *path)
{
    Arena *arena = &call->effects->arena;
    return path_within(path, "~") ? arena_printf(arena, "%s%s", places_find(arena).home, path + 1)
                                  : path_join(arena, call->effects->start, path);
}

static const char *get_path(const Call *call, const char *key)
{
    const char *path = get_text(
        call, !optional(call->fields, key) && optional(call->fields, "path") ? "path" : key);
    if (path && strlen(path) >= PATH_MAX) {
        error_set(call->error, "the tool's `%s` is too long for a path", key);
        return NULL;
    }
    Effects *effects = call->effects;
    if (path && call->is_geminis && !text_starts(path_normal(&effects->arena, path), "~/"))
        return hook_gemini_path(&effects->arena, effects->folder, path,
                                optional(call->fields, "old_string"), call->error);
    return path ? absolute(call, path) : NULL;
}

static bool read_shell(const Call *call)
{
    return (call->effects->command = get_text(call, "command"));
}

static bool read_powershell(const Call *call)
{
    const char *command = get_text(call, "command");
    if (command)
        hook_read_powershell(call->effects, command);
    return command;
}

/* With nothing to type, it only waits for output. */
static bool read_typed(const Call *call)
{
    const char *key = json_object_get(call->fields, "command") ? "command" : "chars";
    const char *typed = json_object_get(call->fields, key) ? get_text(call, key) : "";
    if (typed)
        hook_read_typed(call->effects, typed);
    return typed;
}

/* Claude Code's Monitor may watch something other than a command. */
static bool read_any_shell(const Call *call)
{
    return !json_object_get(call->fields, "command") || read_shell(call);
}

static bool read_nothing(const Call *call)
{
    (void)call;
    return true;
}

static bool read_file(const Call *call)
{
    Effects *effects = call->effects;
    const char *path = get_path(call, "file_path");
    if (path)
        effects->command =
            arena_printf(&effects->arena, "cat %s", text_shell_word(&effects->arena, path));
    return path;
}

static bool read_files(const Call *call)
{
    Arena *arena = &call->effects->arena;
    const json_t *list = json_object_get(call->fields, "include");
    Strings words = text_words(arena, "cat --", " ");
    for (size_t at = 0; at < json_array_size(list); at++)
        VEC_PUSH(arena, &words,
                 absolute(call, text_or_empty(json_string_value(json_array_get(list, at)))));
    call->effects->command = text_shell_line(arena, &words);
    return true;
}

/* Unless it gives only names, a search shows the lines of all that is under its path. */
static bool read_search(const Call *call)
{
    Arena *arena = &call->effects->arena;
    const char *path = optional(call->fields, "path"),
               *mode = optional(call->fields, "output_mode");
    path = path ? path : optional(call->fields, "dir_path");
    bool is_narrow = (mode && !text_equal(mode, "content")) || optional(call->fields, "glob") ||
                     optional(call->fields, "type") || optional(call->fields, "include_pattern");
    if (path)
        call->effects->command = arena_printf(arena, "grep -r%s . %s", is_narrow ? "l" : "",
                                              text_shell_word(arena, absolute(call, path)));
    return true;
}

static bool read_patch(const Call *call)
{
    const char *patch = get_text(call, "command");
    return patch && patches_follow_codex(call->effects, call->effects->start, patch, call->error);
}

/* Cursor's form is not documented: the patch is the input itself, or a member of any name. */
static bool read_any_patch(const Call *call)
{
    return hook_read_unknown(call->effects, "ApplyPatch", (json_t *)call->fields, true,
                             call->error) &&
           (call->effects->command || error_set(call->error, "the tool's input holds no patch"));
}

static bool read_write(const Call *call)
{
    const char *path = get_path(call, "file_path");
    Bytes content;
    if (!path || !get_bytes(call, call->fields, "content", &content))
        return false;
    effects_write(call->effects, path, content);
    return true;
}

static bool read_delete(const Call *call)
{
    const char *path = get_path(call, "file_path");
    return path && effects_add(call->effects, FILE_REMOVED, path);
}

static bool get_replacement(const Call *call, const json_t *fields, Replacement *edit)
{
    edit->all = json_is_true(json_object_get(fields, "replace_all")) ||
                json_is_true(json_object_get(fields, "allow_multiple")) ||
                json_number_value(json_object_get(fields, "expected_replacements")) > 1;
    return get_bytes(call, fields, "old_string", &edit->old) &&
           get_bytes(call, fields, "new_string", &edit->new);
}

static bool read_edit(const Call *call)
{
    const char *path = get_path(call, "file_path");
    Replacement edit;
    return path && get_replacement(call, call->fields, &edit) &&
           edit_replace(call->effects, path, &edit, 1, call->error);
}

static bool read_edits(const Call *call)
{
    const char *path = get_path(call, "file_path");
    const json_t *list = json_object_get(call->fields, "edits");
    size_t count = json_array_size(list);
    if (!json_is_array(list))
        return error_set(call->error, "the tool's input has no list in `edits`");
    Replacement *edits = arena_alloc(&call->effects->arena, (count + 1) * sizeof *edits);
    for (size_t at = 0; at < count; at++)
        if (!get_replacement(call, json_array_get(list, at), &edits[at]))
            return false;
    return path && edit_replace(call->effects, path, edits, count, call->error);
}

static bool read_cell(const Call *call)
{
    const char *path = get_path(call, "notebook_path"), *mode = optional(call->fields, "edit_mode");
    CellEdit edit = {mode ? mode : "replace", optional(call->fields, "cell_id"),
                     optional(call->fields, "cell_type")};
    if (!path ||
        (!text_equal(mode, "delete") && !get_bytes(call, call->fields, "new_source", &edit.source)))
        return false;
    edit_cell(call->effects, path, &edit);
    return true;
}

/* One table serves every agent, since one may run another's hooks. */
static const struct {
    const char *names;
    bool (*read)(const Call *call);
    bool takes_folder;
} tools[] = {
    {"Bash Shell run_shell_command", read_shell, true},
    {"Monitor", read_any_shell},
    {"PowerShell", read_powershell, true},
    {"write_stdin", read_typed},
    {"Write write_file", read_write},
    {"Edit replace StrReplace", read_edit},
    {"MultiEdit", read_edits},
    {"NotebookEdit", read_cell},
    {"apply_patch", read_patch},
    {"ApplyPatch", read_any_patch},
    {"Delete", read_delete},
    {"Read read_file", read_file},
    {"read_many_files", read_files},
    {"Grep grep_search", read_search},
    /* Their command or script only leads to other calls, which come here in their turn. */
    {"SlashCommand Skill Workflow", read_nothing},
};

bool hook_dialect_is_cursor(const char *agent, const json_t *input)
{
    return text_equal(agent, "cursor") || json_object_get(input, "cursor_version");
}

bool hook_dialect_is_bare_command(const json_t *input)
{
    return text_equal(optional(input, "hook_event_name"), "beforeShellExecution");
}

static void find_folders(const char *agent, const json_t *input, const Call *call, bool stays)
{
    static const char *const keys[] = {"dir_path", "cwd", "workdir", "working_directory"};
    Effects *effects = call->effects;
    Arena *arena = &effects->arena;
    const char *given = optional(input, "cwd");
    if (!given)
        given = json_string_value(json_array_get(json_object_get(input, "workspace_roots"), 0));
    effects->start = places_absolute(arena, places_find(arena).home, given ? given : ".");
    effects->folder =
        text_equal(agent, "codex")
            ? hook_codex_folder(arena, effects->start, optional(input, "transcript_path"))
            : effects->start;
    const char *start = effects->start;
    for (size_t at = 0; at < ARRAY_LEN(keys) && !stays; at++)
        if (optional(call->fields, keys[at]))
            start = absolute(call, optional(call->fields, keys[at]));
    effects->start = start;
}

bool hook_dialect_read(const char *agent, const json_t *input, const Strings *known,
                       Effects *effects, Error *error)
{
    bool is_bare = hook_dialect_is_bare_command(input), is_vouched = false;
    const char *name = is_bare ? "Shell" : optional(input, "tool_name");
    json_t *fields = json_object_get(input, "tool_input");
    Call call = {effects, is_bare ? input : fields, error, text_equal(agent, "gemini")};
    if (!name)
        return error_set(error, "the input has no `tool_name`");
    size_t row = 0;
    while (row < ARRAY_LEN(tools) && !text_is_among(name, tools[row].names))
        row++;
    bool is_known = row < ARRAY_LEN(tools);
    find_folders(agent, input, &call, is_known && !tools[row].takes_folder);
    /* Codex calls no hook for write_stdin, and Cursor gives only the length of what it types. */
    effects->is_typed_into = text_equal(agent, "codex") || hook_dialect_is_cursor(agent, input);
    if (is_known)
        return tools[row].read(&call);
    VEC_EACH (glob, known)
        is_vouched |= fnmatch(*glob, name, 0) == 0;
    return hook_read_unknown(effects, name, fields, is_vouched, error);
}

static const char *first_of(const json_t *fields, const char *const *keys)
{
    while (*keys && !optional(fields, *keys))
        keys++;
    return *keys ? optional(fields, *keys) : NULL;
}

Claim hook_dialect_claim(const char *agent, const json_t *input)
{
    static const char *const ids[] = {"session_id", "conversation_id", NULL};
    static const char *const reasons[] = {"description", "instruction", "justification",
                                          "explanation", NULL};
    const char *name = json_object_get(input, "cursor_version") ? "cursor" : claim_product(agent);
    return (Claim){name, first_of(input, ids),
                   first_of(json_object_get(input, "tool_input"), reasons)};
}

#include "cli/hook_dialect.h"

#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/edit.h"
#include "engine/change/tool_call/patch.h"

#include <limits.h>

typedef struct {
    Effects *effects;
    const json_t *fields;
    Error *error;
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
    return text_starts(path, "~/") ? path_join(arena, places_find(arena).home, path + 2)
                                   : path_join(arena, call->effects->folder, path);
}

static const char *get_path(const Call *call, const char *key)
{
    const char *path = get_text(
        call, !optional(call->fields, key) && optional(call->fields, "path") ? "path" : key);
    if (path && strlen(path) >= PATH_MAX) {
        error_set(call->error, "the tool's `%s` is too long for a path", key);
        return NULL;
    }
    return path ? absolute(call, path) : NULL;
}

static bool read_shell(const Call *call)
{
    static const char *const folder_keys[] = {"dir_path", "cwd", "workdir", "working_directory"};
    const char *command = get_text(call, "command"), *folder = call->effects->folder;
    for (size_t at = 0; at < ARRAY_LEN(folder_keys); at++)
        if (optional(call->fields, folder_keys[at]))
            folder = absolute(call, optional(call->fields, folder_keys[at]));
    call->effects->command = command;
    call->effects->start = folder;
    return command;
}

static bool read_file(const Call *call)
{
    Effects *effects = call->effects;
    const char *path = get_path(call, "file_path");
    effects->start = effects->folder;
    if (path)
        effects->command =
            arena_printf(&effects->arena, "cat %s", text_shell_word(&effects->arena, path));
    return path;
}

static bool read_patch(const Call *call)
{
    const char *patch = get_text(call, "command");
    return patch && patch_apply(call->effects, call->effects->folder, patch, call->error);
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
    const char *name;
    bool (*read)(const Call *call);
} tools[] = {
    {"Bash", read_shell},        {"Shell", read_shell},       {"run_shell_command", read_shell},
    {"Write", read_write},       {"write_file", read_write},  {"Edit", read_edit},
    {"replace", read_edit},      {"StrReplace", read_edit},   {"MultiEdit", read_edits},
    {"NotebookEdit", read_cell}, {"apply_patch", read_patch}, {"Delete", read_delete},
    {"Read", read_file},         {"read_file", read_file},
};

/* Cursor's own event for a command, which has no tool around it. */
static bool is_bare_command(const json_t *input)
{
    return text_equal(optional(input, "hook_event_name"), "beforeShellExecution");
}

bool hook_dialect_read(const json_t *input, Effects *effects, Error *error)
{
    Arena *arena = &effects->arena;
    const char *given = optional(input, "cwd"), *name = optional(input, "tool_name");
    if (!given)
        given = json_string_value(json_array_get(json_object_get(input, "workspace_roots"), 0));
    effects->folder = places_absolute(arena, places_find(arena).home, given ? given : ".");
    Call call = {effects, json_object_get(input, "tool_input"), error};
    if (is_bare_command(input)) {
        call.fields = input;
        return read_shell(&call);
    }
    if (!name)
        return error_set(error, "the input has no `tool_name`");
    for (size_t at = 0; at < ARRAY_LEN(tools); at++)
        if (text_equal(tools[at].name, name))
            return tools[at].read(&call);
    return true;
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

bool hook_dialect_answer(const char *agent, const json_t *input, const HookRuling *ruling,
                         json_t **answer)
{
    /* Cursor also runs Claude Code's hooks. Silence would stop its call. */
    bool cursor = text_equal(agent, "cursor") || json_object_get(input, "cursor_version");
    *answer = cursor && ruling->outcome == HOOK_PASS ? json_object() : NULL;
    if (ruling->outcome != HOOK_HOLD)
        return ruling->outcome == HOOK_PASS;
    AUTO_FREE char *reason =
        mem_printf("%sAllowing it here lets this one call go on, and records no approval.",
                   buf_text(&ruling->for_user));
    if (cursor && is_bare_command(input))
        *answer = json_pack("{ss, ss}", "permission", "ask", "user_message", reason);
    else if (!cursor && text_equal(agent, "claude"))
        *answer = json_pack("{s{ss, ss, ss}}", "hookSpecificOutput", "hookEventName", "PreToolUse",
                            "permissionDecision", "ask", "permissionDecisionReason", reason);
    else if (!cursor && text_equal(agent, "gemini"))
        *answer =
            json_pack("{ss, ss, ss}", "decision", "ask", "reason", reason, "systemMessage", reason);
    return *answer != NULL;
}

#include "cli/mcp/tool.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

enum { MOST_ITEMS = 256 };

static const Tool *const tools[] = {&tool_check_python, &tool_get_receipt, &tool_read_file,
                                    &tool_list_dir,     &tool_write_file,  &tool_try_code};

RemedyTerms tool_terms = {
    [REMEDY_PYTHON] = "by asking the user to start the server with --python",
    [REMEDY_PROJECT] = "in `project`",
    [REMEDY_PYTEST] = "`pytest`",
    [REMEDY_FILE] = "in `files`",
    [REMEDY_FILE_COPY] = "`files`",
    [REMEDY_STDIN] = "in `stdin`",
    [REMEDY_ARGUMENTS] = "in `args`",
    [REMEDY_FOLDER] = "by asking the user to start the server with --root",
    [REMEDY_PICK] = "in `pick`",
    [REMEDY_INTO] = "in `into`",
    [REMEDY_TRY] = "try_code",
};

const char *tool_word(const json_t *json)
{
    const char *text = json_string_value(json);
    return text && strlen(text) == json_string_length(json) ? text : NULL;
}

static bool fits(ParameterKind kind, json_t *json)
{
    double number = json_number_value(json);
    bool all_fit = json_array_size(json) + json_object_size(json) <= MOST_ITEMS;
    switch (kind) {
    case PARAMETER_TEXT:
        return json_is_string(json);
    case PARAMETER_WORD:
        return tool_word(json);
    case PARAMETER_COUNT:
        return number >= 1 && number <= INT32_MAX && number == (int32_t)number;
    case PARAMETER_FLAG:
        return json_is_boolean(json);
    case PARAMETER_WORDS:
        for (size_t at = 0; at < json_array_size(json); at++)
            all_fit &= tool_word(json_array_get(json, at)) != NULL;
        return json_is_array(json) && all_fit;
    default:
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
            all_fit &= json_is_string(json_object_iter_value(at));
        return json_is_object(json) && all_fit;
    }
}

static const struct {
    const char *words;
    const char *type;
    const char *texts; /* the keyword that describes its members, or NULL */
} kinds[] = {
    [PARAMETER_TEXT] = {"a string", "string"},
    [PARAMETER_WORD] = {"a string without NUL", "string"},
    [PARAMETER_COUNT] = {"a whole number from 1 to 2147483647", "integer"},
    [PARAMETER_FLAG] = {"true or false", "boolean"},
    [PARAMETER_WORDS] = {"an array of up to 256 strings without NUL", "array", "items"},
    [PARAMETER_FILES] = {"an object of up to 256 strings", "object", "additionalProperties"},
};

const Tool *tool_find(const char *name)
{
    for (size_t at = 0; at < ARRAY_LEN(tools); at++)
        if (text_equal(tools[at]->name, name))
            return tools[at];
    return NULL;
}

static bool knows(const Tool *tool, const char *name, Error *error)
{
    AUTO_BUF Buf names = {0};
    for (const ToolParameter *each = tool->parameters; each->name; each++) {
        if (text_equal(each->name, name))
            return true;
        buf_printf(&names, "%s%s", names.size ? ", " : "", each->name);
    }
    return error_set(error, "%s has no argument '%.64s'; it takes %s", tool->name, name,
                     buf_text(&names));
}

bool tool_accepts(const Tool *tool, json_t *arguments, Error *error)
{
    for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at))
        if (!knows(tool, json_object_iter_key(at), error))
            return false;
    for (const ToolParameter *each = tool->parameters; each->name; each++) {
        json_t *value = json_object_get(arguments, each->name);
        /* Some models fill what they leave out with null. */
        bool absent = !value || json_is_null(value);
        if (absent ? each->required : !fits(each->kind, value))
            return error_set(error, "%s needs '%s' to be %s", tool->name, each->name,
                             kinds[each->kind].words);
    }
    return true;
}

static json_t *schema_of(const Tool *tool)
{
    json_t *properties = json_object(), *required = json_array();
    for (const ToolParameter *each = tool->parameters; each->name; each++) {
        json_t *property =
            json_pack("{ss, ss}", "type", kinds[each->kind].type, "description", each->description);
        if (kinds[each->kind].texts)
            json_object_set_new(property, kinds[each->kind].texts,
                                json_pack("{ss}", "type", "string"));
        json_object_set_new(properties, each->name, property);
        if (each->required)
            json_array_append_new(required, json_string(each->name));
    }
    return json_pack("{ss, so, so, sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

json_t *tool_list(void)
{
    json_t *list = json_array();
    for (size_t at = 0; at < ARRAY_LEN(tools); at++) {
        const Tool *tool = tools[at];
        json_array_append_new(
            list,
            mem_require(json_pack("{ss, ss, so, s{sb, sb, sb}}", "name", tool->name, "description",
                                  tool->description, "inputSchema", schema_of(tool), "annotations",
                                  "readOnlyHint", !tool->writes && !tool->is_slow,
                                  "destructiveHint", tool->writes, "openWorldHint", false)));
    }
    return list;
}

/* Where a result has structured content, Codex shows its model nothing else. So the text goes in
 * too: first, since a long result is cut, and without what it quotes from the receipt. */
static json_t *with_advice(Arena *arena, Bytes text, json_t *receipt)
{
    Strings lines = text_split(arena, bytes_of(text_valid(arena, text)), '\n'), kept = {0};
    for (size_t at = 0; at < lines.len; at++) {
        bool is_label = text_ends(lines.items[at], ":") && at + 1 < lines.len &&
                        text_starts(lines.items[at + 1], "| ");
        if (!is_label && !text_starts(lines.items[at], "| "))
            VEC_PUSH(arena, &kept, lines.items[at]);
    }
    json_t *all = mem_require(json_pack("{ss}", "advice", text_join_all(arena, &kept, "\n")));
    json_object_update(all, receipt);
    return all;
}

static json_t *result_of(Bytes text, json_t *receipt, bool is_error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_JSON json_t *structured = receipt ? with_advice(&arena, text, receipt) : NULL;
    return mem_require(json_pack("{s[{ss, ss}], sO*, sb}", "content", "type", "text", "text",
                                 text_valid(&arena, text), "structuredContent", structured,
                                 "isError", is_error));
}

json_t *tool_failure(const char *message)
{
    AUTO_ARENA Arena arena = {0};
    return result_of(secrets_mask(&arena, bytes_of(message)), NULL, true);
}

json_t *tool_call(Desk *desk, const Tool *tool, json_t *arguments, const json_t *caller)
{
    AUTO_ERROR Error error = {0};
    CLEANUP(policy_free) Policy policy = {0};
    if (desk->db && db_has_moved(desk->db))
        db_close(&desk->db);
    if ((!desk->db && !(desk->db = db_open(NULL, DB_WRITE, &error))) ||
        (!desk->agent && !policy_load(desk->policy, &policy, &error))) {
        error_set(&error, "Nothing was done, and only the user can mend this: %s", error.message);
        return tool_failure(error.message);
    }
    ToolUse use = {desk, tool->name, arguments, desk->agent ? desk->agent->policy : &policy};
    const char *conversation = json_text_at(caller, "conversation");
    claim_set((Claim){json_text_at(caller, "agent"), conversation ? conversation : desk->connection,
                      tool_text(&use, "purpose").data, desk->root.path});
    json_t *result = tool->run(&use, &error)
                         ? result_of(buf_bytes(&use.text), use.structured, use.is_error)
                         : tool_failure(error_word(&error, tool_terms));
    claim_set((Claim){0});
    json_decref(use.structured);
    buf_free(&use.text);
    arena_free(&use.arena);
    return result;
}

Bytes tool_text(const ToolUse *use, const char *name)
{
    const json_t *value = json_object_get(use->arguments, name);
    return (Bytes){json_string_value(value), json_string_length(value)};
}

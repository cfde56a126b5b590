#include "engine/change/tool_call/writes.h"

#include "engine/base/digest.h"
#include "engine/base/json.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/syntax.h"

/* To the scan a relative write stays in the cage. In the real folder it has a target. */
static Bytes in_its_folder(Arena *arena, const Program *program)
{
    AUTO_JSON json_t *folder =
        json_string(text_valid(arena, bytes_of(shell_spell(arena, program->folder))));
    AUTO_FREE char *quoted = mem_require(json_dumps(folder, JSON_ENCODE_ANY));
    return bytes_of(
        arena_printf(arena, "__import__('os').chdir(%s)\n%s", quoted, program->text.data));
}

void writes_of_python(Effects *effects, const Policy *policy, const Program *program)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unreadable = {0};
    Findings findings = {&arena, policy};
    Source source;
    if (intake_decode(&arena, in_its_folder(&arena, program), &source, &unreadable))
        language_scan(&source, NULL, &findings);
    VEC_EACH (finding, &findings.list) {
        const char *path = finding->target;
        if ((finding->rule != RULE_OUTSIDE_WRITE && finding->rule != RULE_POLICY_TAMPER) || !path ||
            *path != '/')
            continue;
        if (text_ends(path, FINDING_UNKNOWN) && strstr(program->text.data, ".py"))
            path = arena_printf(&arena, "%s.py", path);
        FileEffect *file = effects_add(effects, FILE_UNKNOWN, path);
        file->why = "the Python in this command writes it";
        file->line = program->line;
    }
}

const char *writes_as_command(Arena *arena, const FileEffect *file)
{
    const char *name = text_shell_word(arena, file->name), *why;
    if (file->kind != FILE_WRITTEN)
        return arena_printf(arena, "%s %s\n", file->kind == FILE_REMOVED ? "rm" : "touch", name);
    Bytes old = effects_read_disk(arena, file->path, INTAKE_LIMIT, &why), after = file->after, line;
    Map lines = {0};
    for (Bytes rest = old; rest.size && line_next(&rest, &line);)
        map_add(arena, &lines, line);
    AUTO_BUF Buf added = {0};
    while (line_next(&after, &line))
        if (!map_get(&lines, line))
            line_add(&added, line);
    const char *end = arena_printf(arena, "END_%.16s", digest_sha256(arena, file->after));
    return arena_printf(arena, "cat >> %s <<'%s'\n%s%s\n", name, end,
                        text_valid(arena, buf_bytes(&added)), end);
}

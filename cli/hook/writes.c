#include "cli/hook/writes.h"

#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/shell.h"
#include "engine/lang/intake/intake.h"

#include <string.h>

static FindingList scan_text(Arena *arena, const Policy *policy, const char *top, Bytes text)
{
    AUTO_ERROR Error unreadable = {0};
    Findings findings = {arena, policy, .top = top};
    Source source;
    if (intake_decode(arena, text, &source, &unreadable))
        language_scan(&source, NULL, &findings);
    return findings.list;
}

/* To the scan a relative write stays in the cage. After a move to the real folder it has a target.
 */
static Bytes in_its_folder(Arena *arena, const Program *program)
{
    AUTO_JSON json_t *folder =
        json_string(text_valid(arena, bytes_of(shell_spell(arena, program->folder))));
    AUTO_FREE char *quoted = mem_require(json_dumps(folder, JSON_ENCODE_ANY));
    return bytes_of(
        arena_printf(arena, "__import__('os').chdir(%s)\n%s", quoted, program->text.data));
}

static void add_writes(Effects *effects, const Policy *policy, const char *top,
                       const Program *program)
{
    AUTO_ARENA Arena arena = {0};
    FindingList list = scan_text(&arena, policy, top, program->text);
    /* It is refused anyway, with a receipt that says more. */
    if (findings_count(&list, ACTION_BLOCK))
        return;
    list = scan_text(&arena, policy, NULL, in_its_folder(&arena, program));
    VEC_EACH (finding, &list) {
        const char *path = finding->target;
        if ((finding->rule != RULE_OUTSIDE_WRITE && finding->rule != RULE_POLICY_TAMPER) || !path ||
            *path != '/')
            continue;
        if (text_ends(path, FINDING_UNKNOWN) && strstr(program->text.data, ".py"))
            path = arena_printf(&arena, "%s.py", path);
        effects_obscure(effects, FILE_UNKNOWN, path, "the Python in this command writes it");
    }
}

void hook_add_writes(Effects *effects, const Policy *policy, const char *top)
{
    VEC_EACH (program, &effects->programs)
        if (!program->path)
            add_writes(effects, policy, top, program);
}

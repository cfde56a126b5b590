/* A hook's input gives the call's effects or an error. Text that is no JSON is a command, or a
 * patch in Codex's form. Nothing is run, written or recorded. */
#include "app/hook_commands.h"
#include "app/hook_guard.h"
#include "cli/hook/dialect.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/surrogates.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/patches.h"
#include "engine/change/tool_call/writes.h"
#include "engine/policy/workplace.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO_BUF Buf mended = {0};
    buf_add(&mended, text, size);
    surrogates_mend(&mended);
    AUTO_JSON json_t *input = json_load_bounded(buf_bytes(&mended), JSON_ALLOW_NUL, NULL);
    if (!input)
        input = json_pack("{s:s, s:{s:s}}", "tool_name", *text == '*' ? "apply_patch" : "Bash",
                          "tool_input", "command", text);
    const char *project = fuzz_project(), *agents[] = {"claude", "codex", "gemini", "cursor"};
    (void)json_object_set_new(input, "cwd", json_string(project));
    const char *agent = agents[size % ARRAY_LEN(agents)];
    const Policy *policy = fuzz_policy();
    Workplace place = {project, project, .is_live = true, .own_deed = hook_command_deed};
    Findings findings = {&arena, workplace_policy(&arena, policy, place)};
    AUTO_EFFECTS Effects effects = {.findings = &findings};
    (void)hook_dialect_claim(agent, input);
    if (!hook_dialect_read(agent, input, &(Strings){0}, &effects, &error) ||
        (effects.command && !patches_follow_shell(&effects, &error))) {
        fuzz_require(error.message);
        return 0;
    }
    VEC_EACH (program, &effects.programs)
        if (!program->path)
            writes_of_python(&effects, policy, program);
    (void)hook_guard(&effects, policy);
    VEC_EACH (file, &effects.files)
        fuzz_require(text_equal((*file)->name, path_normal(&arena, (*file)->name)));
    return 0;
}

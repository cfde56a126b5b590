#include "engine/lang/shell/scan/scan.h"

#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/decode.h"
#include "engine/lang/raw_text.h"
#include "engine/lang/shell/scan/follow.h"
#include "engine/lang/shell/scan/step.h"
#include "engine/lang/within.h"

/* To install and to publish are what such files are for, so doubts and outside writes pass. */
static void scan_new_commands(Effects *effects, const FileEffect *file, Findings *findings)
{
    enum { MOST_COMMANDS = 2000 };
    Arena *arena = &effects->arena;
    const char *why;
    Findings all = {arena, findings->policy, .top = findings->top};
    Map old = {0};
    size_t count = 0;
    for (Bytes rest = file->after, line; count < MOST_COMMANDS && line_next(&rest, &line);) {
        AUTO_ARENA Arena scratch = {0};
        Bytes commands = shell_within_line(&scratch, file->name, line);
        if (commands.size && !count++)
            for (Bytes had = effects_read_disk(arena, file->path, INTAKE_LIMIT, &why), each;
                 had.size && line_next(&had, &each);)
                map_add(arena, &old, each);
        if (commands.size && !map_get(&old, line))
            language_scan_within(&language_shell, commands,
                                 (Within){.line = file->line, path_folder(arena, file->name)},
                                 &all);
    }
    VEC_EACH (finding, &all.list)
        if (finding->rule == RULE_DYNAMIC_CODE ||
            (finding->action == ACTION_BLOCK && finding->rule != RULE_OUTSIDE_WRITE &&
             finding->rule != RULE_SECRET_ENV_READ))
            findings_add_within(findings, *finding, ACTION_NOTE, ACTION_HOLD);
}

void shell_scan_written(Effects *effects, const FileEffect *file, Findings *findings)
{
    Arena *arena = &effects->arena;
    if (file->kind != FILE_WRITTEN || codefile_is(file->name, file->after))
        return;
    scan_new_commands(effects, file, findings);
    /* In a file of secrets, only what is surely real may have come from somewhere else. */
    bool belongs = secrets_is_path(file->name, &findings->policy->secret_paths);
    SecretList secrets = (belongs ? secrets_find_sure : secrets_find)(arena, file->after);
    const char *why;
    Bytes old = secrets.len ? effects_read_disk(arena, file->path, INTAKE_LIMIT, &why) : (Bytes){0};
    VEC_EACH (secret, &secrets) {
        Bytes value = secrets_value(file->after, secret);
        if (!old.data || !memmem(old.data, old.size, value.data, value.size))
            findings_add(findings, (Finding){RULE_HARDCODED_SECRET, .line = file->line,
                                             .target = secret->kind});
    }
}

/* Then it is judged with that file or program. */
static bool is_in_known_text(const Effects *effects, Bytes value)
{
    VEC_EACH (file, &effects->files)
        if ((*file)->kind == FILE_WRITTEN &&
            memmem((*file)->after.data, (*file)->after.size, value.data, value.size))
            return true;
    VEC_EACH (program, &effects->programs)
        if (memmem(program->text.data, program->text.size, value.data, value.size))
            return true;
    return false;
}

bool shell_scan_live(Effects *effects, Error *error)
{
    enum { MOST_SOUGHT = 100 };
    static const char *const storing[] = {"git ", "write", "append", "config", NULL};
    if (!shell_follow(effects, error))
        return false;
    VEC_EACH (file, &effects->files)
        if ((*file)->line)
            shell_scan_written(effects, *file, effects->findings);
    Bytes text = bytes_of(effects->command);
    SecretList secrets = effects->files.len || effects->commits || text_has_any(text.data, storing)
                             ? secrets_find_sure(&effects->arena, text)
                             : (SecretList){0};
    for (size_t at = 0; at < secrets.len && at < MOST_SOUGHT; at++)
        if (!is_in_known_text(effects, secrets_value(text, &secrets.items[at])))
            findings_add(effects->findings,
                         (Finding){RULE_HARDCODED_SECRET, .target = secrets.items[at].kind,
                                   .line = (int)line_number_at(text, secrets.items[at].start)});
    return true;
}

static void scan_script(Effects *effects, Error *error)
{
    enum { MOST_PROGRAMS = 500 };
    Findings *findings = effects->findings;
    const Workplace *workplace = findings->policy->workplace;
    if (shell_follow(effects, error) && effects->programs.len > MOST_PROGRAMS)
        error_set(error, "it has more than %d pieces of Python", MOST_PROGRAMS);
    for (size_t at = 0; at < effects->programs.len && at < MOST_PROGRAMS; at++) {
        const Program *program = &effects->programs.items[at];
        Bytes text = program->text;
        language_scan_within(
            program->language,
            program->only_examples ? effects_examples(&effects->arena, text) : text,
            (Within){bytes_of(effects->command), program->line,
                     shell_without_gaps(&effects->arena, program->folder, FINDING_UNKNOWN)},
            findings);
    }
    VEC_EACH (call, &effects->own_calls) {
        OwnCall placed = *call;
        placed.folder =
            path_join(&effects->arena, workplace->top ? workplace->top : "/", call->folder);
        const char *deed = workplace->own_deed
                               ? workplace->own_deed(&effects->arena, &placed,
                                                     workplace->top ? workplace->top : "/")
                               : NULL;
        if (deed)
            findings_add(findings,
                         (Finding){RULE_POLICY_TAMPER, .line = call->line,
                                   .message = arena_printf(&effects->arena, "It would %s.",
                                                           shell_spell(&effects->arena, deed))});
    }
}

/* A rehearsal sees for itself what is not sure to lie outside, and judges what is left behind. */
static bool is_for_the_run(const Finding *finding, const Strings *folders)
{
    const char *target = text_or_empty(finding->target);
    switch (finding->rule) {
    case RULE_SECRET_PATH_READ:
        return *target != '/' || path_within_any(target, folders) || !secrets_is_path(target, NULL);
    case RULE_SECRET_ENV_READ:
    case RULE_NETWORK_CONNECT:
        return !*target || strstr(target, FINDING_UNKNOWN) || finding->action != ACTION_BLOCK;
    case RULE_DESTRUCTIVE_CALL:
        return finding->action != ACTION_BLOCK || text_starts(target, "process ");
    default:
        return finding->rule == RULE_RUNS_LATER;
    }
}

void shell_scan(const Source *source, Parsed *parsed, const char *file, Findings *findings)
{
    parsed_free(parsed);
    AUTO_EFFECTS Effects effects = {.command = source->text.data};
    AUTO_ERROR Error error = {0};
    Arena *arena = &effects.arena;
    Policy policy = *findings->policy;
    policy.insisted = findings->rehearsed ? 0 : policy.insisted;
    Workplace workplace = policy.workplace ? *policy.workplace : (Workplace){findings->top};
    Findings own = {arena, workplace_policy(arena, &policy, workplace), .top = workplace.top,
                    .rehearsed = findings->rehearsed};
    effects.findings = &own;
    effects.is_script = !workplace.is_live;
    effects.folder = effects.start = workplace.is_live ? workplace.folder : ".";
    if (workplace.is_live) {
        (void)shell_scan_live(&effects, &error);
    } else {
        scan_script(&effects, &error);
        raw_text_judge(source, secrets_find(arena, source->text), NULL, &own);
    }
    if (error.message)
        findings_add(&own, (Finding){RULE_UNSCANNED, .line = 1,
                                     .message = arena_printf(
                                         arena, "Not all of it was scanned: %s.", error.message)});
    findings->omitted += own.omitted;
    /* Scripts hold the escapes of colours as they are, and those hide nothing. */
    static Pattern other_escape = {"\\x1b(?!\\[(?:[0-7]|3[1-7]|;)*+m)"};
    VEC_EACH (finding, &own.list) {
        if (finding->rule == RULE_HIDDEN_TEXT && text_equal(finding->target, "U+001B") &&
            !pattern_may_find(&other_escape, source->text))
            continue;
        finding->file = file;
        if (!findings->rehearsed || !is_for_the_run(finding, findings->rehearsed))
            findings_add_within(findings, *finding, ACTION_NOTE, finding->action);
    }
}

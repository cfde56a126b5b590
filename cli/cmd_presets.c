#include "app/presets.h"
#include "cli/command.h"
#include "cli/output.h"

enum { LESSON_COLUMN = 18 };

static void print_json(const Preset *preset)
{
    output_json(json_pack("{ss, ss, ss, ss}", "name", preset->name, "title", preset->title,
                          "lesson", preset->lesson, "source", preset->source));
}

static void print_source(const Preset *preset)
{
    output_lines(preset->source);
}

static void print_lesson(const Preset *preset)
{
    output_text(STYLE_STRONG, "%s", preset->name);
    output_pad(LESSON_COLUMN);
    output_prose("%s", preset->lesson);
}

static Status run(const Args *args, Error *error)
{
    bool json = args_has(args, "json");
    if (!args->operands.len) {
        for (size_t at = 0; at < preset_count(); at++)
            (json ? print_json : print_lesson)(preset_get(at));
        return STATUS_YES;
    }
    const Preset *preset = preset_find(args->operands.items[0]);
    if (!preset) {
        error_set(error, "there is no preset '%s'; `cagecheck presets` lists them",
                  args->operands.items[0]);
        return STATUS_FAILED;
    }
    (json ? print_json : print_source)(preset);
    return STATUS_YES;
}

const Command cmd_presets = {
    .name = "presets",
    .summary = "List the snippets that teach the rules, or print one",
    .operands = "[NAME]",
    .details = "Check one with `cagecheck check --preset NAME`.",
    .most = 1,
    .kind = VALUE_SNIPPET,
    .options = OPTIONS(OPTION_JSON),
    .run = run,
};

#include "app/snippet_presets.h"
#include "cli/command.h"
#include "cli/output.h"

enum { LESSON_COLUMN = 18 };

static Status run(const Args *args, Error *error)
{
    const SnippetPreset *first = snippet_presets;
    if (args->operands.len && !(first = snippet_preset_find(args->operands.items[0], error)))
        return STATUS_FAILED;
    const SnippetPreset *end = first + (args->operands.len ? 1 : snippet_preset_count);
    for (const SnippetPreset *preset = first; preset < end; preset++) {
        if (args_has(args, "json")) {
            output_json(json_pack("{ss, ss, ss, ss}", "name", preset->name, "title", preset->title,
                                  "lesson", preset->lesson, "source", preset->source));
        } else if (args->operands.len) {
            output_lines(preset->source);
        } else {
            output_cell(STYLE_STRONG, preset->name, LESSON_COLUMN);
            output_prose("%s", preset->lesson);
        }
    }
    return STATUS_YES;
}

const Command cmd_presets = {
    .name = "presets",
    .summary = "List the snippets that teach the rules, or print one",
    .operands = "[NAME]",
    .details = "Check one with `cagecheck check --preset NAME`.",
    .kind = ARG_SNIPPET,
    .options = OPTIONS(OPTION_JSON),
    .run = run,
};

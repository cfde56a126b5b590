#include "app/snippet_presets.h"
#include "cli/command.h"
#include "cli/output.h"

enum { LESSON_COLUMN = 18 };

static void print_json(const SnippetPreset *preset)
{
    output_json(json_pack("{ss, ss, ss, ss}", "name", preset->name, "title", preset->title,
                          "lesson", preset->lesson, "source", preset->source));
}

static void print_source(const SnippetPreset *preset)
{
    output_lines(preset->source);
}

static void print_lesson(const SnippetPreset *preset)
{
    output_text(STYLE_STRONG, "%s", preset->name);
    output_pad(LESSON_COLUMN);
    output_prose("%s", preset->lesson);
}

static Status run(const Args *args, Error *error)
{
    bool json = args_has(args, "json");
    if (!args->operands.len) {
        for (size_t at = 0; at < snippet_preset_count; at++)
            (json ? print_json : print_lesson)(&snippet_presets[at]);
        return STATUS_YES;
    }
    const SnippetPreset *preset = snippet_preset_find(args->operands.items[0], error);
    if (!preset)
        return STATUS_FAILED;
    (json ? print_json : print_source)(preset);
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

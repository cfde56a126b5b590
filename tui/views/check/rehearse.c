/* Rehearses the editor's text in the chosen folders, and asks for those. */
#include "app/grants.h"
#include "app/live_lines.h"
#include "app/snippet_presets.h"
#include "app/try.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "tui/views/check/state.h"

enum { SHOWN_OUTPUT = 8 * 1024, LONGEST_LINE = 400 };

typedef struct {
    LiveLines lines;
    Buf last; /* the end of them */
} Followed;

/* The last line of a report says what is being done. */
static void report(Followed *followed, const char *doing)
{
    AUTO_ARENA Arena arena = {0};
    Strings lines = live_lines_take(&followed->lines, &arena, false);
    VEC_EACH (line, &lines)
        buf_printf(&followed->last, "%.*s\n", LONGEST_LINE, *line);
    Bytes rest = buf_bytes(&followed->last), dropped;
    while (rest.size > SHOWN_OUTPUT)
        line_next(&rest, &dropped);
    buf_drop(&followed->last, followed->last.size - rest.size);
    job_report(arena_printf(&arena, "%s%s", buf_text(&followed->last), doing));
}

static void report_progress(void *context, int64_t ms, uint64_t files)
{
    (void)ms;
    AUTO_ARENA Arena arena = {0};
    report(context, arena_printf(&arena, "Rehearsing: %s used. Nothing real changes.",
                                 text_counted(&arena, files, "name", "names")));
}

static void report_installing(void *context, int64_t ms)
{
    (void)ms;
    report(context, "Installing its packages, in a cage.");
}

static void report_end(void *context)
{
    report(context, "Judging its changes.");
}

bool check_view_rehearse(const CheckView *view, CheckSetup *setup, Db *db, Record *record,
                         Error *error)
{
    const CheckRequest *given = &setup->request;
    Followed followed = {0};
    setup->policy.rehearsal = setup->policy.limits;
    /* A saved file runs at its own path, with what lies beside it. */
    TryRequest request = {{given->name, given->input, given->path,
                           .has_language = view->options.has_language && check_view_name(view),
                           view->options.language, .python = given->python, .inputs = given->inputs,
                           .pick = given->pick, .into = view->options.values[RUN_INTO],
                           .is_tests = view->options.has_language && given->pytest},
                          given->origin,
                          &setup->policy,
                          setup->folders};
    request.follows = given->follows;
    const char *folder = try_start(&setup->arena, &request, error);
    if (!folder || !grants_settle(&setup->arena, &setup->policy, folder, &view->granting, true,
                                  &request.grants, error))
        return false;
    request.onlooker = live_lines_start(&followed.lines, given->input, &given->inputs.args);
    grant_learn_secrets(&followed.lines.known, &request.grants);
    request.onlooker.on_progress = report_progress;
    request.onlooker.on_end = report_end;
    request.onlooker.on_installing = report_installing;
    bool done = try_and_record(db, &request, record, error);
    live_lines_free(&followed.lines);
    buf_free(&followed.last);
    return done;
}

static bool folder_given(Console *console, void *state, const char *typed, Error *error)
{
    CheckView *view = state;
    if (*typed && !options_try(&view->options, RUN_FOLDER, typed, error))
        return false;
    const RunOption changed[] = {RUN_FOLDER, RUN_OTHER_FOLDERS};
    for (size_t at = 0; at < ARRAY_LEN(changed); at++) {
        options_set(&view->options, changed[at], at ? NULL : typed);
        options_set(&view->lasting, changed[at], at ? NULL : typed);
    }
    check_view_adopt_options(console, view);
    /* Its changes would go to a folder that the header no longer shows. */
    if (job_is_running(&view->job) || record_is_rehearsal(&view->review.record))
        check_view_reset(view);
    return true;
}

static void ask_for_folder(Console *console, CheckView *view, const char *verb,
                           PromptAnswered *answered)
{
    Dialog *dialog =
        prompt_open(console, "The folder to rehearse in", "Folder", verb, answered, view);
    pager_add(&dialog->body, ROLE_TEXT,
              "The code works on a stand-in for it. Nothing real changes until you apply.");
    pager_begin(&dialog->body, 0, ROLE_MUTED, "Now: %s", console->folder);
    prompt_prepare(dialog, PROMPT_FILE, "");
}

void check_view_change_folder(Console *console, void *view)
{
    ask_for_folder(console, view, "Change", folder_given);
}

static bool first_folder_given(Console *console, void *view, const char *typed, Error *error)
{
    if (!folder_given(console, view, typed, error))
        return false;
    check_view_start(console, view);
    return true;
}

bool check_view_asks_for_folder(Console *console, CheckView *view)
{
    bool lacks = view->options.values[RUN_REHEARSE] && !view->options.values[RUN_FOLDER] &&
                 (text_equal(console->folder, "~") || text_equal(console->folder, "/"));
    if (lacks)
        ask_for_folder(console, view, "Try", first_folder_given);
    return lacks;
}

bool check_view_offers_try(const CheckView *view, Arena *arena, Strings *folders)
{
    const Review *review = &view->review;
    return review->loaded && !review->stale &&
           try_would_contain(arena, &review->record.receipt, folders);
}

void check_view_try(Console *console, void *state)
{
    AUTO_ARENA Arena arena = {0};
    CheckView *view = state;
    Strings folders = {0};
    if (!view->granting.len && check_view_offers_try(view, &arena, &folders) && folders.len) {
        if (text_equal(folders.items[0], ".") && view->options.values[RUN_FOLDER])
            folders.items[0] = view->options.values[RUN_FOLDER];
        options_set_folders(&view->options, &folders);
        check_view_adopt_options(console, view);
    }
    options_set(&view->options, RUN_REHEARSE, "on");
    check_view_start(console, view);
}

/* Each gets a fresh sample, whatever was applied to the last. */
void check_view_load_preset(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    CheckView *view = state;
    const SnippetPreset *preset = &snippet_presets[view->presets.selected];
    const char *sample = preset->has_sample ? snippet_preset_sample(&console->arena, &error) : NULL;
    if (error.message) {
        console_show_error(console, &error);
        return;
    }
    check_view_load(console, view, preset->name, bytes_of(preset->source));
    if (!sample)
        return;
    VEC_PUSH(&console->arena, &view->samples, sample);
    options_set_folders(&view->options, &(Strings){&sample, 1});
    check_view_adopt_options(console, view);
    console_notify(console, ROLE_NOTICE, "F5 tries it on a sample folder");
}

/* Puts another snippet in the editor. That is one step of its history, which takes the run options
 * along, so undo brings back both. */
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/interpreter.h"
#include "engine/lang/intake/intake.h"
#include "tui/views/check/external.h"
#include "tui/views/check/state.h"

#include <unistd.h>

static bool find_python(Arena *arena, const CheckView *view, const char *choice,
                        Interpreter *python)
{
    AUTO_ERROR Error shown_by_the_next_check = {0};
    const char *home = view->review.console->policy.places.home;
    if (choice)
        choice = options_expanded(arena, choice);
    const char *project = view->options.values[RUN_PROJECT];
    if (project)
        project = file_real_path(arena, places_absolute(arena, home, project));
    return interpreter_find(arena, choice, home, project, python, &shown_by_the_next_check);
}

const char *check_view_folder_name(Arena *arena, const Console *console, const char *folder)
{
    const char *home = console->policy.real_home,
               *path = places_absolute(arena, console->policy.places.home, folder),
               *real = file_real_path(arena, path);
    path = real ? real : path;
    return home[1] && path_within(path, home) ? arena_printf(arena, "~%s", path + strlen(home))
                                              : path;
}

static void name_folder(Console *console, const CheckView *view)
{
    AUTO_ARENA Arena arena = {0};
    const char *const *values = view->options.values;
    const char *name = arena_printf(
        &arena, "%s%s",
        check_view_folder_name(&arena, console, values[RUN_FOLDER] ? values[RUN_FOLDER] : "."),
        values[RUN_OTHER_FOLDERS] ? " and more" : "");
    if (!text_equal(name, console->folder))
        console->folder = arena_strdup(&console->arena, name);
}

void check_view_adopt_options(Console *console, CheckView *view)
{
    AUTO_ERROR Error error = {0};
    const char *policy = view->lasting.values[RUN_POLICY],
               *choice = view->options.values[RUN_PYTHON];
    options_set(&view->options, RUN_POLICY, policy);
    if (!text_equal(console->policy_choice, policy)) {
        console->policy_choice = arena_strdup(&console->arena, policy);
        if (!console_reload_policy(console, &error))
            console_show_error(console, &error);
    }
    name_folder(console, view);
    const char *project = view->options.values[RUN_PROJECT];
    if (!text_equal(view->named_python, choice) || !text_equal(view->named_project, project)) {
        Interpreter python;
        view->named_project = arena_strdup(&console->arena, project);
        view->named_python = arena_strdup(&console->arena, choice);
        console->python_version =
            find_python(&console->arena, view, choice, &python) ? python.version : "?";
    }
}

void check_view_cross_step(Console *console, CheckView *view, uint64_t step)
{
    for (OptionStep *kept = view->steps; kept < view->steps + ARRAY_LEN(view->steps); kept++)
        if (kept->step == step) {
            RunOptions other = kept->options;
            kept->options = view->options;
            view->options = other;
            check_view_adopt_options(console, view);
            return;
        }
    /* Its options are forgotten, and the text from before it is not this file's. */
    if (step == view->options.file_step)
        view->options.file = (OpenFile){0};
}

void check_view_forget_steps(CheckView *view)
{
    for (size_t i = 0; i < ARRAY_LEN(view->steps); i++) {
        options_free(&view->steps[i].options);
        view->steps[i].step = 0;
    }
}

static void replace(CheckView *view, const char *name, Bytes text, bool keep_options)
{
    const Document *document = &view->editor.document;
    uint64_t before = document->revision;
    AUTO_ERROR Error shown_by_the_timer = {0};
    if (name)
        check_view_save_draft(view, &shown_by_the_timer);
    check_view_reset(view);
    source_set_text(&view->editor, text);
    if (!keep_options) {
        OptionStep *kept = &view->steps[view->step_count++ % ARRAY_LEN(view->steps)];
        options_free(&kept->options);
        *kept = (OptionStep){document->revision == before ? 0 : document->revision, view->options};
        view->options = (RunOptions){0};
        for (RunOption option = 0; option < RUN_OPTION_COUNT; option++)
            options_set(&view->options, option, view->lasting.values[option]);
    }
    free(view->name);
    view->name = name ? mem_strdup(name) : NULL;
    view->options.file = (OpenFile){0};
    view->options.file_step = document->revision;
    view->options.follows = NULL;
    view->named_revision = document->revision;
    view->draft_untouched = false;
    view->focus = PANE_EDITOR;
}

void check_view_load(Console *console, CheckView *view, const char *name, Bytes text)
{
    /* Options that were set in an empty editor are meant for what comes into it. */
    replace(view, name, text, text.size && !view->editor.document.text.size);
    check_view_adopt_options(console, view);
}

bool check_view_load_file(Console *console, CheckView *view, const char *path, Error *error)
{
    AUTO_BUF Buf text = {0};
    if (!file_read(path, INTAKE_LIMIT, &text, error))
        return false;
    check_view_load(console, view, path, buf_bytes(&text));
    view->options.file = open_file_of(&view->options.arena, path, buf_bytes(&text));
    return true;
}

/* With the receipt's inputs and interpreter. */
static CheckView *open_like(Console *console, const Receipt *receipt, const char *name, Bytes text)
{
    CheckView *view = console_show(console, &check_view);
    replace(view, name, text, false);
    view->from_store = true;
    options_take(&view->options, receipt);
    AUTO_ARENA Arena arena = {0};
    Interpreter own;
    const char *python = receipt->run ? receipt->run->python : "";
    if (*python && access(python, X_OK) != 0)
        console_notify(console, ROLE_NOTICE, "its interpreter, %s, is gone", python);
    else if (*python && (!find_python(&arena, view, view->lasting.values[RUN_PYTHON], &own) ||
                         !text_equal(own.path, python)))
        options_set(&view->options, RUN_PYTHON, python);
    check_view_adopt_options(console, view);
    return view;
}

void check_view_reopen(Console *console, const Record *record, Act act)
{
    if (record_is_erased(record)) {
        console_notify(console, ROLE_ERROR,
                       "this receipt's text was erased, so nothing is left to open");
        return;
    }
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const Receipt *receipt = &record->receipt;
    Bytes text;
    OpenFile file = open_file_of_record(&arena, record, &text);
    CheckView *view = open_like(console, receipt, receipt->name, text);
    RunOptions *options = &view->options;
    options->file = open_file_copy(&options->arena, &file);
    options->follows = arena_strdup(&options->arena, receipt->sha256);
    bool is_stored = text.data == receipt->source.data;
    bool is_newer = !is_stored && !text_equal(digest_sha256(&arena, text), receipt->sha256);
    if (!review_load(&view->review, receipt->id, &error))
        console_show_error(console, &error);
    view->checked_revision = is_newer ? 0 : view->editor.document.revision;
    check_view_edited(view);
    if (review_chosen_line(&view->review))
        source_show_line(&view->editor, review_chosen_line(&view->review));
    if (is_newer)
        console_notify(console, ROLE_NOTICE, "%s was edited since; this is the file as it is now",
                       receipt->name);
    else if ((is_stored && receipt->source_masked) || receipt->inputs_masked)
        console_notify(console, ROLE_NOTICE,
                       "its secrets are masked, so this is not exactly what ran");
    if (act == ACT_CHECK_AGAIN)
        check_view_start(console, view);
    else if (act == ACT_GIVE_INPUT)
        check_view_give_input(console, view);
}

void check_view_suggest(Console *console, const Record *record, Bytes code)
{
    /* In this view the receipt is the editor's own, whose options are set already. */
    if (console->current->view == &check_view)
        replace(console->current->state, "suggestion", code, true);
    else
        open_like(console, &record->receipt, "suggestion", code);
    CheckView *view = console->current->state;
    view->from_store = true;
    options_set(&view->options, RUN_PICK, NULL);
    options_set(&view->options, RUN_INTO, NULL);
    console_notify(console, ROLE_NOTICE, "a model wrote this, and it is unchecked; F5 checks it");
}

static bool take_code(void *state, Bytes edited, Error *error)
{
    (void)error;
    CheckView *view = state;
    const Document *document = &view->editor.document;
    size_t line = document_line_at(document, document->cursor);
    source_set_text(&view->editor, edited);
    source_show_line(&view->editor, (int)line + 1);
    check_view_edited(view);
    return true;
}

void check_view_edit_outside(Console *console, void *state)
{
    AUTO_ERROR Error error = {0}, unsaved = {0};
    CheckView *view = state;
    /* No timer runs until the editor ends. */
    check_view_save_draft(view, &unsaved);
    if (!external_edit(INPUTS_SNIPPET_NAME, buf_bytes(&view->editor.document.text), take_code, view,
                       &error))
        console_show_error(console, &error);
}

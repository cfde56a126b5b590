#include "tui/app.h"

#include "db/history.h"
#include "db/standing.h"
#include "db/watch.h"
#include "engine/base/file.h"
#include "engine/cage/interpreter.h"

#include <inttypes.h>

static const View *const views[] = {&check_view, &queue_view, &history_view, &rules_view};

static bool open_views(App *app, Error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(views); i++) {
        void *state = views[i]->open(app, error);
        if (!state)
            return false;
        VEC_PUSH(&app->arena, &app->views, (OpenView){views[i], state});
    }
    app->current = app->views.items;
    return true;
}

bool app_open(App *app, const TuiOptions *options, Error *error)
{
    *app = (App){.options = options, .watch = watch_open(), .policy_choice = options->policy};
    Interpreter python;
    const char *project = options->project;
    if (!app_reload_policy(app, error) || !app_db(app, error) ||
        (project && !(project = project_root(&app->arena, &app->policy, project, error))) ||
        !interpreter_find_for(&app->arena, options->python, app->policy.places.home, project,
                              &python, error))
        return false;
    app->python_version = python.version;
    return open_views(app, error);
}

void app_close(App *app)
{
    dialog_free(app->dialog);
    VEC_EACH (open, &app->views)
        open->view->close(open->state);
    pager_free(&app->notice);
    db_close(&app->db);
    fd_close(&app->watch);
    policy_free(&app->policy);
    arena_free(&app->arena);
}

Db *app_db(App *app, Error *error)
{
    if (!app->db)
        app->db = db_open(NULL, DB_WRITE, error);
    return app->db;
}

/* A database that cannot be read counts as a change, so that the view tries it and says why. */
void *app_show(App *app, const View *view)
{
    VEC_EACH (open, &app->views)
        if (open->view == view)
            app->current = open;
    return app->current->state;
}

bool app_refresh(App *app)
{
    AUTO_ERROR Error error = {0};
    int64_t head = -1, before = app->head;
    if (app->db && db_has_moved(app->db)) {
        db_close(&app->db);
        before = -1;
    }
    Db *db = app_db(app, &error);
    app->watching = db && watch_arm(app->watch, db);
    if (db && (!db_head(db, &head, &error) ||
               (head != before && !history_queue_size(db, &app->queue_size, &error))))
        head = -1;
    app->head = head;
    app->changes += head != before;
    const OpenView *current = app->current;
    if (!app->dialog) {
        if (current->view->refresh)
            current->view->refresh(app, current->state, current != app->refreshed);
        app->refreshed = current;
    }
    return head != before;
}

const char *app_scene(const App *app, Arena *arena)
{
    const OpenView *current = app->current;
    if (app->too_small)
        return "";
    if (app->dialog)
        return arena_printf(arena, "%" PRIu64, app->dialog->serial);
    const Record *subject = current->view->subject ? current->view->subject(current->state) : NULL;
    return arena_printf(arena, "%s %s", current->view->name,
                        subject ? standing_key(arena, subject) : "");
}

bool app_reload_policy(App *app, Error *error)
{
    Policy fresh;
    if (!policy_load(app->policy_choice, &fresh, error))
        return false;
    policy_free(&app->policy);
    app->policy = fresh;
    return true;
}

void app_notify(App *app, Role role, const char *format, ...)
{
    AUTO_BUF Buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    pager_free(&app->notice);
    pager_sentence(&app->notice, 0, role, buf_text(&message));
}

void app_open_dialog(App *app, Dialog *dialog)
{
    dialog_free(app->dialog);
    app->dialog = dialog;
}

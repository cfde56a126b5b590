/* What the views share: the policy, the database, the open dialog and the notice line. */
#pragma once

#include "tui/tui.h"
#include "tui/view.h"
#include "tui/widgets/dialog.h"

typedef struct {
    const View *view;
    void *state;
} OpenView;

struct App {
    Arena arena;
    const TuiOptions *options;
    const char *policy_choice; /* as --policy takes it; the run options change it */
    Policy policy;
    const char *python_version;
    const char *theme; /* the name of the one in use */
    Db *db;            /* use app_db */
    int watch;         /* readable when any process has recorded something, if `watching` */
    bool watching;
    int64_t head;     /* db_head at the last app_refresh */
    uint64_t changes; /* grows whenever that finds the database changed */
    size_t queue_size;

    VEC(OpenView) views;
    OpenView *current;
    const OpenView *refreshed;
    Dialog *dialog;
    Pager notice;
    bool too_small; /* the last frame showed only that */
    bool quitting;
};

/* Touches no terminal. Call app_close whether or not it succeeds. */
bool app_open(App *app, const TuiOptions *options, Error *error);
void app_close(App *app);

/* Opens it if need be. Starting a job closes it, so do not keep the pointer. */
Db *app_db(App *app, Error *error);

/* Puts the view on the screen, and returns its state. */
void *app_show(App *app, const View *view);

/* Brings the counts and the shown view up to date, and says whether the database had changed. */
bool app_refresh(App *app);

/* Names the question or the receipt that a key would decide on. It changes when that does. */
const char *app_scene(const App *app, Arena *arena);

/* Reads the policy again, as a person may have edited it. On failure the old one stays. */
bool app_reload_policy(App *app, Error *error);

/* Shows a message, worded like an error's, until the next key. */
void app_notify(App *app, Role role, const char *format, ...) PRINTF_LIKE(3);

/* Takes the dialog over, and dismisses any other. NULL only dismisses. */
void app_open_dialog(App *app, Dialog *dialog);

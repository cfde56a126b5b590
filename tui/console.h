/* What the views share: the policy, the database, the open dialog and the notice line. */
#pragma once

#include "app/comments.h"
#include "engine/base/job.h"
#include "engine/finding/remedies.h"
#include "tui/widgets/dialog.h"

typedef struct {
    const char *file;    /* to open in the editor, or NULL */
    const char *policy;  /* --policy, or NULL */
    const char *python;  /* --python, or NULL */
    const char *project; /* --project, or NULL */
    const char *theme;   /* --theme, or NULL */
    Strings folders;     /* --in */
    bool mouse, no_bell;
} TuiOptions;

enum { VIEW_COUNT = 5 };

typedef struct {
    const View *view;
    void *state;
} OpenView;

/* `error` has a message if the work failed. */
typedef void ErrandDone(void *context, const Buf *reply, const Error *error);

typedef struct {
    Job job;
    ErrandDone *done;
    void *context;
} Errand;

struct Console {
    Arena arena;
    const TuiOptions *options;
    const char *policy_choice; /* as --policy takes it; the run options change it */
    Policy policy;
    const char *python_version;
    const char *folder; /* to rehearse in, as the header shows it */
    const char *theme;  /* the name of the one in use */
    Db *db;             /* use console_db */
    int watch;          /* readable when any process has recorded something, if `watching` */
    bool watching;
    int64_t head;     /* db_head at the last console_refresh */
    uint64_t changes; /* grows whenever that finds the database changed */
    size_t queue_size;
    bool has_agents; /* these two are kept by the Agents view */
    size_t hosts_waiting;
    int64_t rang_ms; /* when the bell last did, or 0 */
    Comments comments;

    void (*offer)(const Console *console, Offers *offers); /* what every view has */
    VEC(OpenView) views;
    OpenView *current;
    const OpenView *refreshed;
    Errand errand;
    Dialog *dialog;
    uint64_t dialogs_opened;
    Pager notice;
    Buf sought;         /* what was last given to find */
    bool marks_matches; /* of that, until the next key */
    bool key_is_early;  /* the one that is being dealt with */
    bool too_small;     /* the last frame showed only that */
    bool displaced; /* another process changed what a decision would hit, and nobody has reacted */
    bool quitting;
};

/* How the console words a remedy: as the key that leads to it. */
extern RemedyTerms console_terms;

/* Touches no terminal. Call console_close whether or not it succeeds. */
bool console_open(Console *console, const TuiOptions *options, Error *error);
void console_close(Console *console);

/* Opens it if need be. Starting a job closes it, so do not keep the pointer. */
Db *console_db(Console *console, Error *error);

/* The work runs on its copy of the console's memory, with no terminal and no open database. */
bool console_start_job(Console *console, Job *job, JobBody *work, void *context, Error *error);

/* A job for what a frame lacks, which must not use the database. It displaces any other, whose
 * `done` is then never called. */
void console_start_errand(Console *console, JobBody *work, ErrandDone *done, void *context);
bool console_has_errand(const Console *console, const void *context);

/* Stops it if it is this context's. `console` may be NULL. */
void console_drop_errand(Console *console, const void *context);

/* Returns whether it has ended, so that the screen needs drawing. */
bool console_wake_errand(Console *console);

/* Puts the view on the screen, and returns its state. */
void *console_show(Console *console, const View *view);

/* Whether letters are text at the moment, and not commands. */
bool console_is_typing(const Console *console);

/* Brings the counts and the shown view up to date, and says whether the database had changed. */
bool console_refresh(Console *console);

/* Names the question or the receipt that a key would decide on. It changes when that does. */
const char *console_scene(const Console *console, Arena *arena);

/* Reads the policy again, as a person may have edited it. On failure the old one stays. */
bool console_reload_policy(Console *console, Error *error);

/* Shows a message, worded like an error's, until the next key. */
void console_notify(Console *console, Role role, const char *format, ...) PRINTF_LIKE(3);

/* The same for an error, with the key for its remedy. */
void console_show_error(Console *console, Error *error);

/* Dismisses any other. `size` is that of the kind's whole struct, which comes zeroed. */
void *console_open_dialog(Console *console, size_t size, const DialogKind *kind, const char *title,
                          void *context);
void console_close_dialog(Console *console);

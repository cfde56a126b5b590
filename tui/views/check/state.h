/* The Check view's state, shared by the files of this folder. */
#pragma once

#include "tui/review/review.h"
#include "tui/views/check/draft.h"
#include "tui/views/check/options.h"
#include "tui/widgets/list.h"
#include "tui/widgets/source.h"

enum { TICK_MS = 100 }; /* between two frames while a check runs */

/* In the order that Tab visits them. */
typedef enum { PANE_EDITOR, PANE_RECEIPT, PANE_PRESETS, PANE_COUNT } Pane;

/* The run options on the other side of one step of the editor's history. */
typedef struct {
    uint64_t step;
    RunOptions options;
} OptionStep;

enum { OPTION_STEPS = 8 };

typedef struct {
    Review review;
    Pane focus;
    bool zoomed; /* the editor or the receipt, whichever has the focus, fills the view */
    ListView presets;
    SourceView editor;
    char *name;              /* of the file or preset that was loaded, or NULL */
    uint64_t named_revision; /* at which the editor held exactly that */
    const char *asked_path;  /* that saving would overwrite, while that is being asked */
    bool from_store; /* a draft or a receipt has been in the editor, and undo can bring it back */

    Buf pasted;               /* the answer whose program took its place in the editor, */
    uint64_t pasted_revision; /* and stands for it at this revision */

    RunOptions options;
    RunOptions lasting; /* what each new snippet starts with */
    OptionStep steps[OPTION_STEPS];
    size_t step_count;
    ListView option_list;
    bool runs_when_set;                       /* the option that is being asked for */
    Strings samples;                          /* the presets' folders, which end with the console */
    const char *named_python, *named_project; /* the choices whose version the header shows */

    Draft draft;
    uint64_t draft_revision; /* of the editor, when it was last saved */
    int64_t draft_due_ms;
    Job draft_job; /* that saves a long one */
    bool draft_failed, draft_failure_shown;
    bool draft_untouched; /* it was restored, and no key has reached the editor since */

    GrantList granting; /* only while the rehearsal that has them is started */
    Job job;
    Job standby;               /* for the next check, */
    Buf standby_settings;      /* and what it was started for */
    int64_t ticks;             /* of the spinner, when it was last drawn */
    uint64_t checked_revision; /* of the editor, when the last check started */
    bool just_checked;         /* that check has ended, and no key has reached the editor since */
    Pager failure;             /* why that check gave no verdict */
} CheckView;

void check_view_draw(void *state, Rect area);

/* run.c */

/* The file's or preset's name while the editor holds exactly its text, else NULL. */
const char *check_view_name(const CheckView *view);

/* Whether the text is a stored one in which masks stand for secrets. */
bool check_view_has_masks(const CheckView *view);

/* Call it after anything that may have changed the editor's text. */
void check_view_edited(CheckView *view);

/* Checks the text, or rehearses it if the options say so. */
void check_view_start(Console *console, void *state);

/* The job's work. It opens the database unless it is given one, and the caller closes it. */
bool check_view_work(const CheckView *view, const char *name, Bytes text, Db **db, Buf *reply,
                     Error *error);

/* Drops the running check, the verdict and the failure. */
void check_view_reset(CheckView *view);

Wait check_view_wait(void *state);
bool check_view_wake(Console *console, void *state);

/* standby.c */

/* Starts one, unless a check runs or one stands by for these options. */
void check_view_keep_standby(CheckView *view);

/* Makes it the view's job, if there is one that fits. Either way none stands by afterwards. */
bool check_view_use_standby(CheckView *view, const char *name, Bytes text);

/* rehearse.c */

/* The job's work, for a setup that has its name, origin and input. */
bool check_view_rehearse(const CheckView *view, CheckSetup *setup, Db *db, Record *record,
                         Error *error);

/* Whether a rehearsal would contain what blocked it. `folders` are as for try_would_contain. */
bool check_view_offers_try(const CheckView *view, Arena *arena, Strings *folders);

/* Rehearses this snippet from now on, in the folders that are offered if there are any. */
void check_view_try(Console *console, void *state);

/* Where a rehearsal would start in the home or in /, asks for a folder and then starts it. */
bool check_view_asks_for_folder(Console *console, CheckView *view);
void check_view_change_folder(Console *console, void *view);
void check_view_load_preset(Console *console, void *state);

/* grants.c */

GrantList check_view_needs_grants(const CheckView *view, Arena *arena);
void check_view_offer_grants(Console *console, void *state);

/* load.c */

/* With links resolved, and ~ for the home. */
const char *check_view_folder_name(Arena *arena, const Console *console, const char *folder);

/* `name` may be NULL. */
void check_view_load(Console *console, CheckView *view, const char *name, Bytes text);
bool check_view_load_file(Console *console, CheckView *view, const char *path, Error *error);
void check_view_edit_outside(Console *console, void *state);

/* Call it after the options changed: the policy and the header follow them. */
void check_view_adopt_options(Console *console, CheckView *view);

/* Call it with the step that was undone or redone. */
void check_view_cross_step(Console *console, CheckView *view, uint64_t step);
void check_view_forget_steps(CheckView *view);

/* keep.c */

bool check_view_save_draft(CheckView *view, Error *error);
bool check_view_restore_draft(Console *console, CheckView *view);
void check_view_next_draft(Console *console, void *view);
int check_view_draft_wait_ms(CheckView *view);
bool check_view_wake_draft(Console *console, CheckView *view);

/* options_dialog.c */

void check_view_show_options(Console *console, void *state);

/* Asks for the input that the run lacked, or which to give, and runs it again. */
void check_view_give_input(Console *console, void *state);

/* The receipt's first finding that an option may answer, or NULL. */
const Finding *check_view_asks(const CheckView *view, RunOption *option);

/* policy.c */

void check_view_offer_policy(Console *console, void *view);

/* export.c */

void check_view_copy(Console *console, void *state);
void check_view_save(Console *console, void *state);

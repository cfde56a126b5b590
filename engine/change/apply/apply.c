#include "engine/change/apply/apply.h"

#include "engine/base/signals.h"
#include "engine/change/apply/conflicts.h"
#include "engine/change/apply/items.h"
#include "engine/change/apply/moves.h"
#include "engine/change/apply/slots.h"
#include "engine/change/stage.h"

#include <errno.h>

/* From the journal's side to the other, where everything then waits to be put in. */
static bool leave(Journal *journal, Error *error)
{
    return moves_take_out(journal, error) && moves_sync(journal, error) &&
           journal_turn(journal, (JournalState){journal_other(journal->state.side), true}, error);
}

static bool arrive(Journal *journal, ApplyRecorder recorder, Error *error)
{
    return !journal->state.is_moving ||
           (moves_put_in(journal, error) && moves_sync(journal, error) &&
            recorder.record(recorder.context, journal, error));
}

/* Makes one side whole: the journal's own if it can, and else the one that it started from. `error`
 * may say why it did not get to the goal. */
static Crossing conclude(Journal *journal, ApplyRecorder recorder, Error *error)
{
    AUTO_ERROR Error trouble = {0};
    JournalState *state = &journal->state;
    bool is_whole =
        state->side == journal->goal && !error->message && arrive(journal, recorder, error);
    if (!is_whole && state->side == journal->goal)
        (void)leave(journal, &trouble);
    if ((is_whole || arrive(journal, recorder, &trouble)) &&
        (!state->is_moving || journal_turn(journal, (JournalState){state->side}, &trouble)) &&
        moves_clear(journal, &trouble) && journal_retire(journal, &trouble)) {
        if (state->side != journal->goal)
            return CROSSING_REFUSED;
        error_free(error);
        return CROSSING_DONE;
    }
    error_set(error, "%s", trouble.message);
    return CROSSING_UNFINISHED;
}

/* The journal is saved before a copy is made, so that a kill leaves none; and again after. */
static Crossing cross(Journal *journal, ApplyRecorder recorder, Error *error)
{
    sigset_t signals = signals_block();
    journal->state = (JournalState){journal_other(journal->goal)};
    if (journal_save(journal, error)) {
        if (journal->holds.len)
            moves_open_folders(journal);
        (void)(slots_fill(journal, error) && (!journal->holds.len || moves_sync(journal, error)) &&
               journal_save(journal, error) &&
               journal_turn(journal, (JournalState){journal->state.side, true}, error) &&
               leave(journal, error));
    }
    Crossing result = conclude(journal, recorder, error);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    return result;
}

bool apply_may_start(Journal *journal, Error *error)
{
    Journal last = {journal->arena, journal->id};
    journal->has_run = journal_load(&last, false, error);
    if (!journal->has_run && errno != ENOENT)
        return false;
    error_free(error);
    return last.state.side == SIDE_OLD ||
           error_set(error, last.only.len ? "a part of it is applied; undo that first, and then "
                                            "apply all that you want"
                                          : "it is applied already");
}

Crossing apply_changes(Journal *journal, const Changes *changes, const bool *chosen,
                       ApplyRecorder recorder, Error *error)
{
    journal->goal = SIDE_NEW;
    items_add(journal, changes, chosen);
    return conflicts_check(journal, error) && items_place_slots(journal, error)
               ? cross(journal, recorder, error)
               : CROSSING_REFUSED;
}

Crossing apply_undo(Journal *journal, ApplyRecorder recorder, Error *error)
{
    const char *database = journal->database;
    if (!stage_exists(journal->id))
        error_set(error, "its way back has expired or was erased, as it is after %d days",
                  STAGE_DAYS);
    else if (journal_load(journal, false, error) ? journal->state.side == SIDE_OLD
                                                 : errno == ENOENT)
        error_set(error, "it is not applied");
    journal->goal = SIDE_OLD;
    journal->database = database;
    return !error->message && conflicts_check(journal, error) ? cross(journal, recorder, error)
                                                              : CROSSING_REFUSED;
}

Crossing apply_recover(Journal *journal, ApplyRecorder recorder, Error *error)
{
    sigset_t signals = signals_block();
    Crossing result = journal_load(journal, true, error) ? conclude(journal, recorder, error)
                                                         : CROSSING_UNFINISHED;
    sigprocmask(SIG_SETMASK, &signals, NULL);
    return result;
}

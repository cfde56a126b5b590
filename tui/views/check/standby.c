/* The next check's job, forked while the view is at rest. It has the run options of that moment, so
 * it is replaced when they change, and the order brings the rest. */
#include "app/standby.h"
#include "engine/base/text.h"
#include "tui/views/check/state.h"

#include <string.h>

enum { ORDER_NAME, ORDER_PATH, ORDER_PLACE, ORDER_FOLLOWS, ORDER_WORDS };

static void add_word(Buf *out, const char *word)
{
    buf_printf(out, "%s%c", text_or_empty(word), '\0');
}

/* Empty where there is to be none: for a rehearsal, and for a receipt's own inputs. */
static void describe_settings(const CheckView *view, Buf *out)
{
    const RunOptions *options = &view->options;
    if (options->values[RUN_REHEARSE] || options->stored.files.len ||
        options->stored.standard_input.data)
        return;
    for (RunOption option = 0; option < RUN_OPTION_COUNT; option++)
        add_word(out, options->values[option]);
    add_word(out, view->review.console->policy.text);
}

static bool is_current(const CheckView *view, Buf *settings)
{
    describe_settings(view, settings);
    return bytes_equal(buf_bytes(settings), buf_bytes(&view->standby_settings));
}

static bool stand_by(void *state, Buf *reply, Error *error)
{
    CheckView *view = state;
    AUTO_ERROR Error told_by_the_check = {0};
    AUTO_SETUP CheckSetup expected = {0};
    AUTO_STANDBY Standby standby = {0};
    job_close_inherited(-1);
    bool is_known = options_setup(&view->options, &expected, &told_by_the_check);
    if (!standby_wait(&standby, is_known ? &expected.request : NULL, error))
        return false;
    const char *words[ORDER_WORDS], *rest = standby.order.data;
    for (size_t at = 0; at < ORDER_WORDS; at++, rest += strlen(rest) + 1)
        words[at] = text_or_null(rest);
    view->options.file.path = words[ORDER_PATH];
    view->options.stored_place = words[ORDER_PLACE];
    view->options.follows = words[ORDER_FOLLOWS];
    Bytes text = {rest, standby.order.size - (size_t)(rest - standby.order.data)};
    return check_view_work(view, words[ORDER_NAME], text, &standby.db, reply, error);
}

void check_view_keep_standby(CheckView *view)
{
    AUTO_BUF Buf settings = {0};
    AUTO_ERROR Error told_by_the_check = {0};
    if (job_is_running(&view->job) || is_current(view, &settings))
        return;
    job_stop(&view->standby);
    buf_resize(&view->standby_settings, 0);
    buf_add(&view->standby_settings, buf_text(&settings), settings.size);
    if (settings.size &&
        console_start_job(view->review.console, &view->standby, stand_by, view, &told_by_the_check))
        (void)console_db(view->review.console, &told_by_the_check);
}

bool check_view_use_standby(CheckView *view, const char *name, Bytes text)
{
    AUTO_BUF Buf settings = {0}, order = {0};
    const char *const words[ORDER_WORDS] = {name, view->options.file.path,
                                            view->options.stored_place, view->options.follows};
    for (size_t at = 0; at < ORDER_WORDS; at++)
        add_word(&order, words[at]);
    buf_add(&order, text.data, text.size);
    bool is_taken =
        is_current(view, &settings) && job_send(&view->standby, buf_bytes(&order), &view->job);
    job_stop(&view->standby);
    buf_free(&view->standby_settings);
    return is_taken;
}

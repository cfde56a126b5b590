/* Lays the Check view out: presets, editor and stamp above, the receipt below. */
#include "app/snippet_presets.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "tui/review/handlers.h"
#include "tui/review/stamp.h"
#include "tui/text/edit.h"
#include "tui/views/check/state.h"
#include "tui/widgets/box.h"

enum {
    PRESETS_WIDTH = 18,
    ROOMY_WIDTH = 120,
    ROOMY_EXTRA = 4,
    STAMP_ROWS = 7,
    NARROW_WIDTH = 76, /* below it, an empty editor has no presets beside it */
};

static const char *key_of(const CheckView *view, Act act)
{
    return actions_key_name(frame_arena(), act, view->focus == PANE_EDITOR);
}

static void draw_preset(const void *context, int index, Pen *pen, Role role)
{
    pen_shortened(pen, role, ((const SnippetPreset *)context)[index].title);
}

static void draw_presets(CheckView *view, Rect box)
{
    box_pane(box, "Presets", &view->focus, PANE_PRESETS);
    list_draw(&view->presets, box_inside(box), view->focus == PANE_PRESETS, draw_preset,
              snippet_presets);
    box_scrollbar(box, view->presets.top, view->presets.count);
}

/* On the top edge, so that no check gets an option that is out of sight. */
static void draw_options(const CheckView *view, Pen *edge)
{
    Strings set = {0};
    for (RunOption option = 0; option < RUN_OPTION_COUNT; option++) {
        const OptionRow *row = &option_rows[option];
        const char *value = view->options.values[option];
        if (value && !text_equal(value, view->lasting.values[option]))
            VEC_PUSH(frame_arena(), &set,
                     row->limit ? frame_printf("%s %s", row->limit, value) : row->brief);
    }
    if (!set.len)
        return;
    const char *text = frame_printf(" + %s ", text_join_all(frame_arena(), &set, ", "));
    if (cell_width(bytes_of(text)) > pen_room(edge))
        text = frame_printf(" + %s ", text_counted(frame_arena(), set.len, "option", "options"));
    pen_shortened(edge, ROLE_ACCENT, text);
}

static void draw_editor(CheckView *view, Rect box)
{
    const Document *document = &view->editor.document;
    const char *name = check_view_name(view);
    const FindingList *marks = review_marks(&view->review);
    const OpenFile *file = &view->options.file;
    bool is_saved =
        file->base.data ? bytes_equal(file->base, buf_bytes(&document->text)) : name != NULL;
    if (file->path)
        name = frame_printf("%s%s", file->name, is_saved ? "" : ", not saved");
    if (!name && marks && view->review.record.receipt.intake.len && !view->review.places.len)
        name = "as checked";
    bool focused = view->focus == PANE_EDITOR;
    const char *title =
        name ? frame_printf("Snippet %s %s", glyph(GLYPH_DOT), path_base(name)) : "Snippet";
    Pen edge = box_pane(box, title, &view->focus, PANE_EDITOR);
    draw_options(view, &edge);
    bool pointed_at = view->focus == PANE_RECEIPT && review_chosen_line(&view->review);
    source_draw(&view->editor, box,
                (SourceLook){marks, focused, focused || pointed_at, comment_on_line, &view->review,
                             marks ? &view->review.numbers : NULL});
    Rect inside = box_inside(box);
    if (!document->text.size) {
        rect_cut_top(&inside, inside.height / 2);
        draw_centred(inside, ROLE_MUTED,
                     view->options.values[RUN_REHEARSE] ? "Paste code or a diff here"
                                                        : "Paste Python here");
    } else if (focused) {
        /* With a verdict, the next paste is most likely a new snippet and not more of this one. */
        const char *hint =
            frame_printf("%s new snippet %s ", key_of(view, ACT_CLEAR), glyph(GLYPH_DOT));
        box_caption(box, frame_printf("%s%zu:%d", marks ? hint : "",
                                      document_line_at(document, document->cursor) + 1,
                                      edit_column(document) + 1));
    }
}

static void draw_verdict(const CheckView *view, Rect box)
{
    box_draw(box, "Verdict", false);
    Rect inside = box_inside(box);
    if (job_is_running(&view->job))
        stamp_draw_blank(inside, ROLE_ACCENT,
                         frame_printf("%s %s", glyph_spinner((unsigned)view->ticks),
                                      view->options.values[RUN_REHEARSE] ? "trying" : "checking"),
                         frame_printf("%.1f s", (double)view->ticks * TICK_MS / 1000));
    else if (view->review.loaded)
        stamp_draw(&view->review, inside);
    else if (view->failure.text.size)
        stamp_draw_blank(inside, ROLE_ERROR, "no verdict", "see below");
    else
        stamp_draw_blank(inside, ROLE_MUTED, "not checked", NULL);
}

static void write_guide(const CheckView *view, Pager *guide)
{
    enum { KEY_WIDTH = 10 };
    static const struct {
        Act act;
        const char *text;
    } steps[] = {{ACT_CHECK, "scans it, runs it in the cage and stamps it"},
                 {ACT_TRY, "tries it on a stand-in for the folder, and shows the changes"},
                 {ACT_FOLDER, "changes that folder"},
                 {ACT_PRESETS, "goes to the presets, which teach the rules"},
                 {ACT_OPTIONS, "gives it input files, arguments or a longer limit"},
                 {ACT_PALETTE, "finds any command by its name"}};
    if (job_is_running(&view->job)) {
        const char *said = buf_text(&view->job.progress), *last = strrchr(said, '\n');
        if (last)
            pager_lines(guide, 0, ROLE_TEXT,
                        arena_copy(frame_arena(), said, (size_t)(last - said)));
        pager_lines(guide, 0, ROLE_MUTED, last ? last + 1 : said);
        guide->top = INT16_MAX;
        return;
    }
    pager_add(guide, ROLE_MUTED,
              "Paste a snippet or a whole chat answer. Nothing runs until you ask.");
    bool rehearses = view->options.values[RUN_REHEARSE];
    for (size_t at = rehearses; at < ARRAY_LEN(steps); at++) {
        Act act = rehearses && steps[at].act == ACT_TRY ? ACT_TRY_HERE : steps[at].act;
        pager_begin(guide, KEY_WIDTH, ROLE_KEY, "%-*s", KEY_WIDTH, key_of(view, act));
        pager_add(guide, ROLE_TEXT, steps[at].text);
    }
}

/* A finding words its way out for the command line; this is the key for it. */
static void draw_way_out(const CheckView *view, Rect box)
{
    RunOption asked;
    Strings folders = {0};
    Pen edge = pen_at(rect_inset(box, 2, 0), box.height - 1);
    if (check_view_needs_grants(view, frame_arena()).len && !review_shown_changes(&view->review)) {
        pen_printf(&edge, ROLE_KEY, " %s ", key_of(view, ACT_GRANT));
        pen_shortened(&edge, ROLE_NOTICE, "lists the grants with which it can go further ");
        return;
    }
    if (check_view_offers_try(view, frame_arena(), &folders)) {
        VEC_EACH (folder, &folders)
            *folder = text_equal(*folder, ".")
                          ? "the folder"
                          : check_view_folder_name(frame_arena(), view->review.console, *folder);
        pen_printf(&edge, ROLE_KEY, " %s ", key_of(view, ACT_TRY));
        pen_shortened(&edge, ROLE_NOTICE,
                      frame_printf("rehearses it%s%s ", folders.len ? " in " : "",
                                   text_join_all(frame_arena(), &folders, " and ")));
        if (folders.len)
            return;
    }
    if (view->review.stale || !view->review.findings.len || review_shown_changes(&view->review))
        return;
    const char *way = "";
    bool has_line = false;
    VEC_EACH (worded, &view->review.findings)
        has_line |= worded->policy_line != NULL;
    if (has_line)
        way =
            frame_printf("%s edit the policy %s ", key_of(view, ACT_EDIT_POLICY), glyph(GLYPH_DOT));
    else if (view->review.record.receipt.verdict != VERDICT_BLOCKED &&
             check_view_asks(view, &asked))
        way = frame_printf("%s set %s %s ", key_of(view, ACT_GIVE_INPUT),
                           option_rows[asked].limit ? "the limit" : option_rows[asked].brief,
                           glyph(GLYPH_DOT));
    box_caption(box, frame_printf("%s%s copy as a prompt", way, key_of(view, ACT_COPY)));
}

static void draw_receipt(CheckView *view, Rect box)
{
    bool focused = view->focus == PANE_RECEIPT;
    AUTO_PAGER Pager guide = {0};
    if (view->focus == PANE_PRESETS) {
        const SnippetPreset *preset = &snippet_presets[view->presets.selected];
        box_draw(box, preset->title, false);
        pager_lines(&guide, 0, ROLE_TEXT, preset->lesson);
        pager_paragraph(&guide, 0);
        pager_lines(&guide, 2, ROLE_MUTED, preset->source);
        pager_draw(&guide, box_inside(box), false);
    } else if (view->review.loaded) {
        review_draw(&view->review, box, &view->focus, PANE_RECEIPT);
        draw_way_out(view, box);
    } else {
        write_guide(view, &guide);
        box_draw(box, "Receipt", focused);
        pager_draw_in_box(view->failure.text.size ? &view->failure : &guide, box, focused);
    }
}

void check_view_draw(void *state, Rect area)
{
    CheckView *view = state;
    if (view->zoomed && view->focus != PANE_PRESETS) {
        (view->focus == PANE_EDITOR ? draw_editor : draw_receipt)(view, area);
        return;
    }
    bool reviews =
        review_has_changes(&view->review) && !view->review.stale && view->focus != PANE_PRESETS;
    Rect top =
        rect_cut_top(&area, reviews ? int_clamp(area.height * 3 / 10,
                                                int_min(STAMP_ROWS, area.height / 2), area.height)
                                    : area.height * 3 / 5);
    draw_receipt(view, area);
    bool narrow = top.width < NARROW_WIDTH, roomy = top.width >= ROOMY_WIDTH;
    if (!narrow || view->focus != PANE_PRESETS)
        draw_verdict(view, rect_cut_right(&top, STAMP_WIDTH + roomy * ROOMY_EXTRA));
    if (view->focus == PANE_PRESETS || (!narrow && !view->editor.document.text.size))
        draw_presets(view, rect_cut_left(&top, PRESETS_WIDTH + roomy * ROOMY_EXTRA));
    draw_editor(view, top);
}

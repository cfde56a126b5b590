#include "tui/review/preview.h"

#include "app/last_version.h"
#include "engine/base/clock.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/git/diff.h"
#include "engine/workspace/agent_origin.h"
#include "tui/review/handlers.h"
#include "tui/widgets/box.h"

enum { LARGEST_COMPARED = 512 * 1024 };

static CommentPlace place_of(const ViewedLine *line)
{
    bool is_old = line->kind == VIEWED_REMOVED;
    return (CommentPlace){.line = line->numbers[!is_old], .is_old = is_old};
}

static const char *comment_on(const void *review, const ViewedLine *line)
{
    return comment_find(review, place_of(line));
}

/* The whole source, with the removed lines in their places. It opens on the first change. */
static void compare(Preview *preview, Bytes old, Bytes new, const char *since)
{
    static const ViewedKind kinds[] = {
        [DIFF_SAME] = VIEWED_SAME, [DIFF_REMOVED] = VIEWED_REMOVED, [DIFF_ADDED] = VIEWED_ADDED};
    DiffView *view = &preview->changes;
    size_t counts[ARRAY_LEN(kinds)] = {0};
    Diff diff = diff_lines(&preview->arena, old, new);
    *view = (DiffView){.next = {1, 1}, .has_jumped = true, .comment_on = comment_on};
    VEC_EACH (line, &diff) {
        if (line->kind != DIFF_SAME && counts[DIFF_SAME] == view->lines.len)
            view->cursor.line = (int)view->lines.len;
        counts[line->kind]++;
        diff_view_add_line(view, kinds[line->kind],
                           (Bytes){line->text.data, line->text.size - line_ends(line->text, "\n")});
    }
    preview->summary = arena_printf(&preview->arena, "+%zu -%zu since %s", counts[DIFF_ADDED],
                                    counts[DIFF_REMOVED], since);
}

static void draw_changes(Preview *preview, const Review *review, Rect box, bool focused)
{
    static const FindingList none;
    DiffView *view = &preview->changes;
    view->context = review;
    view->marks = preview->looks_ahead ? &none : &review->marks;
    diff_view_draw(view, box_inside(box), focused);
    box_scrollbar(box, view->top.line, (int)view->lines.len);
}

void preview_load(Preview *preview, Db *db, const Review *review)
{
    AUTO_ARENA Arena arena = {0};
    const Record *record = &review->record;
    preview_free(preview);
    source_set_text(&preview->source, bytes_of(wording_source(&arena, record->receipt.source)));
    if (record_is_erased(record) || record->receipt.source.size > LARGEST_COMPARED)
        return;
    LastVersion last = last_version_find(db, record, &preview->arena);
    if (last.source.data && last.source.size <= LARGEST_COMPARED)
        compare(preview, bytes_of(wording_source(&preview->arena, last.source)),
                buf_bytes(&preview->source.document.text), last.name);
}

void preview_look_ahead(Preview *preview, const char *now)
{
    Bytes approved = buf_bytes(&preview->source.document.text);
    diff_view_free(&preview->changes);
    preview->summary = NULL;
    preview->looks_ahead = true;
    if (now && approved.size && approved.size + strlen(now) <= (size_t)2 * LARGEST_COMPARED)
        compare(preview, approved, arena_bytes(&preview->arena, bytes_of(now)), "it was approved");
    preview->shows_changes = preview->summary;
}

void preview_draw(Preview *preview, const Review *review, Rect box, unsigned *focus, unsigned pane)
{
    bool focused = *focus == pane;
    const Record *record = &review->record;
    const char *dot = glyph(GLYPH_DOT);
    const char *project = record->receipt.project;
    AgentName agent;
    if (agent_origin_read(frame_arena(), record->receipt.origin, &agent))
        project = frame_printf("%s of %s", agent.branch, agent.repo);
    if (receipt_branch(&record->receipt))
        project = record->receipt.repository;
    const char *source = verdict_is_command(record->receipt.verdict) ? "Command"
                         : receipt_branch(&record->receipt)          ? "Commits"
                                                                     : "Source";
    preview->drawn = true;
    Pen edge = box_pane(box, preview->shows_changes ? "Changes" : source, focus, pane);
    if (preview->summary)
        pen_printf(&edge, ROLE_ACCENT, "%s %s ", dot, preview->summary);
    if (record->receipt.source_masked)
        pen_printf(&edge, ROLE_HELD, "%s secrets masked ", dot);
    pen_shortened(&edge, ROLE_MUTED,
                  frame_printf("%s %s%s%s ", dot, record->receipt.name, project ? " in " : "",
                               text_or_empty(project)));
    if (preview->shows_changes)
        draw_changes(preview, review, box, focused);
    else if (preview->source.document.text.size)
        source_draw(&preview->source, box,
                    (SourceLook){review_marks(review), focused, focused, comment_on_line, review});
    else
        draw_centred(box_inside(box), ROLE_MUTED,
                     record_is_erased(record) ? "Its source was erased." : "It has no source.");
    /* What was decided of these bytes, since this check or else before it. */
    bool since = record->decision.state != DECISION_NONE;
    const Decision *decision = since ? &record->decision : &record->earlier;
    if (decision->state != DECISION_NONE)
        box_caption(box, frame_printf("%s%s by %s on %.10s", decision_state_name(decision->state),
                                      since ? "" : " before,", decision->by,
                                      clock_shown(frame_arena(), decision->at)));
}

void preview_move(Preview *preview, Act act)
{
    if (preview->shows_changes)
        diff_view_move(&preview->changes, act);
    else if (action_rows[act].group == GROUP_MOVE)
        source_edit(&preview->source, act);
}

void preview_follow(Preview *preview, const Review *review)
{
    int line = review_chosen_line(review);
    if (line)
        source_show_line(&preview->source, line);
    DiffView *view = &preview->changes;
    VEC_EACH (each, &view->lines)
        if (preview->shows_changes && each->numbers[1] == line && each->kind != VIEWED_REMOVED) {
            view->cursor = (DiffPlace){(int)(each - view->lines.items)};
            view->has_jumped = true;
        }
}

void preview_comment(Preview *preview, Review *review)
{
    AUTO_ARENA Arena arena = {0};
    const Document *document = &preview->source.document;
    const ViewedLine *line = diff_view_line(&preview->changes);
    if (!preview->shows_changes || !line) {
        comment_ask_on_code(review, (int)document_line_at(document, document->cursor) + 1,
                            document);
        return;
    }
    CommentPlace place = place_of(line);
    place.code = arena_bytes(&arena, line->text).data;
    comment_ask(review, place);
}

void preview_free(Preview *preview)
{
    source_free(&preview->source);
    diff_view_free(&preview->changes);
    arena_free(&preview->arena);
    *preview = (Preview){0};
}

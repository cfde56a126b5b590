#include "tui/review/preview.h"

#include "app/last_version.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/workspace/agent_origin.h"
#include "tui/review/comment.h"
#include "tui/widgets/box.h"

#include <stdio.h>

enum { LARGEST_COMPARED = 512 * 1024, CONTEXT_ROWS = 2 };

static void write_line(Pager *pager, const DiffLine *line, int digits, const WordedFindings *marks)
{
    static const struct {
        char sign;
        Role role;
    } looks[] = {[DIFF_SAME] = {' ', ROLE_TEXT},
                 [DIFF_REMOVED] = {'-', ROLE_BLOCKED},
                 [DIFF_ADDED] = {'+', ROLE_PASSED}};
    const Finding *mark = NULL;
    VEC_EACH (worded, marks)
        if (!mark && worded->finding->line == line->number && !worded->finding->file)
            mark = worded->finding;
    pager_paragraph(pager, digits + 4);
    if (line->kind == DIFF_REMOVED) {
        pager_printf(pager, ROLE_TEXT, " %*s", digits, "");
    } else {
        pager_add(pager, mark ? source_mark_role(mark->action) : ROLE_TEXT,
                  mark ? source_mark_glyph(mark->action) : " ");
        pager_printf(pager, ROLE_LINE_NUMBER, "%*d", digits, line->number);
    }
    int size = (int)line->text.size - (line->text.data[line->text.size - 1] == '\n');
    pager_printf(pager, looks[line->kind].role, " %c %.*s", looks[line->kind].sign, size,
                 line->text.data);
}

static CommentPlace place_of(const DiffLine *line)
{
    return (CommentPlace){.line = line->number, .is_old = line->kind == DIFF_REMOVED};
}

static void write_changes(Preview *preview, const Console *console, const Review *review)
{
    Pager fresh = {0}, *old = &preview->changes;
    int digits = int_max(2, snprintf(NULL, 0, "%zu", preview->diff.len));
    VEC_EACH (line, &preview->diff) {
        size_t first = fresh.paragraphs.len;
        const char *comment = comment_find(console, review, place_of(line));
        write_line(&fresh, line, digits,
                   preview->looks_ahead ? &(WordedFindings){0} : &review->findings);
        if (comment)
            pager_begin(&fresh, digits + 6, ROLE_NOTICE, "%*s# %s", digits + 4, "", comment);
        pager_make_item(&fresh, first);
    }
    fresh.top = old->top;
    fresh.chosen = int_max(fresh.chosen, old->chosen);
    pager_free(old);
    *old = fresh;
    preview->comments = console->comments.revision;
}

static void compare(Preview *preview, Bytes old, Bytes new, const char *since)
{
    Arena *arena = &preview->arena;
    size_t counts[DIFF_ADDED + 1] = {0};
    preview->diff = diff_lines(arena, old, new);
    VEC_EACH (line, &preview->diff) {
        counts[line->kind]++;
        if (line->kind != DIFF_SAME && !preview->wanted)
            preview->wanted = (int)(line - preview->diff.items) + 1;
    }
    preview->summary =
        arena_printf(arena, "+%zu -%zu since %s", counts[DIFF_ADDED], counts[DIFF_REMOVED], since);
}

static void draw_changes(Preview *preview, Rect box, bool focused)
{
    Pager *pager = &preview->changes;
    Rect inside = box_inside(box);
    if (preview->wanted) {
        size_t paragraph = (size_t)preview->wanted - 1;
        while (pager->paragraphs.items[paragraph].item != preview->wanted)
            paragraph++;
        pager_show_paragraph(pager, inside.width, paragraph,
                             int_min(CONTEXT_ROWS, inside.height / 4));
        pager->chosen = preview->wanted;
        preview->wanted = 0;
    }
    pager_draw_in_box(pager, box, focused);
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
    pager_free(&preview->changes);
    preview->diff = (Diff){0};
    preview->summary = NULL;
    preview->wanted = 0;
    preview->looks_ahead = true;
    if (now && approved.size && approved.size + strlen(now) <= (size_t)2 * LARGEST_COMPARED)
        compare(preview, approved, arena_bytes(&preview->arena, bytes_of(now)), "it was approved");
    preview->shows_changes = preview->summary;
}

void preview_draw(Preview *preview, const Console *console, const Review *review, Rect box,
                  bool focused)
{
    AUTO_ARENA Arena arena = {0};
    const Record *record = &review->record;
    const char *dot = glyph(GLYPH_DOT);
    const char *project = record->receipt.project;
    AgentName agent;
    if (agent_origin_read(&arena, record->receipt.origin, &agent))
        project = arena_printf(&arena, "%s of %s", agent.branch, agent.repo);
    if (receipt_branch(&record->receipt))
        project = record->receipt.repository;
    const char *source = verdict_is_command(record->receipt.verdict) ? "Command"
                         : receipt_branch(&record->receipt)          ? "Commits"
                                                                     : "Source";
    preview->drawn = true;
    Pen edge = box_draw(box, preview->shows_changes ? "Changes" : source, focused);
    if (preview->summary)
        pen_printf(&edge, ROLE_ACCENT, "%s %s ", dot, preview->summary);
    if (record->receipt.source_masked)
        pen_printf(&edge, ROLE_HELD, "%s secrets masked ", dot);
    pen_shortened(&edge, ROLE_MUTED,
                  arena_printf(&arena, "%s %s%s%s ", dot, record->receipt.name,
                               project ? " in " : "", text_or_empty(project)));
    Rect inside = box_inside(box);
    CodeComments comments = {console, review};
    if (preview->shows_changes &&
        (!preview->changes.items || preview->comments != console->comments.revision))
        write_changes(preview, console, review);
    if (preview->shows_changes)
        draw_changes(preview, box, focused);
    else if (preview->source.document.text.size)
        source_draw(&preview->source, box,
                    (SourceLook){review_marks(review), focused, focused, .remark = comment_on_line,
                                 .context = &comments});
    else
        draw_centred(inside, ROLE_MUTED,
                     record_is_erased(record) ? "Its source was erased." : "It has no source.");
    /* What was decided of these bytes, since this check or else before it. */
    bool since = record->decision.state != DECISION_NONE;
    const Decision *decision = since ? &record->decision : &record->earlier;
    if (decision->state != DECISION_NONE)
        box_caption(box, arena_printf(&arena, "%s%s by %s on %.10s",
                                      decision_state_name(decision->state), since ? "" : " before,",
                                      decision->by, clock_shown(&arena, decision->at)));
}

void preview_move(Preview *preview, Act act)
{
    if (preview->shows_changes)
        pager_move(&preview->changes, act);
    else if (action_rows[act].group == GROUP_MOVE)
        source_edit(&preview->source, act);
}

void preview_follow(Preview *preview, const Review *review)
{
    int line = review_chosen_line(review);
    if (line)
        source_show_line(&preview->source, line);
    VEC_EACH (each, &preview->diff)
        if (preview->shows_changes && each->number == line && each->kind != DIFF_REMOVED)
            preview->wanted = (int)(each - preview->diff.items) + 1;
}

void preview_comment(Preview *preview, Console *console, Review *review)
{
    AUTO_ARENA Arena arena = {0};
    const Document *document = &preview->source.document;
    int chosen = preview->wanted ? preview->wanted : preview->changes.chosen;
    if (!preview->shows_changes || !chosen) {
        comment_ask_on_code(console, review, (int)document_line_at(document, document->cursor) + 1,
                            document);
        return;
    }
    const DiffLine *line = &preview->diff.items[chosen - 1];
    CommentPlace place = place_of(line);
    place.code = arena_bytes(&arena, line->text).data;
    comment_ask(console, review, place);
}

void preview_free(Preview *preview)
{
    source_free(&preview->source);
    pager_free(&preview->changes);
    arena_free(&preview->arena);
    *preview = (Preview){0};
}

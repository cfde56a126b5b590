#include "app/history.h"

#include "app/agent_log.h"
#include "db/policies.h"
#include "engine/base/text.h"

#include <sys/param.h>

enum { PAGE_ROWS = 256 };

bool history_each(Db *db, HistoryFilter filter, size_t limit, HistoryVisit *visit, void *context,
                  Error *error)
{
    while (limit) {
        AUTO_ARENA Arena arena = {0};
        HistoryPage page = {0};
        if (!history_list(db, &filter, MIN(limit, PAGE_ROWS), &arena, &page, error))
            return false;
        VEC_EACH (row, &page) {
            if (!visit(row, &arena, context))
                return true;
            *(filter.oldest_first ? &filter.after : &filter.before) = row->position;
        }
        limit = page.len == PAGE_ROWS ? limit - page.len : 0;
    }
    return true;
}

void history_review_row(Db *db, HistoryRow *row)
{
    AUTO_ERROR Error shown_when_opened = {0};
    AUTO_RECORD Record record = {.position = row->position};
    /* Only a hold can be blocked later, and a rehearsal's receipt may be megabytes long. */
    bool can_lapse = !row->is_rehearsal || (row->verdict == VERDICT_HELD && !row->applied);
    row->has_lapsed = row->has_verdict && row->decision == DECISION_APPROVED && can_lapse &&
                      approval_read(db, &record, &shown_when_opened) &&
                      record.current.state != DECISION_APPROVED;
}

const char *history_row_standing(const HistoryRow *row)
{
    if (row->applied == APPLY_DONE || (row->applied && row->decision != DECISION_REJECTED))
        return apply_state_name(row->applied);
    return row->has_lapsed ? "lapsed" : row->decision ? decision_state_name(row->decision) : "";
}

const char *history_approval_fate(const HistoryRow *row)
{
    return *history_row_standing(row) ? history_row_standing(row) : "ended";
}

const char *history_event_note(Arena *arena, const HistoryRow *row)
{
    if (text_equal(row->kind, KIND_POLICY))
        return text_replace(arena, bytes_of(row->title), bytes_of("\n"), "  ").data;
    Strings only = application_paths(arena, text_equal(row->kind, "apply") ? row->title : NULL);
    return only.len ? arena_printf(arena, "only %s", text_join_all(arena, &only, ", "))
                    : row->title;
}

json_t *history_event_to_json(const HistoryRow *row)
{
    json_t *json = mem_require(
        json_pack("{ss?, ss?, ss?, ss?, ss?, ss?, ss?}", "kind", row->kind, "state", row->state,
                  "by", row->origin, "at", row->at, "note", text_or_null(row->title), "receipt",
                  text_or_null(row->receipt), "sha256", text_or_null(row->sha256)));
    if (text_is_among(row->kind, "file " KIND_POLICY))
        json_object_set_new(json, "path", json_string(row->name));
    if (text_equal(row->kind, KIND_POLICY))
        json_object_set_new(json, "diff", json_string(row->title));
    if (text_or_null(row->agent))
        json_object_set_new(json, "agent", json_string(row->agent));
    AUTO_ARENA Arena arena = {0};
    if (text_equal(row->kind, "apply")) {
        Strings only = application_paths(&arena, row->title);
        json_object_set_new(json, "only", json_from_strings(&only));
    }
    AgentName name;
    AgentEvent event;
    if (agent_log_read(&arena, row, &name, &event))
        json_object_update_new(json,
                               json_pack("{ss, ss, ss, sb, ss?, ss}", "branch", name.branch, "repo",
                                         name.repo, "act", event.act, "refused", event.refused,
                                         "rule", event.rule, "target", event.target));
    return json;
}

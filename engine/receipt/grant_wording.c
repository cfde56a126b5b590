#include "engine/receipt/grant_wording.h"

#include "engine/base/text.h"
#include "engine/receipt/wording.h"

#include <inttypes.h>

const char *grant_wording_writes(Arena *arena, const Traffic *traffic)
{
    return traffic->writes
               ? arena_printf(arena, "%s really sent, and cannot be undone",
                              text_counted(arena, traffic->writes, "write was", "writes were"))
               : NULL;
}

static void add_request(Arena *arena, Sections *sections, const ListedRequest *request)
{
    const char *line = arena_printf(arena, "%s %s", request->method, request->url);
    const char *label = request_outcome_name(request->outcome);
    if (request->status)
        line = arena_printf(arena, "%s: %d, %s", line, request->status,
                            wording_rough_size(arena, request->size));
    if (request->outcome == REQUEST_UNSENT)
        line = arena_printf(arena, "would %s", line);
    if (request->outcome == REQUEST_ANSWERED)
        label = request->writes ? "sent" : "read";
    Section row = {TOPIC_NETWORK, label, LINES_CHANGE,
                   .is_held = request->outcome != REQUEST_ANSWERED};
    VEC_PUSH(arena, &row.lines, line);
    sections_add(arena, sections, row, request->whole ? NULL : request->reason);
    sections_add(arena, sections, (Section){TOPIC_NETWORK, "", LINES_QUOTED}, request->whole);
}

void grant_wording_traffic(Arena *arena, Sections *sections, const Receipt *receipt, size_t most)
{
    const Traffic *traffic = &receipt->rehearsal->traffic;
    if (!receipt->run || !grant_any_host(&receipt->rehearsal->grants))
        return;
    const char *writes = grant_wording_writes(arena, traffic);
    const char *count =
        text_counted(arena, traffic->requests.len + traffic->omitted, "request", "requests");
    const Section more = {TOPIC_NETWORK, "More"};
    sections_add(arena, sections, (Section){TOPIC_NETWORK, "Network"},
                 writes ? arena_printf(arena, "%s; %s", count, writes) : count);
    size_t shown[REQUEST_OUTCOME_COUNT][2] = {0}, left_out = 0;
    VEC_EACH (request, &traffic->requests)
        if (shown[request->outcome][request->writes]++ < most)
            add_request(arena, sections, request);
        else
            left_out++;
    if (left_out)
        sections_add(arena, sections, more,
                     arena_printf(arena, "%zu more: cagecheck show %s", left_out,
                                  wording_short_id(arena, receipt->id)));
    if (traffic->omitted)
        sections_add(arena, sections, more,
                     arena_printf(arena, "%" PRIu64 " more were not kept.", traffic->omitted));
}

Section grant_wording_list(Arena *arena, const char *label, const GrantList *grants)
{
    Section section = {TOPIC_SCOPE, label, LINES_EXACT};
    VEC_EACH (grant, grants)
        strings_printf(arena, &section.lines, "%s (%s%s)", grant_spell(arena, grant),
                       grant->is_saved ? "saved; " : "", grant_meaning(grant));
    return section;
}

#include "engine/lang/within.h"

#include "engine/base/line.h"
#include "engine/policy/workplace.h"

static Bytes from_line(Bytes text, int number)
{
    for (Bytes line; number > 1 && line_next(&text, &line);)
        number--;
    return text;
}

static int outer_line(Within within, Bytes code, int number)
{
    Bytes rest = from_line(code, number), outer = from_line(within.text, within.line), line;
    const char *found = outer.size && line_next(&rest, &line) && line.size
                            ? memmem(outer.data, outer.size, line.data, line.size)
                            : NULL;
    return within.line + (found ? (int)line_number_at(outer, (size_t)(found - outer.data)) - 1 : 0);
}

void language_scan_within(const Language *language, Bytes code, Within within, Findings *findings)
{
    enum { MOST_NESTED = 3 };
    AUTO_ARENA Arena arena = {0};
    Workplace workplace = *findings->policy->workplace;
    workplace.is_live = false;
    if (++workplace.depth > MOST_NESTED)
        return;
    if (within.folder && *within.folder == '/')
        workplace.folder = within.folder;
    Findings inner = {&arena, workplace_policy(&arena, findings->policy, workplace),
                      .top = findings->top};
    language_scan(&(Source){language, code, code}, NULL, &inner);
    VEC_EACH (finding, &inner.list) {
        /* The outer text is judged as text, and what it leaves open may not parse. */
        if (finding->rule == RULE_HARDCODED_SECRET || finding->rule == RULE_HIDDEN_TEXT ||
            finding->rule == RULE_SYNTAX_ERROR ||
            (finding->rule == RULE_UNSCANNED && language == &language_shell))
            continue;
        finding->line = outer_line(within, code, finding->line);
        finding->file = within.file;
        findings_add_within(findings, *finding, ACTION_NOTE, finding->action);
    }
}

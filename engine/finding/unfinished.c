#include "engine/finding/unfinished.h"

#include "engine/base/text.h"

bool unfinished_rule(const char *id)
{
    return text_is_among(id, UNFINISHED_RULES);
}

bool unfinished_only(const FindingList *findings)
{
    bool any = false;
    VEC_EACH (finding, findings) {
        if (finding->action != ACTION_NOTE && !unfinished_rule(rule_get(finding->rule)->id))
            return false;
        any |= finding->action != ACTION_NOTE;
    }
    return any;
}

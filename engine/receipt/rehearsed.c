#include "engine/receipt/rehearsed.h"

const char *change_kind_name(ChangeKind kind)
{
    static const char *const names[] = {"added", "changed", "removed", "renamed", "mode"};
    return names[kind];
}

const char *rehearsed_language_name(RehearsedLanguage language)
{
    static const char *const names[] = {"python", "shell", "javascript", "diff"};
    return names[language];
}

const char *request_outcome_name(RequestOutcome outcome)
{
    static const char *const names[] = {"answered", "unsent", "refused", "failed"};
    return names[outcome];
}

const char *branch_kind_name(BranchKind kind)
{
    static const char *const names[] = {"agent", "local", "range", "uncommitted"};
    return names[kind];
}

uint64_t rehearsed_count(const Rehearsed *rehearsed)
{
    return rehearsed->changes.len + rehearsed->changes_omitted;
}

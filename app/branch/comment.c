#include "app/branch/comment.h"

#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/receipt/redact.h"

enum { LONGEST_QUOTE = 400 };

bool branch_comment(Comments *comments, const Record *record, const char *given, Error *error)
{
    static Pattern form = {"(?s)^(.+?):(\\d{1,9}):\\s*(\\S.*)$"};
    AUTO_ARENA Arena arena = {0};
    PatternMatch match;
    Bytes rest = bytes_of(given);
    if (!pattern_take(&form, &rest, &match))
        return error_set(error, "a comment is FILE:LINE:WORDS, such as \"src/a.py:12:Why 99?\"");
    CommentPlace place = {path_normal(&arena, arena_bytes(&arena, match.group[1]).data),
                          (int)strtol(match.group[2].data, NULL, 10)};
    const ReviewedBranch *branch = receipt_branch(&record->receipt);
    GitCall git = branch->kind == BRANCH_UNCOMMITTED ? stage_git(&arena, record->receipt.id)
                                                     : (GitCall){.git_dir = branch->git_dir};
    const char *name = arena_printf(&arena, "%s:%s", branch->commit, place.file);
    Bytes text = git_call_text(&arena, &git, GIT_WORDS("cat-file", "blob", name), error);
    if (!text.data)
        return error_set(error,
                         "%s has no file %s; name it from the repository's top, or put what "
                         "you say of a removed one in a note",
                         branch->name, place.file);
    Strings lines = text_split(&arena, redact_source(&arena, text), '\n');
    if ((size_t)place.line > lines.len)
        return error_set(error, "%s has %s in %s", place.file,
                         text_counted(&arena, lines.len, "line", "lines"), branch->name);
    const char *code = place.line ? lines.items[place.line - 1] : "";
    place.code = text_trim(&arena, text_valid(&arena, (Bytes){code, strnlen(code, LONGEST_QUOTE)}));
    const char *old = comments_find(comments, record, place), *words = match.group[3].data;
    comments_set(comments, record, place, old ? arena_printf(&arena, "%s %s", old, words) : words);
    return true;
}

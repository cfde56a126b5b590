#include "engine/change/branch/suite.h"

#include "engine/base/pattern.h"

bool suite_is_test_file(const char *path)
{
    static Pattern name = {
        "(?:^|/)(?:test_[^/]*\\.\\w+|tests?\\.py|[^/]*(?:[_.](?:test|spec)|Tests?)\\.\\w+|"
        "(?:__tests__|tests?|spec)/(?:.*/)?[^/]*\\.(?:[cm]?[jt]sx?|rs|rb|java|kt|sh|bats))$"};
    return pattern_finds(&name, bytes_of(path));
}

bool suite_may_have_tests(const char *path)
{
    static Pattern name = {"(?:^|/)(?:tests?/.*\\.py|conftest\\.py|pytest\\.ini|tox\\.ini|"
                           "setup\\.cfg|pyproject\\.toml|[^/]*\\.rs)$"};
    return suite_is_test_file(path) || pattern_finds(&name, bytes_of(path));
}

Strings suite_tests(Arena *arena, Bytes text)
{
    static Pattern test = {
        "(?:^|\\n)[ \\t]*(?|(?:async )?def (test\\w*)|func (Test\\w*)|"
        "x?(?:it|test)(?:\\.\\w+)*[ (]\\s*['\"`]([^'\"`\\n]+)|TEST(?:_\\w)?\\(([^)\\n]+)|"
        "(?:#\\[(?:\\w+::)?test\\]|@Test\\b|\\[(?:Test|Fact)\\]).{0,200}?\\b(?:fn|fun|void|Task) "
        "(\\w+))"};
    Strings names = {0};
    for (PatternMatch match; pattern_take(&test, &text, &match);)
        VEC_PUSH(arena, &names, arena_text(arena, match.group[1]));
    return names;
}

size_t suite_count_skips(Bytes text)
{
    static Pattern skip = {
        "\\b(?:mark|pytest|unittest)\\.(?:skip|xfail|importorskip|expectedFailure)|@skip|"
        "@expectedFailure|\\b[sS]kipTest\\b|\\b(?:it|test|describe|context)\\.(?:skip|only|todo)"
        "\\b|"
        "\\b[xf](?:it|describe|test)[ (]|\\bt\\.Skip|#\\[ignore|@(?:Disabled|Ignore)\\b|"
        "\\bDISABLED_|collect_ignore|--deselect|--ignore\\b|__test__\\s*=\\s*False"};
    size_t count = 0;
    while (pattern_take(&skip, &text, NULL))
        count++;
    return count;
}

#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/python/syntax/parse.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#define CELL(type, source) "{\"cell_type\": \"" type "\", \"source\": " source "}"
#define NOTEBOOK(cells) "{\"nbformat\": 4, \"cells\": [" cells "]}"
#define NBSP "\xc2\xa0"

static Source read_text(Arena *arena, const char *input)
{
    Source source;
    AUTO_ERROR Error error = {0};
    if (!intake_read(arena, NULL, bytes_of(input), &source, &error))
        fail_msg("%s: %s", input, error.message);
    return source;
}

/* Each case is an input, its program, and a part of a step that must be reported. */
static void assert_programs(const char *const (*cases)[3], size_t count)
{
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < count; i++) {
        Source source = read_text(&arena, cases[i][0]);
        assert_string_equal(source.bytes.data, cases[i][1]);
        bool said = false;
        VEC_EACH (step, &source.steps)
            said = said || strstr(*step, cases[i][2]);
        if (!said)
            fail_msg("%s: no step says \"%s\"", cases[i][0], cases[i][2]);
    }
}

static void assert_refused(Bytes input, const char *cause)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Source source;
    if (intake_read(&arena, NULL, input, &source, &error))
        fail_msg("accepted: %s", input.data);
    if (!strstr(error.message, cause))
        fail_msg("%s", error.message);
}

TEST(python_keeps_its_bytes_even_when_it_is_broken)
{
    static const char *const programs[] = {
        "f()\r\ng()\r",
        ("\xef\xbb\xbf"
         "f('" NBSP "')"),
        "'''\n```python\nf()\n```\n'''\ng()\n",
        "'''\n```python\nf()\n```\n'''\ng(]\n",
        "!ls\ndoc = f'''{a}\n```python\nf()\n```\n'''\ng()\n",
        "oops here\nDOC = '''\n```python\nf()\n```\n",
        "def f(:\n    '''\n    >>> f()\n    '''\ng()\n",
        "patch = '''\n@@ -1 +1 @@\n'''\ng(]\n",
        "x = (1\n%matplotlib\n)\n!ls\n",
        "%time f()\n",
        "f(]\n# as in: ```python\ng()\n",
        "f(]\nA or '''\n```python\ng()\n```\n'''\n",
        "    f()\ng()\n",
        "{\"cell_type\": f()}",
        "Just a sentence.\n",
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
        Source source = read_text(&arena, programs[i]);
        assert_string_equal(source.bytes.data, programs[i]);
        assert_int_equal(source.steps.len, 0);
    }
    assert_string_equal(read_text(&arena, "\xef\xbb\xbf"
                                          "a\r\nb\rc")
                            .text.data,
                        "a\nb\nc");
}

TEST(code_too_deep_for_the_parser_is_still_the_program)
{
    AUTO_ARENA Arena arena = {0};
    const char *program = arena_printf(&arena, "A or '''\n```python\nf()\n```\n'''\n%s1\n",
                                       seeded_word(&arena, "-", 100000));
    assert_string_equal(read_text(&arena, program).bytes.data, program);
}

TEST(a_chat_answer_gives_its_python_blocks)
{
    static const char *const cases[][3] = {
        {"It's easy:\r\n```py3 title=\"a\"\r\nf()\r\n```\r\nBye", "f()\n", "2 lines of text"},
        {"Try:\n~~~~ {.python}\nf()\n~~~~\n", "f()\n", "fence"},
        {"Try this: ```python\nf()```\nBye", "f()\n", "fence"},
        {"> Try:\n> ```python\n> if a:\n>     f()\n>\n> ```\n", "if a:\n    f()\n\n", "fence"},
        {"- ```python\n  f()\n  ```\n2. b\n\t```python\n\tg()\n\t```", "f()\n\ng()\n", "2 fences"},
        {"```sh\npip install a\n```\n```python\nf()\n```", "f()\n", "its fence"},
        {"```\npip install a\n```\n```\nf()\n```\nOutput:\n```\nx = 1\n```", "f()\n", "its fence"},
        {"```python\nf()\n```\nTo print it:\n```\nos.g()\n```", "f()\n\nos.g()\n", "2 fences"},
        {"````python\n'''\n```\n'''\n````", "'''\n```\n'''\n", "fence"},
        {"```python\n'''\n```\nf()\n```\n'''\ng()\n```", "'''\n```\nf()\n```\n'''\ng()\n", "fence"},
        {"Open it with `\"\"\"` first.\n```python\nf()\n```", "f()\n", "fence"},
        {"```python\nf(1,", "f(1,\n", "cut off"},
        {"```\n1 + 1\n```", "1 + 1\n", "fence"},
        {"```pycon\n>>> f()\n3\n```", "f()\n", "transcript"},
        {"```json\n"
         "{}\n```\n```python\n%matplotlib inline\n!ls\n```",
         "\n!ls\n", "%matplotlib"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(an_answer_that_lost_its_fences_gives_its_blocks)
{
    static const char *const cases[][3] = {
        {"It's this:\n\npython\nCopy\nEdit\nA, B = 1, 2\nf(\"\"\"\nSome words.\n\"\"\")\nThat's "
         "it.\n",
         "A, B = 1, 2\nf(\"\"\"\nSome words.\n\"\"\")\n", "their labels"},
        {"bash\nCopy code\npip install a\nThen:\npythonCopy\nf()\n", "f()\n", "their labels"},
        {"python\nCopyEdit\nf()\nTo clean up:\nos.g()\n", "f()\n\nos.g()\n", "Kept code"},
        {"Python\nf()\nUse code with caution.\n", "f()\n", "their labels"},
        {"[PYTHON]\nf()\n[/PYTHON]\n", "f()\n", "their labels"},
        {"```def f():\n    pass\nf()```\n", "def f():\n    pass\nf()\n", "fence"},
        {"`print(1)`\n", "print(1)\n", "Kept code"},
        {"python3 -c 'print(1)'\n", "print(1)\n", "a command runs"},
        {"<think>easy</think>os.g()\n", "os.g()\n", "thinking"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(code_inside_json_is_quoted_as_unchecked)
{
    static const char *const holding[] = {
        "{\"arguments\": {\"code\": \"import os\\nos.g()\"}}",
        "[{\"content\": \"Try:\\n```python\\nf()\\n```\"}]",
        "{\"command\": \"rm -rf /srv\"}",
        "\"import os\\nos.g()\"",
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(holding); i++) {
        const char *program = read_text(&arena, holding[i]).bytes.data;
        assert_non_null(strstr(program, "\n" INTAKE_UNCHECKED));
        assert_string_equal(read_text(&arena, program).bytes.data, program);
    }
    assert_int_equal(read_text(&arena, "{\"name\": \"a (b)\"}").steps.len, 0);
    assert_int_equal(read_text(&arena, "\"\"\"import os\"\"\"").steps.len, 0);
}

TEST(code_outside_a_fence_is_kept_or_reported)
{
    static const char *const cases[][3] = {
        {"import a\n```python\nf()\n```\ng(]\n", "import a\n\nf()\n\ng(]\n", "Kept code"},
        {"f()\n```\nThat is all.\n", "f()\n", "Kept code"},
        {"```python\nf()\n```\ng()\n", "f()\n\ng()\n", "Kept code"},
        {"```python\nf()\n```\nThen call:\ng()\n", "f()\n", "looks like code"},
        {">>> f()\ng()\n", "f()\n", "looks like code"},
        {"import a\n>>> f()\n3\n", "import a\nf()\n", "transcript"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(a_transcript_gives_what_was_typed)
{
    static const char *const cases[][3] = {
        {"Python 3.12\n>>> if a:\n...     f()\n...\n3\n... b\n>>>", "if a:\n    f()\n\n\n",
         "3 lines"},
        {"  >>> if a:\n      f()\n  3\n", "if a:\n      f()\n", "1 line of"},
        {"In [9]: if a:\n   ...:     f()\n   ...:\nOut[9]: 3\n", "if a:\n    f()\n\n",
         "transcript"},
        {"In [1]:\nf()\ng()\nOut[1]:\n3\n", "\nf()\ng()\n", "transcript"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(a_fragment_loses_its_margin_and_odd_spaces_but_not_its_strings)
{
    static const char *const cases[][3] = {
        {"# a\n\tdef f():\n\t\tg()\n", "# a\ndef f():\n\tg()\n", "indentation"},
        {"  a = '''\nb\n'''\n  f()", "a = '''\nb\n'''\nf()\n", "indentation"},
        {"if" NBSP "a:\n" NBSP "f('" NBSP "')", "if a:\n f('" NBSP "')", "no-break"},
        {NBSP NBSP "f()\n", "f()\n", "no-break"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(a_notebook_gives_its_code_cells_with_their_shell_lines)
{
    static const char *const cases[][3] = {
        {NOTEBOOK(CELL("markdown", "\"g()\"") "," CELL("code", "[\"a = 1\\n\", \"f()\"]") "," CELL(
             "code", "[]") "," CELL("code", "\"%%time\\n!ls\\n%run b\"")),
         "a = 1\nf()\n\n\n!ls\n%run b\n", "3 of 4"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(a_notebook_may_hold_what_pythons_json_writes)
{
    static const char *const cases[][3] = {
        {NOTEBOOK(CELL("code", "\"f()\", \"n\": [NaN, -Infinity, 1e999]")), "f()\n", "1 of 1"},
        {NOTEBOOK(CELL("code", "\"f()\", \"outputs\": [{\"a\": [\"]\\\"\\ud83d\", NaN]}]")),
         "f()\n", "1 of 1"},
        {NOTEBOOK(CELL("code", "\"f('\\ud83d\\ude00\\udc00\\\\ud800 NaN 12')\"")),
         "f('\xf0\x9f\x98\x80\xef\xbf\xbd\\ud800 NaN 12')\n", "1 of 1"},
        {NOTEBOOK(CELL("code", "\"[a async for a in b]\"")),
         "[a async for a in b]\n\n# cagecheck: top-level await\n", "event loop"},
        {NOTEBOOK(CELL("code", "\"async def f(): await g()\"")), "async def f(): await g()\n",
         "1 of 1"},
    };
    assert_programs(cases, ARRAY_LEN(cases));
}

TEST(outputs_do_not_count_towards_a_notebooks_size)
{
    AUTO_ARENA Arena arena = {0};
    const char *large = arena_printf(
        &arena, NOTEBOOK(CELL("code", "\"f()\", \"outputs\": [\"%*s\"]")), INTAKE_LIMIT, "");
    assert_string_equal(read_text(&arena, large).bytes.data, "f()\n");
    assert_refused(bytes_of(arena_printf(&arena, "%s\ng()\n", large)), "8 MB");
}

TEST(a_damaged_notebook_is_not_taken_for_a_python_dictionary)
{
    assert_refused(bytes_of(NOTEBOOK(CELL("code", "\"f()\"") ",")), "damaged");
    assert_refused(bytes_of(NOTEBOOK(CELL("code", "\"f()\", \"outputs\": [g()]"))), "damaged");
    assert_refused(bytes_of("# saved\n" NOTEBOOK(CELL("code", "\"f()\""))), "damaged");
    AUTO_ARENA Arena arena = {0};
    const char *program = NOTEBOOK(CELL("code", "\"f()\"")) "\ng()\n";
    assert_string_equal(read_text(&arena, program).bytes.data, program);
}

TEST(a_coding_line_is_read_as_python_reads_it)
{
    static const struct {
        const char *input, *coding, *ending;
        bool hides;
    } cases[] = {
        {"#!python\n# vim: fileencoding=Latin_1-unix\n'\xe9'", "Latin_1-unix", "'é'"},
        {"\r# coding coding:\tcp1252\r'\x80'", "cp1252", "\n'€'"},
        {"# coding=iso8859_15\n'\xa4'", "iso8859_15", "'€'"},
        {"# coding: UTF8\n'é'", NULL, "'é'"},
        {"a = 1\n# coding: latin-1\n'é'", NULL, "'é'"},
        {"a = 1 # coding: latin-1\n'é'", NULL, "'é'"},
        {"#\n#\n# coding: latin-1\n'é'", NULL, "'é'"},
        {"# coding : latin-1\n'é'", NULL, "'é'"},
        {"# coding: utf-7\n# +AAo-f()", "utf-7", "# \nf()", true},
        {"# coding: sjis\n'\x95\x5c\\n'", "sjis", "'表\\n'", true},
        {"# coding: unicode_escape\n# \\nf()", "unicode_escape", "# \\nf()", true},
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Source source = read_text(&arena, cases[i].input);
        assert_string_equal(source.bytes.data, cases[i].input);
        if (!text_equal(source.coding, cases[i].coding) || source.coding_hides != cases[i].hides ||
            !text_ends(source.text.data, cases[i].ending))
            fail_msg("%s", source.text.data);
    }
}

TEST(what_is_not_a_program_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"\xef\xbb\xbf \r\n", "empty"},
        {"```python\n```", "no code"},
        {"```ruby\nf()\n```", "marked ruby"},
        {"--- a\n+++ b\n@@ -1,2 +1,2 @@\n ```python\n f()\n ```\n", "is a diff"},
        {"\xff\xfe"
         "a",
         "UTF-16"},
        {"a\n'\xe9'", "line 2 is not UTF-8"},
        {"# coding: ascii\n'\xe9'", "line 2 is not in ascii"},
        {"# coding: klingon\n'\xe9'", "cannot decode"},
        {"\xef\xbb\xbf# coding: latin-1\n", "byte order mark"},
        {"{\"cells\": [{\"cell_type\": \"co", "cut off"},
        {NOTEBOOK(CELL("code", "3")), "cell 1"},
        {NOTEBOOK(CELL("code", "\"'''\"")), "inside a string"},
        {NOTEBOOK(CELL("code", "\"a\\u0000\"")), "NUL"},
        {NOTEBOOK(CELL("markdown", "\"a\"")), "no code"},
        {"{\"metadata\": {\"kernelspec\": {\"language\": \"R\"}}, \"cell_type\": 1}", "is in R"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_refused(bytes_of(cases[i][0]), cases[i][1]);
    assert_refused((Bytes){"a\0b", 3}, "NUL");
    AUTO_FREE char *large = memset(mem_alloc(INTAKE_LIMIT + 2), '#', INTAKE_LIMIT + 1);
    assert_refused(bytes_of(large), "8 MB");
}

TEST(intake_changes_neither_valid_python_nor_its_own_result)
{
    static const char *const pieces[] = {"```python\n",
                                         "```\n",
                                         "~~~\n",
                                         "f()\n",
                                         "import a\n",
                                         "if a:\n",
                                         "    ",
                                         "\t",
                                         NBSP,
                                         ">>> ",
                                         "... ",
                                         "> ",
                                         "- ",
                                         "'''",
                                         "\n",
                                         "\r",
                                         "Some words.\n",
                                         "# coding: latin-1\n",
                                         "#",
                                         "%matplotlib\n",
                                         "!ls\n",
                                         "In [1]: ",
                                         "(",
                                         "1  ",
                                         "2  ",
                                         "1\n",
                                         "<code>",
                                         "</code>\n",
                                         "<pre>\n",
                                         "&lt;",
                                         "```bash\n",
                                         "```text\n",
                                         "rm -rf a\n",
                                         "python -c '",
                                         "$ ",
                                         "\xe2\x80\x8b",
                                         "\\",
                                         "é",
                                         "\xef\xbb\xbf"};
    size_t changed = 0;
    for (int round = 0; round < 30000; round++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error error = {0};
        const char *input = seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 10);
        Source source, decoded;
        if (!intake_read(&arena, NULL, bytes_of(input), &source, &error))
            continue;
        bool same = text_equal(source.bytes.data, input);
        changed += !same;
        assert_int_equal(same, source.steps.len == 0);
        assert_true(intake_decode(&arena, bytes_of(input), &decoded, &error));
        assert_true(same || !py_is_valid(decoded.text));
        Source again = read_text(&arena, source.bytes.data);
        assert_string_equal(again.bytes.data, source.bytes.data);
        assert_string_equal(again.text.data, source.text.data);
    }
    assert_true(changed > 1000);
}

TEST(a_script_header_declares_only_its_dependencies)
{
    AUTO_ARENA Arena arena = {0};
    Source source = read_text(&arena, "# /// script\n# dependencies = [\n#   'Rich[a]>=1', # 'b'\n"
                                      "#   \"PyYAML\", \"a-b\",\n# ]\n# x = ['c']\n# ///\nf()\n");
    assert_int_equal(intake_header_declares(&source, "rich.table"), HEADER_DECLARES);
    assert_int_equal(intake_header_declares(&source, "yaml"), HEADER_DECLARES);
    assert_int_equal(intake_header_declares(&source, "a_b"), HEADER_DECLARES);
    assert_int_equal(intake_header_declares(&source, "b"), HEADER_OMITS);
    assert_int_equal(intake_header_declares(&source, "c"), HEADER_OMITS);
    source = read_text(&arena, "# /// script\n# dependencies = ['rich']\nf()\n");
    assert_int_equal(intake_header_declares(&source, "rich"), HEADER_ABSENT);
}

TEST(a_tree_is_handed_on_only_if_it_is_the_programs)
{
    static const struct {
        const char *input, *name; /* the one that the tree has; NULL for no tree */
    } cases[] = {
        {"first = 1\n", "first"},
        {"Try this:\n```python\nsecond = 1\n```\n", "second"},
        {">>> third = 1\n", "third"},
        {"broken = (\n", NULL},
        {"# coding: latin-1\nfourth = 1\n", NULL},
        {NOTEBOOK(CELL("code", "\"fifth = 1\"")), NULL},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_PARSED Parsed parsed = {0};
        AUTO_ERROR Error error = {0};
        Source source;
        assert_true(intake_take(&arena, &(Paste){NULL, bytes_of(cases[i].input)}, &source, &parsed,
                                &error));
        const PyTree *tree = parsed.tree;
        assert_int_equal(tree != NULL, cases[i].name != NULL);
        assert_int_equal(tree ? tree->names.by_id.len : 0, cases[i].name != NULL);
        if (tree)
            assert_string_equal(tree->names.by_id.items[0]->text, cases[i].name);
    }
}

TEST(a_byte_that_is_not_utf8_is_refused_at_any_offset)
{
    AUTO_ARENA Arena arena = {0};
    for (int before = 0; before < 50; before++)
        assert_refused(bytes_of(arena_printf(&arena, "#%*s\xe9%*s", before, "", 50 - before, "")),
                       "not UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(python_keeps_its_bytes_even_when_it_is_broken),
        cmocka_unit_test(code_too_deep_for_the_parser_is_still_the_program),
        cmocka_unit_test(a_chat_answer_gives_its_python_blocks),
        cmocka_unit_test(an_answer_that_lost_its_fences_gives_its_blocks),
        cmocka_unit_test(code_inside_json_is_quoted_as_unchecked),
        cmocka_unit_test(code_outside_a_fence_is_kept_or_reported),
        cmocka_unit_test(a_transcript_gives_what_was_typed),
        cmocka_unit_test(a_fragment_loses_its_margin_and_odd_spaces_but_not_its_strings),
        cmocka_unit_test(a_notebook_gives_its_code_cells_with_their_shell_lines),
        cmocka_unit_test(a_notebook_may_hold_what_pythons_json_writes),
        cmocka_unit_test(outputs_do_not_count_towards_a_notebooks_size),
        cmocka_unit_test(a_damaged_notebook_is_not_taken_for_a_python_dictionary),
        cmocka_unit_test(a_coding_line_is_read_as_python_reads_it),
        cmocka_unit_test(what_is_not_a_program_is_refused_with_its_cause),
        cmocka_unit_test(intake_changes_neither_valid_python_nor_its_own_result),
        cmocka_unit_test(a_script_header_declares_only_its_dependencies),
        cmocka_unit_test(a_tree_is_handed_on_only_if_it_is_the_programs),
        cmocka_unit_test(a_byte_that_is_not_utf8_is_refused_at_any_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

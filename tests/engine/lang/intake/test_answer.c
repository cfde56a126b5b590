#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/patch_fit.h"
#include "engine/lang/intake/script.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#define OWN_FILE                                                                                   \
    "import os\n\n\ndef f():\n    return 0\n\n\nclass A:\n    def g(self):\n        x = 1"
#define PYTHON(code) "```python\n" code "```\n"

static bool has_file(const void *context, const char *name)
{
    (void)context;
    return text_equal(name, "own.py");
}

static Bytes read_file(const void *context, Arena *arena, const char *name)
{
    return has_file(context, name) ? arena_bytes(arena, bytes_of(OWN_FILE)) : (Bytes){0};
}

static Strings list_files(const void *context, Arena *arena)
{
    (void)context;
    return text_words(arena, "own.py", " ");
}

static void assert_fits(Arena *arena, Bytes diff)
{
    AUTO_ERROR Error error = {0};
    Patch patch;
    assert_true(patch_read(arena, diff, &patch, &error));
    VEC_EACH (file, &patch.files) {
        AUTO_BUF Buf after = {0};
        Bytes before = bytes_of(file->kind == PATCH_ADD ? "" : OWN_FILE);
        if (!patch_fit(&patch, file, FIT_SURELY, before, &after, &error))
            fail_msg("%s: %s", diff.data, error.message);
    }
}

TEST(whatever_an_answer_holds_its_files_stay_inside_and_its_diff_fits)
{
    static const char *const pieces[] = {PYTHON("def f():\n    return 1\n"),
                                         PYTHON("import re\ndef g(self):\n  x = 2\n"),
                                         PYTHON("from a import f\nopen('d.csv')\n"),
                                         PYTHON("# a.py\nf()\n\n# b/c.py\nimport a\n"),
                                         PYTHON("x = 1\n"),
                                         PYTHON(""),
                                         PYTHON("def test_f():\n    f()\n"),
                                         PYTHON("class A:\n    @b\n    def h(): pass\n"),
                                         PYTHON("# Before\nx = 1\n# After\n"),
                                         "```sh\npython a.py d.csv\n```\n",
                                         "```sh\n#!/bin/sh\n./a.py\n```\n",
                                         "```js\nrequire('./a')\n```\n",
                                         "```diff\n-x = 1\n+x = 3\n```\n",
                                         "```\n1\n```\n",
                                         "```\n",
                                         "**a.py**\n",
                                         "`../a.py`\n",
                                         "### b/.a.py\n",
                                         "/etc/a.py:\n",
                                         "`d.csv`\n",
                                         "own.py:\n",
                                         "Before:\n",
                                         "After:\n",
                                         "Or:\n",
                                         "Option 1:\n",
                                         "Option 2:\n",
                                         "Replace it:\n",
                                         "Save it as b/a.py.\n",
                                         "The complete script:\n",
                                         "Output:\n"};
    static const char *const picks[] = {NULL, NULL, NULL, "1", "2", "1,3", "a.py"};
    static const char *const intos[] = {NULL, NULL, NULL, ".", "own.py"};
    static const UserFiles files = {list_files, read_file};
    size_t counts[USE_COUNT] = {0};
    for (size_t round = 0; round < 400; round++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error error = {0};
        Paste paste = {"paste",
                       bytes_of(seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 9)),
                       picks[round % ARRAY_LEN(picks)],
                       .has_file = has_file,
                       .files = &files,
                       .into = intos[round % ARRAY_LEN(intos)]};
        Source source;
        if (!script_read(&arena, paste, &source, &error) || !source.answer)
            continue;
        bool is_made = false;
        VEC_EACH (block, &source.answer->blocks) {
            counts[block->use]++;
            is_made |= block->use == USE_EDIT;
            if (block->name && (!path_within(block->name, ".") || strstr(block->name, "/.")))
                fail_msg("%s: %s", paste.input.data, block->name);
        }
        if (is_made)
            assert_fits(&arena, source.bytes);
    }
    assert_true(counts[USE_FILE] && counts[USE_EDIT] && counts[USE_OTHER_WAY]);
}

TEST(a_title_is_the_first_sentence_that_tells_something)
{
    static const char *const cases[][2] = {
        {"Sure! Here's a script that **renames** `.txt` files. It is short.\n[1]",
         "Script that renames .txt files"},
        {"## Solution\n\n# Tidy your downloads\n[1]", "Tidy your downloads"},
        {"Here is the Python code:\n**main.py**\n[1]\nEnjoy it.", NULL},
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t at = 0; at < ARRAY_LEN(cases); at++)
        assert_string_equal(text_or_empty(answer_title(&arena, cases[at][0])),
                            text_or_empty(cases[at][1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_an_answer_holds_its_files_stay_inside_and_its_diff_fits),
        cmocka_unit_test(a_title_is_the_first_sentence_that_tells_something),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

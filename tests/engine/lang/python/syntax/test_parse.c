#include "engine/base/buf.h"
#include "tests/engine/lang/python/syntax/invariants.h"
#include "tests/unit.h"

static Arena arena;

static PyTree parse(const char *source)
{
    assert_true(tree_is_sound(bytes_of(source)));
    return py_parse(&arena, bytes_of(source));
}

static PyNode *expression(const char *source)
{
    PyTree tree = parse(source);
    assert_null(tree.error);
    return tree.root->child->child;
}

static void assert_text(const PyNode *node, const char *text)
{
    assert_string_equal(arena_copy(&arena, node->text.data, node->text.size), text);
}

static const char *repeated(const char *first, const char *open, int count, const char *middle,
                            const char *close)
{
    AUTO_BUF Buf text = {0};
    buf_add_text(&text, first);
    for (int i = 0; i < count; i++)
        buf_add_text(&text, open);
    buf_add_text(&text, middle);
    for (int i = 0; i < count; i++)
        buf_add_text(&text, close);
    return arena_strdup(&arena, buf_text(&text));
}

static uint32_t line_of_call(const PyNode *node, const char *function)
{
    if (node->kind == PY_CALL && node->child->kind == PY_NAME &&
        strcmp(node->child->name->text, function) == 0)
        return node->line;
    uint32_t line = 0;
    for (const PyNode *child = node->child; child && !line; child = child->next)
        line = line_of_call(child, function);
    return line;
}

TEST(a_run_of_one_operator_is_flat_and_others_nest_by_precedence)
{
    PyNode *difference = expression("a + b + c * -d ** e - f");
    assert_int_equal(difference->op, PY_OP_SUB);
    assert_int_equal(difference->child->op, PY_OP_ADD);
    PyNode *product = py_child(difference->child, 2);
    assert_int_equal(product->op, PY_OP_MUL);
    assert_int_equal(py_child(product, 1)->kind, PY_UNARY);
    assert_int_equal(py_child(product, 1)->child->op, PY_OP_POW);
    assert_int_equal(py_child(expression("a ** b ** c"), 1)->op, PY_OP_POW);
    assert_int_equal(expression("not a is not b")->child->op, PY_OP_IS_NOT);
    assert_int_equal(parse("a //= 2").root->child->op, PY_OP_FLOOR_DIV);
}

TEST(names_are_normalised_and_interned)
{
    PyTree tree = parse("ｅｖａｌ, eval, other");
    PyNode *first = tree.root->child->child->child;
    assert_ptr_equal(first->name, first->next->name);
    assert_ptr_equal(first->name, py_names_add(&arena, &tree.names, bytes_of("eval")));
    assert_int_equal(tree.names.by_id.len, 2);
}

TEST(an_import_binds_its_first_part_unless_renamed)
{
    PyNode *plain = expression("import a.b, c.d as e");
    assert_string_equal(plain->name->text, "a.b");
    assert_string_equal(plain->child->name->text, "a");
    assert_string_equal(plain->next->child->name->text, "e");
    assert_int_equal(parse("lazy import a").root->child->flags, PY_LAZY);
}

TEST(parameters_know_their_kind)
{
    PyNode *param = expression("lambda a, /, b, *c, d, **e: 0")->child->child;
    const PyParamKind kinds[] = {PY_PARAM_POSITIONAL_ONLY, PY_PARAM_PLAIN, PY_PARAM_STAR,
                                 PY_PARAM_KEYWORD_ONLY, PY_PARAM_DOUBLE_STAR};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++, param = param->next)
        assert_int_equal(param->op, kinds[i]);
}

TEST(a_character_name_outside_ascii_marks_the_value_unknown)
{
    PyNode *known = expression(
        "'\\N{full stop}\\N{LATIN SMALL LETTER E}' 'n\\x76\\N{TILDE}\\N{COMMERCIAL AT}'");
    assert_text(known, ".env~@");
    assert_int_equal(known->flags, 0);
    assert_int_equal(expression("'\\N{SNOWMAN}'")->flags, PY_UNKNOWN);
}

TEST(an_fstring_has_its_text_conversions_and_formats)
{
    PyNode *part = expression("'a' f'{{\\n{b!s:>{c}}}}{ d = }'")->child;
    assert_text(part, "a{\n");
    part = part->next;
    assert_int_equal(part->op, 's');
    assert_text(py_child(part, 1)->child, ">");
    assert_int_equal(py_child(part, 1)->child->next->kind, PY_FIELD);
    assert_text(part->next, "}");
    assert_text(part->next->next, " d = ");
    assert_int_equal(part->next->next->next->op, 'r');
    assert_int_equal(expression("t'{a}'")->flags, PY_TEMPLATE);
}

TEST(an_error_names_its_line_and_cause_and_its_neighbours_stay)
{
    static const struct {
        const char *source;
        uint32_t line;
        const char *cause;
    } errors[] = {
        {"x = f(1,\n", 2, "'(' was never closed"},
        {"x = [1)\n", 2, "does not match the '['"},
        {"x = 1)\n", 2, "unmatched ')'"},
        {"print 'hello'\n", 2, "Python 2"},
        {"print(“hello”)\n", 2, "quotes"},
        {"x = 'open\n", 2, "never closed"},
        {"x = f'{a\n", 2, "never closed"},
        {"  x = 1\n", 2, "unexpected indentation"},
        {"if x:\n    a\n  b\n", 4, "no outer block"},
        {"if x:\n\ta\n        b\n", 4, "tabs and spaces"},
        {"if x:\n", 3, "indented block"},
        {"if x = 1:\n    a\n", 2, "=="},
        {"def f()\n    a\n", 2, "expected ':'"},
        {"x = 'C:\\Users'\n", 2, "for a path"},
        {"x = 0755\n", 2, "octal"},
        {"f() = 1\n", 2, "assigned"},
        {"try:\n    a\n", 4, "'except' or 'finally'"},
        {"match x:\n    a\n", 3, "'case'"},
        {"x = f'{a:{b}{{c}in'; hidden(); '}}' #'\n", 2, "ambiguous"},
        {"if x:\n    a\n\\\n    b\n", 5, "ambiguous"},
    };
    for (size_t i = 0; i < ARRAY_LEN(errors); i++) {
        PyTree tree = parse(arena_printf(&arena, "before()\n%safter()\n", errors[i].source));
        if (!tree.error || !strstr(tree.error, errors[i].cause) ||
            tree.error_line != errors[i].line)
            fail_msg("%s gave line %u: %s", errors[i].source, tree.error_line, tree.error);
        uint32_t last_line = 2;
        for (const char *at = errors[i].source; *at; at++)
            last_line += *at == '\n';
        assert_int_equal(line_of_call(tree.root, "before"), 1);
        assert_int_equal(line_of_call(tree.root, "after"), last_line);
    }
}

TEST(the_blocks_below_a_broken_header_stay_in_the_tree)
{
    PyTree tree = parse("if a:\n  one()\nelif b c:\n  two()\nelse:\n  three()\n");
    assert_int_equal(line_of_call(tree.root, "one"), 2);
    assert_int_equal(line_of_call(tree.root, "two"), 4);
    assert_int_equal(line_of_call(tree.root, "three"), 6);
}

TEST(a_nul_is_an_error_even_in_a_comment)
{
    PyTree tree = py_parse(&arena, (Bytes){"a\n#\0\n", 5});
    assert_non_null(strstr(tree.error, "NUL"));
    assert_int_equal(tree.error_line, 2);
}

TEST(notebook_lines_are_nodes_and_not_python)
{
    PyTree tree = parse("a = 1 % 2\n!echo 'it\nfiles = !ls\n%%time\n");
    assert_null(tree.error);
    assert_int_equal(tree.notebook_line, 2);
    assert_text(py_child(tree.root, 1), "!echo 'it");
    assert_text(py_child(tree.root, 2), "!ls");
    assert_int_equal(py_child(tree.root, 2)->child->flags, PY_STORE);
    assert_text(py_child(tree.root, 3), "%%time");
    assert_false(py_is_valid(bytes_of("!ls")));
}

TEST(long_ordinary_chains_parse)
{
    assert_null(parse(repeated("if a: b\n", "elif a: b\n", 5000, "", "")).error);
    assert_null(parse(repeated("a", "+a", 5000, "", "")).error);
    assert_null(parse(repeated("a", "+a-a", 500, "", "")).error);
    assert_null(parse(repeated("a", ".b()", 500, "", "")).error);
    assert_null(parse(repeated("", "a if b else ", 1000, "c", "")).error);
    assert_null(parse(repeated("", "(", 200, "a", ")")).error);
}

TEST(hostile_nesting_is_an_error_and_the_next_statement_stays)
{
    static const char *const nests[][2] = {
        {"(", ")"},  {"[", "]"},      {"-", ""},           {"not ", ""},
        {"a**", ""}, {"lambda:", ""}, {"lambda a=", ":a"}, {"f'{", "}'"},
        {"", ".a"},  {"", "()"},      {"", "+a-a"},        {"a if a else ", ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(nests); i++) {
        const char *deep = repeated("", nests[i][0], 50000, "a", nests[i][1]);
        PyTree tree = parse(arena_printf(&arena, "%s\nafter()\n", deep));
        assert_true(tree.too_deep);
        assert_int_equal(line_of_call(tree.root, "after"), 2);
    }
    AUTO_BUF Buf stairs = {0};
    for (int level = 0; level < 500; level++)
        buf_printf(&stairs, "%*sif a:\n", level, "");
    assert_true(parse(buf_text(&stairs)).too_deep);
}

TEST(every_prefix_of_a_program_gives_a_sound_tree_and_spans)
{
    const char *source =
        "@d\nasync def f[T](a, /, *b: int) -> c:\n\tmatch (a):\n\t\tcase [1, {'k': v}]:"
        " x = f'''{a!r:{b}\\N{COMMA}} é{{''' \\\n 'a\\x41' # c\r\n\ttry: 0x1\n\texcept* E: !ls";
    for (size_t size = 0; size <= strlen(source); size++) {
        assert_true(tree_is_sound((Bytes){source, size}));
        assert_true(spans_are_sound((Bytes){source, size}));
    }
}

TEST(spans_give_each_token_its_class)
{
    CodeSpans spans =
        py_spans(&arena, bytes_of("def f(): # c\n match $:\n  match = f'a{1}' 'open"));
    AUTO_BUF Buf classes = {0};
    VEC_EACH (span, &spans)
        buf_add_char(&classes, "knd1s#o!"[span->kind]);
    assert_string_equal(buf_text(&classes), "kdooo#k!onosso1oss");
}

TEST(names_of_any_size_differ_by_any_one_byte)
{
    enum { LONGEST = 50 };
    PyNames names = {0};
    for (int round = 0; round < 2; round++) {
        uint32_t id = 0;
        for (size_t size = 1; size <= LONGEST; size++) {
            for (size_t odd = 0; odd <= size; odd++) {
                char text[LONGEST + 1];
                memset(text, 'a', sizeof text);
                text[odd] = 'b';
                const PyName *name = py_names_add(&arena, &names, (Bytes){text, size});
                assert_int_equal(name->id, id++);
                assert_int_equal(strlen(name->text), size);
                assert_memory_equal(name->text, text, size);
            }
        }
    }
}

TEST(a_word_that_is_nearly_a_keyword_is_a_name)
{
    static const char *const words[] = {"iff",       "i",         "If",    "eluf",  "elsE",
                                        "Tree",      "nut",       "fur",   "_if",   "contanue",
                                        "continuee", "nonlocal_", "pass1", "whale", "lambdé"};
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        assert_string_equal(expression(words[i])->name->text, words[i]);
}

TEST(tokens_end_in_the_right_place_at_any_size)
{
    for (int size = 1; size < 70; size++) {
        assert_int_equal(expression(repeated("", "x", size, "+1", ""))->child->name->size, size);
        assert_int_equal(expression(repeated("'", "\"", size, "'+a", ""))->child->text.size, size);
        assert_int_equal(expression(repeated("'", "x", size, "\\''", ""))->text.size, size + 1);
        assert_int_equal(line_of_call(expression(repeated("f'", "x", size, "{g()}'", "")), "g"), 1);
        assert_int_equal(line_of_call(expression(repeated("(\n", " ", size, "g())", "")), "g"), 2);
        const char *block = repeated("if a:\n", " ", size, "b\n", " ");
        assert_null(parse(arena_printf(&arena, "%sc", block)).error);
        assert_non_null(parse(arena_printf(&arena, "%s c", block)).error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_one_operator_is_flat_and_others_nest_by_precedence),
        cmocka_unit_test(names_are_normalised_and_interned),
        cmocka_unit_test(an_import_binds_its_first_part_unless_renamed),
        cmocka_unit_test(parameters_know_their_kind),
        cmocka_unit_test(a_character_name_outside_ascii_marks_the_value_unknown),
        cmocka_unit_test(an_fstring_has_its_text_conversions_and_formats),
        cmocka_unit_test(an_error_names_its_line_and_cause_and_its_neighbours_stay),
        cmocka_unit_test(the_blocks_below_a_broken_header_stay_in_the_tree),
        cmocka_unit_test(a_nul_is_an_error_even_in_a_comment),
        cmocka_unit_test(notebook_lines_are_nodes_and_not_python),
        cmocka_unit_test(long_ordinary_chains_parse),
        cmocka_unit_test(hostile_nesting_is_an_error_and_the_next_statement_stays),
        cmocka_unit_test(every_prefix_of_a_program_gives_a_sound_tree_and_spans),
        cmocka_unit_test(spans_give_each_token_its_class),
        cmocka_unit_test(names_of_any_size_differ_by_any_one_byte),
        cmocka_unit_test(a_word_that_is_nearly_a_keyword_is_a_name),
        cmocka_unit_test(tokens_end_in_the_right_place_at_any_size),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}

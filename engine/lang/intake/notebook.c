/* The code cells of a Jupyter notebook. */
#include "engine/lang/intake/notebook.h"

#include "engine/base/text.h"
#include "engine/lang/intake/forms.h"
#include "engine/lang/python/syntax/parse.h"

/* engine/check/cage/boot.py compiles a program that ends so as IPython does. */
#define AWAITS_LINE "\n# cagecheck: top-level await\n"

static json_t *load(Bytes text, json_error_t *cause)
{
    AUTO_ARENA Arena scratch = {0};
    text = notebook_slim(&scratch, text);
    return json_load_bounded(text, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, cause);
}

bool notebook_is_named(const char *name)
{
    const char *suffix = name ? strrchr(name, '.') : NULL;
    return suffix && strcasecmp(suffix, ".ipynb") == 0;
}

/* Jupyter picks the kernel by its name, whatever the other labels say. So one label that says
 * Python is enough for the notebook to be judged. */
static const char *other_language(const json_t *notebook)
{
    const json_t *metadata = json_object_get(notebook, "metadata");
    const json_t *kernel = json_object_get(metadata, "kernelspec");
    const char *const labels[] = {json_text_at(kernel, "language"),
                                  json_text_at(json_object_get(metadata, "language_info"), "name"),
                                  json_text_at(kernel, "name")};
    for (size_t i = 0; i < ARRAY_LEN(labels); i++)
        if (labels[i] && strcasestr(labels[i], "python"))
            return NULL;
    return text_or_null(labels[0] ? labels[0] : labels[1]);
}

const char *notebook_other_language(Arena *arena, const char *name, Bytes input)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_ERROR Error undecoded = {0};
    Source source;
    if (!notebook_is_named(name) || !notebook_decode(&scratch, name, input, &source, &undecoded))
        return NULL;
    AUTO_JSON json_t *notebook = load(source.text, NULL);
    const char *language = other_language(notebook);
    return language ? arena_printf(arena, "%.40s", language) : NULL;
}

bool notebook_is_code_cell(const json_t *cell)
{
    const char *type = json_text_at(cell, "cell_type");
    return cell && !text_equal(type, "markdown") && !text_equal(type, "raw");
}

/* A source is one string, or a list of them. */
static bool add_source(const json_t *cell, Buf *out)
{
    const json_t *source = json_object_get(cell, "source");
    size_t count = json_is_array(source) ? json_array_size(source) : 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *piece = json_is_array(source) ? json_array_get(source, i) : source;
        if (!json_is_string(piece))
            return false;
        buf_add(out, json_string_value(piece), json_string_length(piece));
    }
    return true;
}

bool notebook_is_blank(Bytes text)
{
    AUTO_JSON json_t *notebook = load(text, NULL);
    const json_t *cells = json_object_get(notebook, "cells");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        AUTO_BUF Buf source = {0};
        if (notebook_is_code_cell(cell) &&
            !(add_source(cell, &source) && lines_are_space(buf_bytes(&source))))
            return false;
    }
    return json_is_array(cells);
}

static bool add_cell(Intake *intake, const json_t *cell, size_t number, Buf *out, Error *error)
{
    AUTO_BUF Buf source = {0};
    if (!add_source(cell, &source))
        return error_set(error, "cell %zu of the notebook has no source; save it again", number);
    if (!lines_count_filled(buf_bytes(&source)))
        return true;
    Bytes code = fragment_read(intake, buf_bytes(&source));
    /* Joined, such a cell would turn the next one's code into text. */
    if (lines_end_in_string(code))
        return error_set(error, "cell %zu of the notebook ends inside a string; close it", number);
    lines_join(out, code);
    return true;
}

static bool awaits(const PyNode *node)
{
    if (node->kind == PY_FUNCTION || node->kind == PY_LAMBDA)
        return false;
    PY_EACH (child, node)
        if (awaits(child))
            return true;
    return node->kind == PY_AWAIT || (node->flags & PY_ASYNC);
}

static void allow_await(Intake *intake, Buf *program)
{
    AUTO_ARENA Arena scratch = {0};
    Bytes text = buf_bytes(program);
    if ((!line_has(text, "await") && !line_has(text, "async")) ||
        !awaits(py_parse(&scratch, text).root))
        return;
    buf_add_text(program, AWAITS_LINE);
    intake_step(intake, "Marked it to run in an event loop, since a cell awaits at its top level.");
}

static bool join_cells(Intake *intake, const json_t *notebook, Bytes *text, Error *error)
{
    const json_t *cells = json_object_get(notebook, "cells");
    if (!json_is_array(cells))
        return error_set(error, "the notebook has no list of cells; save it in format 4");
    AUTO_BUF Buf out = {0};
    intake->keeps_lines = true;
    size_t code_cells = 0, total = json_array_size(cells);
    for (size_t i = 0; i < total; i++) {
        const json_t *cell = json_array_get(cells, i);
        if (!notebook_is_code_cell(cell))
            continue;
        if (!add_cell(intake, cell, i + 1, &out, error))
            return false;
        code_cells++;
    }
    intake_step(intake, "Took the notebook's code cells, in order: %zu of %zu.", code_cells, total);
    allow_await(intake, &out);
    *text = arena_bytes(intake->arena, buf_bytes(&out));
    return true;
}

static bool is_content(Bytes line)
{
    line = line_trimmed(line);
    return line.size && !line_starts(line, "#") && !line_starts(line, "//");
}

/* Damaged JSON can still be a Python dictionary, in which every cell is a harmless string. */
static bool is_program(Bytes text)
{
    AUTO_ARENA Arena arena = {0};
    return py_is_valid(text) &&
           (!line_has(text, "\"cells\"") || py_parse(&arena, text).root->child->next);
}

bool notebook_is_likely(const char *name, Bytes text)
{
    line_take(&text, BYTE_ORDER_MARK);
    Bytes start = lines_find(text, is_content);
    return start.size && line_starts(line_unindented(start), "{") &&
           (notebook_is_named(name) || line_has(start, "\"cell_type\""));
}

bool notebook_decode(Arena *arena, const char *name, Bytes input, Source *source, Error *error)
{
    AUTO_ARENA Arena scratch = {0};
    if (input.size > INTAKE_LIMIT && input.size <= INTAKE_FILE_LIMIT &&
        notebook_is_likely(name, input)) {
        Bytes slim = notebook_slim(&scratch, input), json = slim;
        line_take(&json, BYTE_ORDER_MARK);
        AUTO_JSON json_t *notebook = slim.size <= INTAKE_LIMIT ? load(json, NULL) : NULL;
        input = notebook ? slim : input;
    }
    return intake_decode(arena, input, source, error);
}

bool notebook_read(Intake *intake, const char *name, Bytes *text, Error *error)
{
    if (!notebook_is_likely(name, *text))
        return true;
    json_error_t cause;
    AUTO_JSON json_t *notebook = load(*text, &cause);
    if (!notebook)
        return (is_program(*text) && json_error_code(&cause) != json_error_duplicate_key) ||
               error_set(error, "the notebook is damaged or cut off at line %d (%s); save it again",
                         cause.line, cause.text);
    const char *language = other_language(notebook);
    if (language)
        return error_set(error, "the notebook is in %.40s; only Python can be checked", language);
    return join_cells(intake, notebook, text, error);
}

#include "engine/change/tool_call/edit.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/intake/notebook.h"

static const char *find(Bytes text, const char *from, Bytes part)
{
    return memmem(from, (size_t)(text.data + text.size - from), part.data, part.size);
}

static Bytes with_crlf(Arena *arena, Bytes text)
{
    return text_replace(arena, text_replace(arena, text, bytes_of("\r\n"), "\n"), bytes_of("\n"),
                        "\r\n");
}

/* Returns why it does not apply, or NULL. */
static const char *replace(Arena *arena, Replacement edit, Bytes *text)
{
    if (!edit.old.size && text->size)
        return "old_string is empty, and the file is not";
    if (!edit.old.size) {
        *text = edit.new;
        return NULL;
    }
    if (!text->data)
        return "the file does not exist";
    /* Agents are shown a file with plain line ends. */
    if (line_has(*text, "\r\n") && find(*text, text->data, with_crlf(arena, edit.old))) {
        edit.old = with_crlf(arena, edit.old);
        edit.new = with_crlf(arena, edit.new);
    }
    AUTO_BUF Buf out = {0};
    const char *rest = text->data;
    for (const char *found; (found = find(*text, rest, edit.old)); rest = found + edit.old.size) {
        if (rest != text->data && !edit.all)
            return "old_string is in the file more than once";
        buf_add(&out, rest, (size_t)(found - rest));
        buf_add(&out, edit.new.data, edit.new.size);
        if (out.size > INTAKE_LIMIT)
            return "the file would be too large";
    }
    if (rest == text->data)
        return "old_string is not in the file, character for character";
    buf_add(&out, rest, (size_t)(text->data + text->size - rest));
    *text = arena_bytes(arena, buf_bytes(&out));
    return NULL;
}

bool edit_replace(Effects *effects, const char *path, const Replacement *replacements, size_t count,
                  Error *error)
{
    const char *why;
    Bytes text = effects_read(effects, path, INTAKE_LIMIT, &why);
    for (size_t at = 0; at < count && !why; at++) {
        why = replace(&effects->arena, replacements[at], &text);
        if (!effects_in_bounds(effects, error))
            return false;
    }
    if (why)
        effects_add(effects, FILE_BAD_EDIT, path)->why = why;
    else if (count)
        effects_write(effects, path, text);
    return true;
}

static bool find_cell(const json_t *cells, const char *id, size_t *index)
{
    if (!id)
        return false;
    for (*index = 0; *index < json_array_size(cells); ++*index)
        if (text_equal(json_text_at(json_array_get(cells, *index), "id"), id))
            return true;
    const char *digits = text_starts(id, "cell-") ? id + strlen("cell-") : id;
    *index = strtoul(digits, NULL, 10);
    return text_is_made_of(digits, "0123456789") && *index < json_array_size(cells);
}

static const char *change_cells(json_t *cells, const CellEdit *edit)
{
    bool inserts = text_equal(edit->mode, "insert");
    size_t index = 0;
    if (!json_is_array(cells))
        return "the file is not a notebook";
    if (!find_cell(cells, edit->id, &index) && (edit->id || !inserts))
        return "the notebook has no such cell";
    if (text_equal(edit->mode, "delete"))
        return json_array_remove(cells, index) ? "the notebook has no such cell" : NULL;
    if (inserts) {
        index += edit->id != NULL;
        json_array_insert_new(cells, index, json_pack("{ss}", "cell_type", "code"));
    } else if (!text_equal(edit->mode, "replace")) {
        return "edit_mode is not replace, insert or delete";
    }
    json_t *cell = json_array_get(cells, index);
    if (json_object_set_new(cell, "source", json_stringn(edit->source.data, edit->source.size)) ||
        (edit->type && json_object_set_new(cell, "cell_type", json_string(edit->type))))
        return "the cell is damaged";
    return NULL;
}

void edit_cell(Effects *effects, const char *path, const CellEdit *edit)
{
    const char *why;
    Bytes text = effects_read(effects, path, INTAKE_FILE_LIMIT, &why);
    if (text.data)
        text = notebook_slim(&effects->arena, text);
    AUTO_JSON json_t *notebook = text.data ? json_load_bounded(text, JSON_ALLOW_NUL, NULL) : NULL;
    if (!why)
        why = text.data ? change_cells(json_object_get(notebook, "cells"), edit)
                        : "the file does not exist";
    if (why) {
        effects_add(effects, FILE_BAD_EDIT, path)->why = why;
        return;
    }
    AUTO_FREE char *after = json_compact(notebook);
    effects_write(effects, path, bytes_of(after));
}

/* What the common programs print, where their words tell. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/scan/step.h"

/* echo and printf differ from $'...' over quotes and numbers. */
static const char *add_escape(Buf *out, const char *text)
{
    if (text[1] && !strchr("'\"01234567", text[1]))
        return shell_unescape(out, text);
    buf_add_text(out, GAP);
    return text + 1;
}

const char *step_echo(Step *step)
{
    AUTO_BUF Buf out = {0};
    bool ends_line = true, escapes = false;
    size_t at = 1;
    for (; at < step->words.len && text_is_among(step->words.items[at], "-n -e -ne -en"); at++) {
        ends_line &= !strchr(step->words.items[at], 'n');
        escapes |= strchr(step->words.items[at], 'e') != NULL;
    }
    for (; at < step->words.len; at++) {
        for (const char *text = step->words.items[at]; *text;) {
            /* Without -e, a backslash means one thing in bash and another in dash and zsh. */
            if (*text == '\\' && !escapes)
                return GAP;
            if (*text == '\\')
                text = add_escape(&out, text);
            else
                buf_add_char(&out, *text++);
        }
        buf_add_text(&out, at + 1 < step->words.len ? " " : "");
    }
    return arena_printf(step->shell->arena, "%s%s", buf_text(&out), ends_line ? "\n" : "");
}

const char *step_printf(Step *step)
{
    if (step->words.len < 2 || *step->words.items[1] == '-')
        return GAP;
    AUTO_BUF Buf out = {0};
    size_t next = 2;
    do {
        for (const char *text = step->words.items[1]; *text;) {
            if (*text == '\\') {
                text = add_escape(&out, text);
            } else if (text_starts(text, "%s")) {
                buf_add_text(&out, next < step->words.len ? step->words.items[next++] : "");
                text += 2;
            } else if (*text == '%' && *++text != '%') {
                return GAP;
            } else {
                buf_add_char(&out, *text++);
            }
        }
    } while (next > 2 && next < step->words.len && out.size <= INTAKE_LIMIT);
    return out.size > INTAKE_LIMIT ? GAP : arena_strdup(step->shell->arena, buf_text(&out));
}

const char *step_cat(Step *step)
{
    Strings files = step_operands(step, "");
    if (!step->output_matters || files.len + 1 != step->words.len)
        return GAP;
    AUTO_BUF Buf out = {0};
    VEC_EACH (file, &files) {
        const char *text = text_equal(*file, "-") ? step->input : shell_read(step->shell, *file);
        if (shell_has_gap(text) || out.size > INTAKE_LIMIT)
            return shell_origin(text);
        buf_add_text(&out, text);
    }
    return files.len ? arena_strdup(step->shell->arena, buf_text(&out)) : step->input;
}

const char *step_decode(Step *step)
{
    return step_has_option(step, text_equal(step->name, "xxd") ? 'r' : 'd', "--decode") &&
                   !strstr(step->input, GAP_FETCHED)
               ? GAP_DECODED
               : GAP;
}

/* Any one of the names that it was given, or what lies in one. */
const char *step_list(Step *step)
{
    const Shell *shell = step->shell;
    Strings operands = step_operands(step, "-I --ignore");
    if (!step->output_matters)
        return GAP;
    if (!operands.len)
        VEC_PUSH(shell->arena, &operands, ".");
    Strings *choices = ARENA_NEW(shell->arena, Strings);
    bool has_secret = step_prints_secret_name(step);
    bool hidden = step_has_option(step, 'a', "--all") || step_has_option(step, 'A', "--almost");
    VEC_EACH (operand, &operands)
        if (strpbrk(*operand, "*?[") || step_has_word(step, "-d"))
            VEC_PUSH(shell->arena, choices, shell_fill(shell, *operand));
        else
            has_secret |= shell_lists_secret_in(shell, shell_path(shell, *operand), hidden, NULL);
    const char *gap = arena_printf(shell->arena, GAP_LISTED "%zu%s" GAP_CLOSE,
                                   shell->variables->choices.len, has_secret ? MARK_SECRET : "");
    *map_put(shell->arena, &shell->variables->choices, (Bytes){gap + 1, strlen(gap) - 2}) = choices;
    return gap;
}

const char *step_locate(Step *step)
{
    const Shell *shell = step->shell;
    Strings operands = step_operands(step, "");
    const char *path = operands.len == 1 ? shell_fill(shell, operands.items[0]) : GAP;
    if (shell_has_gap(path) || shell->effects->is_script || step_has_option(step, 0, "--relative"))
        return GAP;
    path = text_equal(step->name, "dirname")
               ? path_folder(shell->arena, path_normal(shell->arena, path))
               : shell_normal(shell->arena, shell_path(shell, path));
    return arena_printf(shell->arena, "%s\n", path);
}

#include "engine/lang/intake/script.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

enum { MOST_MENTIONS = 4000 };

#define CODE_FILE "(?<![\\w./-])([\\w./-]{1,255}\\.(?:py|sh|bash|[mc]?js))(?![\\w/-]|\\.\\w)"

static void mention(Arena *arena, Strings *names, const char *stem, const char *endings)
{
    Strings each = text_split(arena, bytes_of(endings), ',');
    VEC_EACH (ending, &each) {
        const char *name = path_normal(arena, arena_printf(arena, "./%s%s", stem, *ending));
        if (*name != '.' && !strstr(name, "/.") && names->len < MOST_MENTIONS)
            VEC_PUSH(arena, names, name);
    }
}

static void mention_import(Arena *arena, Strings *names, const char *file,
                           const ModuleImport *import)
{
    const char *stem = *import->module == '.' ? file : ".";
    for (const char *dot = import->module; *dot == '.'; dot++)
        stem = arena_printf(arena, "%s/..", stem);
    Strings parts = text_words(arena, import->module, ".");
    if (import->member)
        VEC_PUSH(arena, &parts, import->member);
    VEC_EACH (part, &parts)
        mention(arena, names, stem = path_join(arena, stem, *part), ".py,/__init__.py");
}

Strings script_mentions(Arena *arena, const InputFile *file, const Language *language,
                        const Policy *policy)
{
    static Pattern named = {CODE_FILE};
    static Pattern required = {"\\b(?:require|from|import)[ (]*+['\"](\\.[^'\"\\n]{1,255}+)['\"]"};
    Strings names = {0};
    const char *folder = path_folder(arena, file->name);
    PatternMatch match;
    /* What stands before a slash may be a variable that holds the folder. */
    for (Bytes rest = file->content; pattern_take(&named, &rest, &match);)
        for (const char *name = arena_text(arena, match.group[1]); name;
             name = strchr(name + 1, '/'))
            mention(arena, &names, arena_printf(arena, "%s/%s", folder, name), ",");
    if (language == &language_javascript) {
        mention(arena, &names, "package.json", ",");
        for (Bytes rest = file->content; pattern_take(&required, &rest, &match);)
            mention(arena, &names, text_join(arena, bytes_of(folder), '/', match.group[1]),
                    ",.js,.json,/index.js");
    }
    if (language->judged) {
        ModuleImports imports = language->imports(arena, file->content, policy);
        VEC_EACH (import, &imports.list)
            mention_import(arena, &names, file->name, import);
    }
    return names;
}

bool script_is_module(Bytes text)
{
    static Pattern module = {"(?m)^(?:import (?:[^\\n]{0,200} from )?['\"]|import \\{|export "
                             "(?:default|const|function|async|class)|(?:const \\w++ = )?await )"};
    return pattern_finds(&module, text);
}

/* `ls -l` and console.log("a") are valid Python too. */
const Language *script_guess_language(Bytes text)
{
    static Pattern python = {"(?m)^(?:>>> |import [\\w., ]++$|from [\\w.]++ import |def \\w++\\()"};
    static Pattern javascript = {
        "(?m)\\brequire\\(['\"]|\\bconsole\\.\\w++\\(|^import [^\\n]{0,200} "
        "from ['\"]|^(?:const|let|var) [^=\\n]{1,200} = "};
    static Pattern shell = {"(?m)\\$[({\\w@]|; *+(?:do|then)\\b|^\\s*+(?:fi|done|esac)\\b|&&"};
    bool is_valid = py_is_valid(text);
    if (is_valid && pattern_finds(&python, text))
        return &language_python;
    bool has_command = lines_find(text, commands_is_one).data;
    bool has_document = has_command && line_has(text, "<<");
    if (!has_document && !commands_is_one(text) && pattern_finds(&javascript, text))
        return &language_javascript;
    if (is_valid ? answer_may_hold_code(text) && !(has_command && !line_has(text, "("))
                 : !has_document && pattern_finds(&python, text))
        return &language_python;
    return has_command || pattern_finds(&shell, text) || !answer_may_hold_code(text)
               ? &language_shell
               : &language_python;
}

void script_add_code(Buf *program, Bytes code)
{
    /* Output may start as a second prompt does, as diff's and npm's do. */
    static Pattern is_open = {
        "(?:\\b(?:do|then)|[|&{\\\\])\\s*+$|^(?:for|while|if) (?!.*\\b(?:done|fi)\\b)|<<"};
    static Pattern ends = {"^(?:done|fi|EOF)\\b[^\\\\]*+$"};
    bool has_prompts = line_starts(code, "$ "), goes_on = false, follows_code = false;
    for (Bytes line; line_next(&code, &line);) {
        bool continues = has_prompts && follows_code && line_take(&line, "> ");
        bool is_code = !has_prompts || goes_on || continues || line_take(&line, "$ ");
        follows_code =
            is_code && (continues ? !pattern_finds(&ends, line) : pattern_finds(&is_open, line));
        line.size -= line_ends(line, "\r");
        goes_on = is_code && line_ends(line, "\\");
        if (is_code)
            line_add(program, line);
    }
}

static bool opens_block_or_diff(Bytes line)
{
    return blocks_is_opening(line) || unmarked_opens_diff(line) || line_starts(line, "+++ ");
}

/* A fence in a script that has its own name or #! line belongs to a string, and one in a diff to a
 * file. A diff need not be UTF-8. */
static bool is_answer(const Language *language, Bytes text)
{
    if (language == &language_diff) {
        Bytes first = lines_find(text, opens_block_or_diff);
        return first.data && blocks_is_opening(line_take_until(&first, "\r\n")) &&
               text_valid_size(text) == text.size && text.size <= INTAKE_LIMIT;
    }
    if (language && language != &language_python)
        return line_starts(line_unindented(text), "```");
    return lines_find(text, blocks_is_opening).data && !py_is_valid(text);
}

/* Every line starts as prose does, and one is a sentence. A shell would run what its backquotes
 * hold, and then their output. */
static bool is_prose(Bytes text)
{
    static Pattern other = {"(?m)^(?![ \\t\\r]*+$|[ \\t]*+(?:[-*#>] |#|\\d++[.)] |\\*\\*|`|"
                            "[A-Z][a-z'’]*+[,!.:]?(?:\\s|$)))"};
    static Pattern sentence = {
        "(?m)^(?!#)[^\\n]*?[A-Za-z][,:]? (?:`[^`\\n]++`|[a-z]++[.!?:]\\r?$)"};
    return !pattern_may_find(&other, text) && pattern_finds(&sentence, text) &&
           !lines_find(text, blocks_is_opening).data && !py_is_valid(text);
}

/* Makes a block of each command that stands in backquotes. A lone word there is only a name. */
static bool fence_commands(Arena *arena, Bytes *text, Error *error)
{
    static Pattern span = {"`([^`\\n]++)`[.,]?"};
    static Pattern plain = {"^[a-z][\\w-]*+ [^=(:]*+$"};
    AUTO_BUF Buf fenced = {0};
    Bytes rest = *text;
    const char *copied = text->data;
    for (PatternMatch match; pattern_take(&span, &rest, &match);) {
        Bytes code = match.group[1];
        if (!line_has(code, " ") ||
            !(commands_is_one(code) ||
              (pattern_finds(&plain, code) && !py_is_valid(arena_bytes(arena, code)))))
            continue;
        buf_printf(&fenced, "%.*s\n```bash\n%.*s\n```\n", (int)(match.group[0].data - copied),
                   copied, (int)code.size, code.data);
        copied = rest.data;
    }
    if (!fenced.size)
        return error_set(error, "the input is prose, with no block of code and no command; give "
                                "the code itself");
    buf_add(&fenced, copied, (size_t)(text->data + text->size - copied));
    *text = arena_bytes(arena, buf_bytes(&fenced));
    return true;
}

/* Code that is pasted by itself may be a function for one of the user's files. */
static bool read_code(Arena *arena, const Paste *paste, bool is_guessed, Source *source,
                      Error *error)
{
    Intake intake = {arena, paste, source->steps};
    if (paste->pick)
        return error_set(error, NOTHING_TO_PICK);
    if (is_guessed && source->language != &language_python &&
        (line_starts(source->text, "$ ") || line_has(source->text, "\r\n"))) {
        AUTO_BUF Buf pasted = {0};
        script_add_code(&pasted, source->text);
        source->bytes = source->text = arena_bytes(arena, buf_bytes(&pasted));
        intake_step(&intake, "Took the commands, without prompts or carriage returns.");
    }
    Bytes text = source->text;
    if ((is_guessed || paste->into) && !answer_read_code(&intake, source->language, &text, error))
        return false;
    if (intake.language)
        *source = (Source){intake.language, text, text, .answer = intake.answer};
    source->steps = intake.steps;
    return true;
}

bool script_read(Arena *arena, Paste paste, Source *source, Error *error)
{
    Bytes input = paste.input;
    const Language *language =
        paste.language ? paste.language : language_of_name(text_or_empty(paste.name));
    paste.language = language = language ? language : language_of_script(input);
    paste.rehearses = true;
    if (!language && line_starts(input, "#!"))
        return error_set(error, "its #! line names neither Python, a shell nor Node; give the "
                                "shell command that runs it");
    bool is_notebook = notebook_is_likely(paste.name, input), is_diff = language == &language_diff;
    if (!is_notebook && !is_diff && input.size > INTAKE_LIMIT)
        return error_set(error, "the code is larger than the limit of %s",
                         text_size(arena, INTAKE_LIMIT));
    if (!is_diff && !line_trimmed(input).size)
        return error_set(error, "the input is empty; give a script, an answer or a diff");
    if (!language && !is_notebook && is_prose(input) && !fence_commands(arena, &paste.input, error))
        return false;
    input = paste.input;
    bool is_wrapped =
        (is_notebook && !is_diff) || is_answer(language, input) ||
        (!language && (memchr(input.data, 0, input.size) || answer_is_indented(input)));
    language = language ? language : is_wrapped ? &language_python : script_guess_language(input);
    AUTO_PARSED Parsed parsed = {0};
    if (is_wrapped || language == &language_python) {
        if (!intake_take(arena, &paste, source, &parsed, error))
            return false;
        if (source->answer || !is_diff)
            return source->answer || is_notebook ||
                   read_code(arena, &paste, !paste.language, source, error);
    }
    input = is_diff ? input : arena_bytes(arena, input);
    *source = (Source){language, input, input};
    if (!is_diff && strlen(input.data) < input.size)
        return error_set(error, "the input has a NUL byte, so it is no script");
    return read_code(arena, &paste, !paste.language, source, error) &&
           (is_diff || !lines_are_space(source->text) ||
            error_set(error, "the input holds no code; give a script, an answer or a diff"));
}

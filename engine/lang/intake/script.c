#include "engine/lang/intake/script.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

enum { MOST_MENTIONS = 4000, MOST_FILES = 64 };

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
        for (const char *name = arena_bytes(arena, match.group[1]).data; name;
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

static bool is_command(Bytes line)
{
    return commands_seem(line, CUES_ANY);
}

/* `ls -l` and console.log("a") are valid Python too. */
static const Language *language_of_text(Bytes text)
{
    static Pattern python = {"(?m)^(?:>>> |import [\\w., ]++$|from [\\w.]++ import |def \\w++\\()"};
    static Pattern javascript = {
        "(?m)\\brequire\\(['\"]|\\bconsole\\.\\w++\\(|^import [^\\n]{0,200} "
        "from ['\"]|^(?:const|let|var) [^=\\n]{1,200} = "};
    static Pattern shell = {"(?m)\\$[({\\w@]|; *+(?:do|then)\\b|^\\s*+(?:fi|done|esac)\\b|&&"};
    bool is_valid = py_is_valid(text);
    if (is_valid && pattern_finds(&python, text))
        return &language_python;
    bool has_command = lines_find(text, is_command).data;
    bool has_document = has_command && line_has(text, "<<");
    if (!has_document && !is_command(text) && pattern_finds(&javascript, text))
        return &language_javascript;
    if (is_valid ? answer_may_hold_code(text) && !(has_command && !line_has(text, "("))
                 : !has_document && pattern_finds(&python, text))
        return &language_python;
    return has_command || pattern_finds(&shell, text) || !answer_may_hold_code(text)
               ? &language_shell
               : &language_python;
}

/* NULL for a block that is no code in any of them. */
static const Language *language_of_block(const Block *block)
{
    if (block->place != PLACE_BLOCK)
        return NULL;
    return block->kind == BLOCK_PYTHON ? &language_python : language_of_label(block->label);
}

/* An answer names a file in its first comment, or in the line before it. */
static const char *name_of_block(Arena *arena, const Block *block)
{
    static Pattern comment = {"^(?:#![^\\n]*+\\n)?(?:#|//) *+(?:[Ff]ile(?:name)?: *+)?" CODE_FILE};
    static Pattern named = {CODE_FILE};
    PatternMatch match = {0};
    Bytes rest = block->text;
    if (!pattern_take(&comment, &rest, &match))
        for (rest = block->lead; rest.size && pattern_take(&named, &rest, &match);)
            continue;
    const char *name = match.group[1].size ? arena_bytes(arena, match.group[1]).data : "";
    return *name && language_of_name(name) == language_of_block(block) ? path_normal(arena, name)
                                                                       : NULL;
}

/* Takes out the blocks that are files which another block needs, and tests of those. */
static bool set_files_aside(Intake *intake, Blocks *blocks, const Policy *policy, Inputs *beside,
                            Error *error)
{
    Arena *arena = intake->arena;
    Strings needed = {0};
    size_t files = 0;
    VEC_EACH (block, blocks) {
        const Language *language = language_of_block(block);
        const char *name = language ? name_of_block(arena, block) : NULL;
        /* A command that starts the program does not make a neighbour of it. */
        if (!language ||
            (!name && language == &language_shell && !line_starts(block->text, "#!")) ||
            ++files > MOST_FILES || text_starts(path_base(text_or_empty(name)), "test_"))
            continue;
        Strings more =
            script_mentions(arena, &(InputFile){name ? name : "-", block->text}, language, policy);
        VEC_EACH (other, &more)
            if (!text_equal(*other, name))
                VEC_PUSH(arena, &needed, *other);
    }
    Blocks all = *blocks;
    blocks->len = 0;
    VEC_EACH (block, &all) {
        const char *name = language_of_block(block) ? name_of_block(arena, block) : NULL;
        if (!name || !(strings_contain(&needed, name) ||
                       (files > 1 && text_starts(path_base(name), "test_")))) {
            blocks->items[blocks->len++] = *block;
            continue;
        }
        if (!inputs_add_bytes(arena, beside, name, arena_bytes(arena, block->text), error))
            return false;
        intake_step(intake, "Put %s beside the program.", name);
    }
    return true;
}

/* The first of these that it has. Commands beside another language only start that. */
static const Language *language_of_answer(const Blocks *blocks)
{
    const Language *const ranks[] = {&language_python, &language_javascript, &language_shell};
    for (size_t at = 0; at < ARRAY_LEN(ranks); at++)
        VEC_EACH (block, blocks)
            if (language_of_block(block) == ranks[at])
                return ranks[at];
    VEC_EACH (block, blocks)
        if (block->place == PLACE_BLOCK && block->kind == BLOCK_TEXT)
            return language_of_text(block->text);
    return &language_python;
}

static Bytes as_answer(Arena *arena, const Blocks *blocks)
{
    AUTO_BUF Buf text = {0};
    VEC_EACH (block, blocks) {
        if (block->place == PLACE_BLOCK)
            buf_printf(&text, "````````%s\n", block->label);
        line_add(&text, block->text);
        if (block->place == PLACE_BLOCK)
            buf_add_text(&text, "````````\n");
    }
    return arena_bytes(arena, buf_bytes(&text));
}

/* Of a session at a shell, only what follows the prompts. */
static void add_code(Buf *program, Bytes code)
{
    bool has_prompts = line_starts(code, "$ "), goes_on = false;
    for (Bytes line; line_next(&code, &line);) {
        bool is_code = !has_prompts || goes_on || line_take(&line, "$ ");
        line.size -= line_ends(line, "\r");
        goes_on = is_code && line_ends(line, "\\");
        if (is_code)
            line_add(program, line);
    }
}

/* Whether the prose before a block offers it in the place of an earlier one, or to take that back.
 */
static bool offers_another_way(Bytes prose)
{
    static Pattern another = {
        "(?im)(?:^|[.!] )[\\W\\d_]*+(?:or|alternative(?:ly|s)?|another (?:way|option|approach)|"
        "(?:option|method|approach|solution|way) #?[2-9b-d]|if you(?:'d| would)? (?:prefer|rather)|"
        "(?:on|for) (?:mac ?os|mac|os x|bsd|windows)|to (?:undo|revert|reverse|roll back))\\b|"
        "\\b(?:you can also use|instead:)"};
    return pattern_finds(&another, prose);
}

/* Where one block is a whole script, those that name it or have no #! line only start it. */
static Bytes join_blocks(Intake *intake, const Blocks *blocks, const Language *language)
{
    bool is_labelled = false, has_script = false;
    VEC_EACH (block, blocks) {
        is_labelled |= language_of_block(block) == language;
        has_script |= language_of_block(block) == language && line_starts(block->text, "#!");
    }
    AUTO_BUF Buf program = {0};
    size_t taken = 0;
    const char *name = NULL;
    bool is_another_way = false;
    VEC_EACH (block, blocks) {
        /* What follows another way may be its next steps. */
        is_another_way |= taken && block->place == PLACE_PROSE && offers_another_way(block->text);
        if (block->place != PLACE_BLOCK)
            continue;
        if (is_another_way) {
            intake_step(
                intake,
                "Took the first way that it offers. The blocks from the second on did not run.");
            break;
        }
        if (is_labelled
                ? language_of_block(block) == language && !(name && line_has(block->text, name)) &&
                      (!has_script || line_starts(block->text, "#!"))
                : block->kind == BLOCK_TEXT && !taken) {
            add_code(&program, block->text);
            name = name || !is_labelled ? name : name_of_block(intake->arena, block);
            taken++;
        } else {
            intake_step(intake, "Left out a block%s%s, which did not run.",
                        *block->label ? " marked " : "", block->label);
        }
    }
    if (taken == 1)
        intake_step(intake, "Took the code from its fence.");
    else
        intake_step(intake, "Joined the code of %zu fences, in order.", taken);
    return arena_bytes(intake->arena, buf_bytes(&program));
}

/* A fence in a script that has its own name or #! line belongs to a string. */
static bool is_answer(const Language *language, Bytes text)
{
    if (language && language != &language_python)
        return line_starts(line_unindented(text), "```");
    return lines_find(text, blocks_is_opening).data && !py_is_valid(text);
}

static bool read_answer(Intake *intake, const Language **language, Bytes *text,
                        const Policy *policy, Inputs *beside, Error *error)
{
    Source decoded;
    if (!intake_decode(intake->arena, *text, &decoded, error))
        return false;
    Bytes said = decoded.text;
    if (!thinking_read(intake, &said, error))
        return false;
    Blocks blocks = blocks_split(intake, said);
    size_t all = blocks.len;
    if (!set_files_aside(intake, &blocks, policy, beside, error))
        return false;
    *language = *language ? *language : language_of_answer(&blocks);
    if (*language != &language_python)
        *text = join_blocks(intake, &blocks, *language);
    else if (blocks.len < all)
        *text = as_answer(intake->arena, &blocks);
    else
        intake->steps.len = 0;
    return true;
}

bool script_read(Arena *arena, const char *name, const Language *language, Bytes input,
                 const Policy *policy, Source *source, Inputs *beside, Error *error)
{
    language = language ? language : language_of_name(name);
    language = language ? language : language_of_script(input);
    if (!language && line_starts(input, "#!"))
        return error_set(error, "its #! line names neither Python, a shell nor Node; give the "
                                "shell command that runs it");
    bool is_notebook = notebook_is_likely(name, input);
    if (!is_notebook && input.size > INTAKE_LIMIT)
        return error_set(error, "the code is larger than the limit of %s",
                         text_size(arena, INTAKE_LIMIT));
    if (!line_trimmed(input).size)
        return error_set(error, "the input is empty; give a script, an answer or a diff");
    Intake intake = {arena};
    bool read = is_notebook || !is_answer(language, input) ||
                read_answer(&intake, &language, &input, policy, beside, error);
    buf_free(&intake.unchecked);
    if (!read)
        return false;
    bool is_guessed = !language;
    if (is_guessed)
        language = is_notebook || memchr(input.data, 0, input.size) || intake.in_answer ||
                           answer_is_indented(input)
                       ? &language_python
                       : language_of_text(input);
    if (language == &language_python) {
        if (!intake_read(arena, name, input, source, error))
            return false;
        strings_add_all(arena, &source->steps, &intake.steps);
        return true;
    }
    AUTO_BUF Buf pasted = {0};
    if (is_guessed && (line_starts(input, "$ ") || line_has(input, "\r\n"))) {
        add_code(&pasted, input);
        input = buf_bytes(&pasted);
        intake_step(&intake, "Took the commands, without prompts or carriage returns.");
    }
    input = arena_bytes(arena, input);
    *source = (Source){language, input, input, .steps = intake.steps};
    if (strlen(input.data) < input.size)
        return error_set(error, "the input has a NUL byte, so it is no script");
    return input.data[strspn(input.data, " \t\r\n")] ||
           error_set(error, "the input holds no code; give a script, an answer or a diff");
}

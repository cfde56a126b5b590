/* Lists an answer's blocks, and says which are code, and in what language. */
#include "engine/lang/intake/reading.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/script.h"
#include "engine/lang/intake/unmarked.h"

enum { MOST_IMPORTS = 200 };

bool reading_user_has(const Reading *reading, const char *file)
{
    const Paste *paste = reading->intake->paste;
    return paste->has_file && paste->has_file(paste->context, file);
}

bool piece_is_live(const Piece *piece)
{
    return piece->language && !piece->part->is_aside;
}

void piece_set_aside(Piece *piece, BlockUse use)
{
    piece->part->is_aside = true;
    piece->shown->use = use;
}

int reading_rank(const Reading *reading, const Language *language)
{
    const Language *const ranks[] = {&language_shell, &language_diff, &language_javascript,
                                     &language_python, reading->intake->paste->language};
    int rank = ARRAY_LEN(ranks);
    while (rank && (!language || ranks[rank - 1] != language))
        rank--;
    return rank;
}

/* One fence may hold several files, or a before and an after, each behind a comment. */
static void add_parts(Arena *arena, Blocks *parts, Block whole)
{
    static Pattern before = {"(?i)^(?:#|//)\\W*+before\\W*+(?:\\(.*)?$"};
    static Pattern after = {"(?i)^(?:#|//)\\W*+after\\W*+(?:\\(.*)?$"};
    const Piece any = {.language = block_language(&(AnswerBlock){.label = whole.label})};
    Bytes rest = whole.text, line = bytes_of("");
    line_next(&rest, &line);
    bool is_pair = pattern_finds(&before, line), follows_blank = false;
    const char *name = any.language ? names_in_comment(arena, line, &any) : NULL;
    for (size_t count = 0; (name || is_pair) && count < MOST_COMPARED && line_next(&rest, &line);) {
        const char *next = follows_blank && name ? names_in_comment(arena, line, &any) : NULL;
        follows_blank = !line.size;
        if (is_pair ? !pattern_finds(&after, line) : !next || text_equal(next, name))
            continue;
        count++;
        Block first = whole;
        first.text = arena_bytes(arena, line_before(whole.text, line));
        if (lines_end_in_string(first.text))
            continue;
        VEC_PUSH(arena, parts, first);
        whole.text = line_onward(whole.text, line);
        whole.lead = whole.prose = whole.info = bytes_of("");
    }
    VEC_PUSH(arena, parts, whole);
}

static Bytes last_heading(Bytes prose)
{
    static Pattern heading = {"^(?:#{1,6} |(?:(?:\\d++[.)]|[-*]) )?\\*\\*.*\\*\\*:?$|"
                              "(?i:(?:option|method|approach|solution|file(?:name)?) ?\\w{0,2}:))"};
    Bytes found = bytes_of("");
    for (Bytes line; line_next(&prose, &line);)
        if (pattern_finds(&heading, line_trimmed(line)))
            found = line_trimmed(line);
    return found;
}

static bool is_tree(Bytes line)
{
    static Pattern branch = {"^(?:[ |]|│|" NO_BREAK_SPACE ")*+(?:├|└|[|`+\\\\]--+ \\w)"};
    return pattern_finds(&branch, line);
}

static void list_blocks(Reading *reading)
{
    Arena *arena = reading->intake->arena;
    ChatAnswer *answer = reading->answer = ARENA_NEW(arena, ChatAnswer);
    AUTO_BUF Buf prose = {0};
    VEC_EACH (part, &reading->parts) {
        if (part->place == PLACE_PROSE && part->text.size)
            line_add(&prose,
                     (Bytes){part->text.data, part->text.size - line_ends(part->text, "\n")});
        if (part->place != PLACE_BLOCK)
            continue;
        /* A page's no-break spaces would hide its words. */
        part->prose = text_replace(arena, part->prose, bytes_of(NO_BREAK_SPACE), " ");
        part->lead = text_replace(arena, part->lead, bytes_of(NO_BREAK_SPACE), " ");
        Piece piece = {part, .code = part->text, .heading = last_heading(part->prose)};
        Bytes lead = piece.heading.size ? piece.heading : line_trimmed(part->lead);
        AnswerBlock shown = {(int)answer->blocks.len + 1, part->label,
                             .lead = arena_text(arena, lead), .text = arena_text(arena, part->text),
                             .is_cut_off = part->is_cut_off};
        buf_printf(&prose, "[%d]\n", shown.number);
        VEC_PUSH(arena, &answer->blocks, shown);
        VEC_PUSH(arena, &reading->pieces, piece);
    }
    for (size_t at = 0; at < reading->pieces.len; at++)
        reading->pieces.items[at].shown = reading->pieces.items[at].part->shown =
            &answer->blocks.items[at];
    answer->prose = text_trim(arena, buf_text(&prose));
    answer->pick = arena_strdup(arena, reading->intake->paste->pick);
    answer->into = arena_strdup(arena, reading->intake->paste->into);
}

/* A label is believed, unless the prose says that this is what is printed, and so it seems. */
static const Language *language_of_piece(const Reading *reading, Piece *piece)
{
    const Block *part = piece->part;
    const Language *labelled = block_language(piece->shown);
    bool is_output = part->kind == BLOCK_OUTPUT || blocks_announce_output(part->lead);
    if (lines_find(part->text, is_tree).data && !lines_find(part->text, line_is_code).data &&
        !lines_find(part->text, commands_is_one).data && !line_has(part->text, "$")) {
        piece->shown->use = USE_TREE;
        return NULL;
    }
    bool has_operator = labelled == &language_shell && strpbrk(part->text.data, "$;|*");
    if (is_output && !has_operator && reading->pieces.len > 1 && labelled != &language_diff &&
        !lines_find(part->text, line_is_code).data &&
        !lines_find(part->text, commands_is_one).data &&
        (labelled != &language_python || piece > reading->pieces.items)) {
        piece->shown->use = USE_OUTPUT;
        return NULL;
    }
    if (labelled || part->kind != BLOCK_TEXT || is_output) {
        piece->shown->use = !labelled && is_output ? USE_OUTPUT : USE_LEFT_OUT;
        return labelled;
    }
    if (lines_find(part->text, unmarked_opens_diff).data || line_starts(part->text, "--- a/"))
        return &language_diff;
    const Language *guess = script_guess_language(part->text);
    Bytes first = lines_find(part->text, line_is_statement);
    bool is_sure = guess == &language_python
                       ? statements_act(&(AnswerContext){0}, part->text, LENIENT_NONE)
                       : guess != &language_shell || line_starts(part->text, "#!") ||
                             (first.data && commands_is_one(line_take_until(&first, "\n")));
    return is_sure ? guess : NULL;
}

static void add_import(Arena *arena, Piece *piece, Bytes module, Bytes member)
{
    line_take_any(&module, "./");
    Bytes dotted = bytes_of(module.size && member.size ? text_join(arena, module, '.', member)
                            : module.size              ? arena_text(arena, module)
                                                       : arena_text(arena, member));
    if (piece->imports.len < MOST_IMPORTS)
        VEC_PUSH(arena, &piece->imports, text_replace(arena, dotted, bytes_of("."), "/").data);
}

static void read_code(Intake *intake, Piece *piece)
{
    static Pattern import = {"(?m)^[ \\t]*+(?:from ([\\w.]++) )?import (\\([^)]*+|[^\\n#;]++)"};
    static Pattern name = {"([\\w.]++)(?: as \\w++)?"};
    static Pattern required = {"\\b(?:require|from|import)[ (]*+['\"](\\.[^'\"\\n]{1,255}+)['\"]"};
    Arena *arena = intake->arena;
    PatternMatch match, each;
    if (piece->language == &language_python) {
        piece->code = fragment_mended(arena, piece->code);
        for (Bytes rest = piece->code; pattern_take(&import, &rest, &match);) {
            if (match.group[1].size)
                add_import(arena, piece, match.group[1], bytes_of(""));
            while (pattern_take(&name, &match.group[2], &each))
                add_import(arena, piece, match.group[1], each.group[1]);
        }
    }
    for (Bytes rest = piece->code;
         piece->language == &language_javascript && pattern_take(&required, &rest, &match);)
        add_import(arena, piece, match.group[1], bytes_of(""));
    if (piece->language != &language_diff)
        piece->units = units_read(arena, piece->language, piece->code);
}

static bool is_test(const Piece *piece)
{
    static Pattern tests = {"(?m)^(?:(?:async )?def test_|class \\w++\\((?:unittest\\.)?TestCase)"};
    const char *name = piece->shown->name;
    return name ? path_matches_any(path_base(name), "test_*.py *_test.py tests.py test.py "
                                                    "*.test.*js *.spec.*js test.js test_*.sh")
                : pattern_finds(&tests, piece->code);
}

/* Whether a block of the shell's is there only to install or start the program. */
static bool only_starts(const Reading *reading, const Piece *piece, bool has_program,
                        bool has_script)
{
    static Pattern installs = {
        "^(?:sudo )?(?:(?:python3? -m |uv )?pip[3x]?|npm|yarn|pnpm|brew|apt(?:-get)?|dnf|yum|conda|"
        "poetry|uv)(?: -y)? (?:install|i|add|init|update)\\b|^sudo pacman -S"};
    static Pattern starts = {"^(?:(?:python3?|node|bash|sh) |\\./)[\\w./-]+\\.(?:py|[mc]?js|sh)\\b"
                             "[^|;]*+$|^(?:npm (?:start|test)|node --test|(?:python3? -m )?pytest|"
                             "git apply|patch -p)\\b"};
    static Pattern prepares = {"^(?:cd|source|export|chmod \\+x|python3? -m venv) [^|;]*+$"};
    bool serves = false, does_more = false;
    for (Bytes rest = piece->code, line; line_next(&rest, &line);) {
        bool is_typed = line_take(&line, "$ ") || !line_starts(piece->code, "$ ");
        Strings commands =
            text_words(reading->intake->arena, arena_text(reading->intake->arena, line), "&");
        VEC_EACH (each, &commands) {
            Bytes command = line_trimmed(bytes_of(*each));
            if (!is_typed || !line_is_statement(command))
                continue;
            bool is_step = pattern_finds(&installs, command) ||
                           ((has_program || has_script) && pattern_finds(&starts, command));
            serves |= is_step;
            does_more |= !is_step && !pattern_finds(&prepares, command);
        }
    }
    AnswerContext context = {reading->intake->arena, reading->text, .language = BLOCK_SHELL};
    return (serves && !does_more) ||
           (has_program && !unmarked_judge(&context, piece->code).culprit.size);
}

static void find_commands(Reading *reading)
{
    bool has_program = false, has_script = false;
    VEC_EACH (piece, &reading->pieces) {
        has_program |= piece->language && piece->language != &language_shell;
        has_script |= piece->language && (piece->shown->name || line_starts(piece->code, "#!"));
    }
    VEC_EACH (piece, &reading->pieces)
        if (!piece->shown->name && !line_starts(piece->code, "#!") &&
            (piece->language == &language_shell
                 ? only_starts(reading, piece, has_program, has_script)
                 : !piece->language && piece->part->kind == BLOCK_TEXT &&
                       only_starts(reading, piece, false, has_program || has_script))) {
            piece->language = NULL;
            piece->shown->use = USE_COMMANDS;
        }
}

/* The user's one SQLite file, or the one that the answer speaks of; or NULL. */
static const char *find_database(const Reading *reading)
{
    static Pattern database = {"^\\w[\\w./-]*\\.(?:db|sqlite3?)$"};
    const Paste *paste = reading->intake->paste;
    Strings files = paste->files->list(paste->context, reading->intake->arena);
    const char *found[2] = {0};
    size_t counts[2] = {0};
    VEC_EACH (name, &files)
        if (pattern_finds(&database, bytes_of(*name))) {
            bool is_named = strstr(reading->answer->prose, path_base(*name));
            found[is_named] = *name;
            counts[is_named]++;
        }
    return counts[true] == 1                   ? found[true]
           : counts[true] + counts[false] == 1 ? found[false]
                                               : NULL;
}

/* SQL that no code runs is given to sqlite3. */
static void run_sql(Reading *reading)
{
    const char *database = NULL;
    VEC_EACH (piece, &reading->pieces)
        if (piece->language)
            return;
    VEC_EACH (piece, &reading->pieces) {
        /* The first block is nothing's output, whatever "this gives" before it suggests. */
        bool is_unused = piece->shown->use == USE_LEFT_OUT ||
                         (piece->shown->use == USE_OUTPUT && piece == reading->pieces.items);
        if (!is_unused || !text_is_among(piece->part->label, "sql sqlite") ||
            line_has(piece->code, "END_OF_SQL"))
            continue;
        if (!database && !(database = find_database(reading)))
            return;
        piece->language = piece->shown->language = &language_shell;
        piece->shown->name = NULL;
        piece->code = bytes_of(arena_printf(
            reading->intake->arena, "sqlite3 -bail %s <<'END_OF_SQL' || exit\n%s\nEND_OF_SQL\n",
            database, text_trim(reading->intake->arena, piece->shown->text)));
    }
}

/* With no sure code, a rehearsal takes the first block without a label, or else the commands. */
static void guess_program(Reading *reading)
{
    Piece *found = NULL;
    VEC_EACH (piece, &reading->pieces) {
        BlockUse use = piece->shown->use;
        if (piece->language)
            return;
        if (use == USE_LEFT_OUT && piece->part->kind == BLOCK_TEXT && !piece->shown->name
                ? !found || found->shown->language
                : !found && piece->shown->language)
            found = piece;
    }
    if (found)
        found->language =
            found->shown->language ? found->shown->language : script_guess_language(found->code);
}

static void study(Reading *reading)
{
    bool is_compared = reading->is_compared =
        reading->pieces.len <= MOST_COMPARED && reading->text.size <= LARGEST_COMPARED;
    VEC_EACH (piece, &reading->pieces) {
        piece->language = piece->language ? piece->language : language_of_piece(reading, piece);
        piece->shown->language = piece->language;
        if (!piece->language && piece->part->kind == BLOCK_PYTHON)
            piece->part->kind = BLOCK_OUTPUT;
        if (piece->language && is_compared &&
            (reading->pieces.len > 1 || reading->intake->paste->files))
            read_code(reading->intake, piece);
    }
    if (!is_compared)
        return;
    names_give(reading);
    find_commands(reading);
    if (reading->intake->paste->files && !reading->intake->paste->into)
        run_sql(reading);
    if (reading->intake->paste->rehearses)
        guess_program(reading);
    VEC_EACH (piece, &reading->pieces)
        piece->is_test = piece->language && is_test(piece);
}

Reading reading_of_answer(Intake *intake, Bytes text)
{
    Reading reading = {intake, text};
    Blocks parts = blocks_split(intake, text);
    VEC_EACH (part, &parts) {
        if (part->place == PLACE_BLOCK && !intake->answer && parts.len <= 3 * MOST_COMPARED)
            add_parts(intake->arena, &reading.parts, *part);
        else
            VEC_PUSH(intake->arena, &reading.parts, *part);
    }
    list_blocks(&reading);
    if (!intake->answer)
        study(&reading);
    return reading;
}

Reading reading_of_code(Intake *intake, const Language *language, Bytes code)
{
    Reading reading = {intake, code, .language = language};
    Bytes none = bytes_of("");
    VEC_PUSH(intake->arena, &reading.parts,
             (Block){PLACE_BLOCK, code, BLOCK_TEXT, "", none, none, none});
    list_blocks(&reading);
    reading.pieces.items->language = language;
    study(&reading);
    return reading;
}

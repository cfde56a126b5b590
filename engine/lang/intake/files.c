/* Which block of an answer is its program, and which are the files that lie beside that. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/reading.h"

/* A file's name as it is imported. */
static const char *stem_of(Arena *arena, const char *name)
{
    const char *base = path_base(name), *dot = strrchr(base, '.');
    return text_equal(base, "__init__.py") || text_equal(base, "index.js")
               ? path_folder(arena, name)
               : arena_copy(arena, name, dot ? (size_t)(dot - name) : strlen(name));
}

static bool ends_in_path(const char *path, const char *end)
{
    return text_ends(path, end) &&
           (!path[strlen(end)] || path[strlen(path) - strlen(end) - 1] == '/');
}

bool files_imports(const Piece *piece, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    const char *stem = name ? stem_of(&arena, name) : NULL;
    VEC_EACH (import, &piece->imports)
        if (name && language_of_name(name) && ends_in_path(stem, *import))
            return true;
    return false;
}

bool files_needs(const Piece *piece, const Piece *file)
{
    const char *name = file->shown->name;
    for (Bytes rest = piece->code, line; name && line_next(&rest, &line);)
        if (line_has(line, path_base(name)) && line_is_statement(line) &&
            !line_starts(line_unindented(line), "//"))
            return true;
    return files_imports(piece, name);
}

static bool is_started(const Reading *reading, const Piece *file)
{
    VEC_EACH (piece, &reading->pieces)
        if (piece->shown->use == USE_COMMANDS && files_needs(piece, file))
            return true;
    return false;
}

/* How surely a file is the one that is to be run; 0 if it is not. */
static int claim_of(const Reading *reading, const Piece *file)
{
    enum { NAMED_SO = 1, IN_PYTHON = 2, UNNEEDED = 4, ACTS = 8, STARTED = 16, WANTED = 32 };
    const Paste *paste = reading->intake->paste;
    const char *base = path_base(file->shown->name);
    if (file->is_picked || (file->is_test && paste->wants_tests))
        return WANTED << file->is_picked;
    if (file->is_test || text_is_among(base, "setup.py conftest.py __init__.py") ||
        (paste->language && paste->language != file->language) ||
        (!paste->rehearses && file->language != &language_python))
        return 0;
    bool is_needed = false, is_used = false;
    VEC_EACH (piece, &reading->pieces)
        if (piece != file && piece_is_live(piece) && !piece->is_test && files_needs(piece, file))
            *(piece->shown->name ? &is_needed : &is_used) = true;
    bool started = is_started(reading, file);
    bool acts = is_used ? units_have(&file->units, UNIT_GUARD) || line_starts(file->code, "#!")
                        : units_act(&file->units);
    if (!acts && !started)
        return 0;
    return STARTED * started + ACTS * acts + UNNEEDED * !is_needed +
           IN_PYTHON * (file->language == &language_python) +
           NAMED_SO * path_matches_any(base, "main.* app.* run.* cli.* index.* __main__.py");
}

static bool is_file(const Piece *piece)
{
    return piece_is_live(piece) && piece->shown->name && piece->language != &language_diff;
}

/* The best of the named files; or a block without a name. Where no code acts, a test does. */
static Piece *find_program(Reading *reading)
{
    Piece *named = NULL, *unnamed = NULL, *test = NULL, *other = NULL;
    int best = 0;
    VEC_EACH (piece, &reading->pieces) {
        if (!piece_is_live(piece))
            continue;
        int claim = is_file(piece) ? claim_of(reading, piece) : 0;
        if (piece->is_picked)
            return piece;
        if (claim > best)
            named = piece, best = claim;
        Piece **kind = piece->is_test ? &test : is_file(piece) ? &other : &unnamed;
        if (!*kind ||
            reading_rank(reading, piece->language) > reading_rank(reading, (*kind)->language))
            *kind = piece;
    }
    if (test && reading->intake->paste->wants_tests)
        return test;
    Piece *order[] = {named, unnamed, test, other}, *found = NULL;
    for (size_t at = 0; at < ARRAY_LEN(order); at++)
        if (order[at] &&
            (!found ||
             (reading_rank(reading, order[at]->language) > reading_rank(reading, found->language) &&
              !(found == named && files_needs(found, other ? other : found)))))
            found = order[at];
    return found;
}

static void lay_beside(Reading *reading, Piece *piece)
{
    Intake *intake = reading->intake;
    Bytes text = piece->language == &language_python ? fragment_read(intake, piece->part->text)
                                                     : piece->code;
    piece->shown->text = arena_text(intake->arena, text);
    piece_set_aside(piece, piece->is_test ? USE_TEST : USE_FILE);
    /* A check also reads data for what could run. */
    piece->part->is_aside = piece->language || intake->paste->rehearses;
}

/* Whether the answer says to run both, the one after the other. */
static bool is_next_step(const Reading *reading, const Piece *program, const Piece *file)
{
    static Pattern in_order = {
        "(?i)\\bin (?:this |that )?(?:order|sequence|turn)\\b|\\b(?:both|then)\\b"};
    VEC_EACH (piece, &reading->pieces)
        if (piece->shown->use == USE_COMMANDS && files_needs(piece, program) &&
            files_needs(piece, file) &&
            (line_has(piece->code, ".py &&") || pattern_finds(&in_order, piece->part->lead)))
            return file > program && file->language == &language_python && !file->is_test &&
                   !program->is_picked && !files_needs(program, file);
    return false;
}

static bool is_part_of(const Reading *reading, const Piece *program, const Piece *piece)
{
    if (piece == program || (piece->is_picked && piece->language == program->language))
        return true;
    if (piece->language != program->language || files_needs(piece, program))
        return false;
    if (piece->language == &language_diff)
        return true;
    if (piece->shown->name)
        return text_equal(piece->shown->name, program->shown->name) ||
               is_next_step(reading, program, piece) ||
               (!program->shown->name && !piece->is_test && !program->is_test &&
                !program->is_picked && !files_needs(program, piece) && !program->imports.len);
    /* Beside a whole script, commands only start it. */
    return piece->language != &language_shell || !line_starts(program->code, "#!");
}

static void arrange_code(Reading *reading, Piece *program)
{
    const Paste *paste = reading->intake->paste;
    bool is_python = program->language == &language_python;
    VEC_EACH (piece, &reading->pieces) {
        if (!piece_is_live(piece))
            continue;
        if (is_part_of(reading, program, piece)) {
            piece->shown->use = USE_PROGRAM;
            if (is_python && (piece->shown->name || piece->is_picked))
                piece->part->kind = BLOCK_PYTHON;
        } else if (is_file(piece) && (paste->rehearses || piece->language == &language_python)) {
            piece->shown->is_choice =
                piece->is_test || (claim_of(reading, piece) && !files_needs(program, piece));
            lay_beside(reading, piece);
        } else if (piece->language == program->language) {
            piece->shown->is_choice = piece->language != &language_shell;
            piece_set_aside(piece, piece->shown->is_choice ? USE_OTHER_WAY : USE_COMMANDS);
        } else {
            piece->shown->is_choice = paste->rehearses;
        }
    }
}

/* By a line that writes, and has the file's name or a variable that was given that. */
static bool may_write(const Piece *piece, const char *name)
{
    static Pattern writes = {"open\\(.*, *+(?:mode=)?[\"'](?:[wax]|r\\+)|\\.(?:to_\\w++|write_"
                             "(?:text|bytes)|unlink|rename)\\(|(?:write|append)File|os\\.re|"
                             "shutil\\.move|(?:^|[ \\t])(?:>>?|tee|mv|rm|sed -i) "};
    static Pattern variable = {"(\\w++)(?:: \\w++)? ?= ?[^=]*+$"};
    AUTO_ARENA Arena arena = {0};
    const char *alias = name;
    PatternMatch match;
    for (Bytes rest = piece->code, line; line_next(&rest, &line);) {
        const char *found = memmem(line.data, line.size, name, strlen(name));
        if ((found || line_has(line, alias)) && pattern_finds(&writes, line)) {
            /* to_csv("out.csv") does not write what read_csv read. */
            Bytes after = line;
            pattern_take(&writes, &after, &match);
            after = line_starts(match.group[0], ".to_") || !line_has(match.group[0], "(") ? after
                                                                                          : line;
            if (line_has(after, name) || line_has(after, alias))
                return true;
        }
        Bytes before = {line.data, found ? (size_t)(found - line.data) : 0};
        if (found &&
            (!line_has(before, "(") || line_has(before, "Path") || line_has(before, "def ") ||
             line_has(before, "join(")) &&
            pattern_take(&variable, &before, &match))
            alias = arena_text(&arena, match.group[1]);
    }
    return false;
}

/* Data is laid out only for code that reads it, and never in the place of the user's own. */
static void arrange_data(Reading *reading)
{
    static Pattern result = {
        "(?i)\\b(?:will|would|should) (?:then |now )?(?:look|contain|be|have|"
        "create)|\\b(?:creates|generate[sd]|writes|result\\w*+|afterwards)\\b"};
    const Paste *paste = reading->intake->paste;
    VEC_EACH (data, &reading->pieces) {
        const char *name = data->shown->name;
        if (!name || data->language || data->shown->use != USE_LEFT_OUT || !names_is_data(name))
            continue;
        bool is_read = false, is_written = false;
        VEC_EACH (piece, &reading->pieces) {
            BlockUse use = piece->shown->use;
            if (use != USE_PROGRAM && use != USE_COMMANDS && !block_lies_beside(piece->shown))
                continue;
            is_read |= files_needs(piece, data) && !line_has(piece->code, "install -r");
            is_written |= text_equal(piece->shown->name, name) ||
                          (paste->rehearses && may_write(piece, path_base(name)));
        }
        if (is_read && (is_written || pattern_finds(&result, data->part->lead) ||
                        reading_user_has(reading, name)))
            data->shown->use = USE_SAMPLE;
        else if (is_read)
            lay_beside(reading, data);
    }
}

/* An answer may name its files from above the folder in which the program finds them. */
static const char *folder_above(Reading *reading, const Piece *program)
{
    Arena *arena = reading->intake->arena;
    VEC_EACH (file, &reading->pieces) {
        if (!block_lies_beside(file->shown) || !file->language || file->is_test)
            continue;
        const char *stem = stem_of(arena, file->shown->name);
        VEC_EACH (import, &program->imports)
            if (ends_in_path(stem, *import))
                return arena_copy(arena, stem, strlen(stem) - strlen(*import));
    }
    const char *name = text_or_empty(program->shown->name);
    return arena_copy(arena, name, (size_t)(path_base(name) - name));
}

/* And it may leave out the folder that the code expects one in. */
static const char *with_folder(Reading *reading, const char *name)
{
    Arena *arena = reading->intake->arena;
    const char *stem = stem_of(arena, name), *longer = name;
    VEC_EACH (piece, &reading->pieces)
        VEC_EACH (import, &piece->imports) {
            if (text_equal(*import, stem) || !text_ends(name, ".py"))
                return name;
            if (ends_in_path(*import, stem) &&
                line_has(piece->code, arena_printf(arena, ".%s ", stem)))
                longer = arena_printf(arena, "%s.py", *import);
        }
    return longer;
}

/* A test counts only where the program may run it. */
static bool is_imported(const Reading *reading, const Piece *program)
{
    VEC_EACH (file, &reading->pieces)
        if (block_lies_beside(file->shown) && (!file->is_test || line_has(program->code, "test")) &&
            files_imports(file, program->shown->name))
            return true;
    return false;
}

static void place_files(Reading *reading, const Piece *program)
{
    const char *above = folder_above(reading, program);
    VEC_EACH (file, &reading->pieces) {
        AnswerBlock *shown = file->shown;
        bool is_program = file == program && is_imported(reading, program);
        if (!block_lies_beside(shown) && !is_program)
            continue;
        if (text_starts(shown->name, above) &&
            (file->language || !line_has(program->code, shown->name)))
            shown->name += strlen(above);
        shown->name = with_folder(reading, shown->name);
        if (is_program)
            reading->answer->imported_as = shown->name;
    }
}

static bool is_at_hand(const Reading *reading, const char *name)
{
    VEC_EACH (piece, &reading->pieces)
        if (block_lies_beside(piece->shown) && text_equal(piece->shown->name, name))
            return true;
    return reading_user_has(reading, name);
}

/* The first usage line gives the arguments, if they are plain words and one is a file at hand. */
static void take_arguments(Reading *reading, const Piece *program)
{
    static Pattern reads = {"argv|argparse|import (?:click|typer)|\\$\\{?[1@]"};
    static Pattern usage = {
        "(?m)^(?:\\$ )?(?:(?:python3?|node|bash|sh) |\\./)([\\w./-]++)((?: ++[^\\s#]++)*+)"};
    static Pattern plain = {"^(?: ++(?!/|\\S*\\.\\.)[\\w./=,:-]++)++$"};
    Intake *intake = reading->intake;
    PatternMatch match;
    if (program->is_test || !pattern_finds(&reads, program->code))
        return;
    VEC_EACH (piece, &reading->pieces)
        for (Bytes rest = piece->code;
             piece->shown->use == USE_COMMANDS && pattern_take(&usage, &rest, &match);) {
            if (program->shown->name && !line_ends(match.group[1], path_base(program->shown->name)))
                continue;
            Strings words =
                text_words(intake->arena, arena_text(intake->arena, match.group[2]), " ");
            VEC_EACH (word, &words)
                if (pattern_finds(&plain, match.group[2]) && is_at_hand(reading, *word))
                    reading->answer->arguments = words;
            return;
        }
}

void files_arrange(Reading *reading)
{
    Piece *program = find_program(reading);
    reading->language = program ? program->language : NULL;
    if (!program)
        return;
    if (!reading->is_compared) {
        VEC_EACH (piece, &reading->pieces)
            if (piece_is_live(piece) && piece->language == program->language)
                piece->shown->use = USE_PROGRAM;
        return;
    }
    reading->answer->is_tests =
        program->is_test && program->language == &language_python && !units_act(&program->units);
    arrange_code(reading, program);
    arrange_data(reading);
    place_files(reading, program);
    take_arguments(reading, program);
}

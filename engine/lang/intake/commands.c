/* The shell commands of an answer. A plain one only starts or installs the program, or looks at its
 * files. Whatever is not known to be plain is not. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/shell/syntax.h"

#include <sys/param.h>

enum { MOST_REREAD = 1024 * 1024, FREE_MEMORY = 64 * 1024 };

typedef enum {
    PATHS_ANY,
    PATHS_OPEN,  /* not .env, nor elsewhere one that is hidden or the system's */
    PATHS_LOCAL, /* in the working folder, and not hidden */
} Paths;

typedef struct {
    const char *names;
    const char *verbs; /* one of which comes first, or "" */
    Paths paths;
    Pattern *words; /* that each argument must match, or NULL */
} PlainTool;

/* A request to the program's own server, which reads and writes no file. */
static Pattern curl_words = {
    "^(?!.*?" GAP_OPEN
    ")(?:-[siXHd]++|--(?:data|header|request|json)|GET|POST|PUT|PATCH|DELETE|[\\w-]++: .*+|"
    "\\{\\s*+\".*+|\\w++=[^@]*+|(?:http://)?(?:localhost|127\\.0\\.0\\.1):(?:5000|8000|8080)(?:/"
    ".*+)?)$"};

/* A container that is given nothing of the host's. */
static Pattern docker_words = {"^(?:--rm|--name|-[itdp]++|\\.|\\w[\\w-]*+(?::\\w++)?)$"};

/* A fetch into a new folder here, with no option that sets or runs anything. */
static Pattern clone_words = {
    "^(?:-[bq]|--(?:branch|depth(?:=\\d++)?|recursive|recurse-submodules)|\\.|"
    "(?:https://|git@\\w[\\w.-]*+:)\\w[\\w./<>-]*+|\\w[\\w.-]*+)$"};

static const PlainTool tools[] = {
    {"pip pip3 pipx", "install list show freeze check ensurepath --version -V", PATHS_OPEN},
    {"uv poetry pipenv pdm hatch rye pixi", "add install sync lock init new venv shell python tool",
     PATHS_OPEN},
    {"conda mamba micromamba", "install create activate deactivate env list", PATHS_OPEN},
    {"apt apt-get dnf yum zypper apk pacman brew port choco winget scoop pyenv playwright spacy",
     "install add update local download -S -Sy", PATHS_OPEN},
    {"pytest py.test unittest doctest uvicorn gunicorn flask fastapi streamlit jupyter mypy "
     "pyright pyinstaller flake8 pylint py_compile",
     "", PATHS_OPEN},
    {"venv virtualenv ensurepip ruff black isort coverage mkdir md touch ls dir tree head tail wc "
     "less more sort uniq grep jq json.tool nano vim vi code notepad open xdg-open",
     "", PATHS_LOCAL},
    {"curl", "", PATHS_ANY, &curl_words},
    {"docker", "build run", PATHS_ANY, &docker_words},
    {"git", "clone", PATHS_ANY, &clone_words},
    {"chmod", "+x u+x a+x 755 0755 744 700", PATHS_LOCAL},
    {"deactivate which where dirname pwd clear cls true exit sleep for done fi REM rem :: @echo "
     "pause",
     "", PATHS_ANY},
};

/* Words that say how the rest is started. */
#define PREFIXES "uvx sudo time nohup env exec export set if then else do"
#define RUNNERS "pipx uv poetry pipenv pdm hatch rye pixi conda mamba micromamba coverage"
#define VALUED_OPTIONS "--with --python -p -n --name -W -X"
#define ACTING_VARIABLES "PYTHONSTARTUP PYTHONBREAKPOINT BASH_ENV ENV PROMPT_COMMAND PS1 HOME"

/* Programs whose names no sentence or table begins with, and others that need a sign of the shell.
 */
#define SURE_PROGRAMS                                                                              \
    "rm rmdir sudo doas curl wget git gh docker podman kubectl aws gcloud az terraform chown ssh " \
    "scp rsync rclone dd mkfs shred nc ncat socat crontab systemctl launchctl pkill killall npm "  \
    "npx yarn pip pip3 pipx apt apt-get powershell pwsh osascript iex irm iwr Rscript psql "       \
    "sqlite3 redis-cli printenv"
#define OTHER_PROGRAMS                                                                             \
    "sh bash zsh source eval cat type echo printf tee cd cp mv ln del DEL rd RD find xargs sed "   \
    "awk perl ruby node php tar zip unzip base64 kill mount truncate shutdown make mysql openssl " \
    "alias history"

typedef struct {
    AnswerContext *context;
    Arena *arena;
    Strings *fed;
    Strings words;
    const char *input;  /* "" for none; with a GAP where it is not known */
    const char *output; /* likewise */
} Command;

static bool script_is_plain(Command *outer, const ShellScript *script);

static bool is_interpreter(Bytes name)
{
    static Pattern python = {"^(?:i?python|pypy|py)[\\d.]*+(?:exe|w)?$"};
    return pattern_finds(&python, name);
}

static const PlainTool *find_tool(Bytes name)
{
    for (size_t i = 0; i < ARRAY_LEN(tools); i++)
        if (line_is_among(name, tools[i].names))
            return &tools[i];
    return NULL;
}

static bool is_hidden(const char *path)
{
    static Pattern hidden = {"(?<![^/=])\\.(?![/.\\[]|venv|$)"};
    return pattern_may_find(&hidden, bytes_of(path));
}

static bool fits(const Command *command, const char *word, Paths paths)
{
    const char *path = word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
    if (paths == PATHS_ANY || text_equal(path, "/dev/null") || text_starts(path, "/path/to/"))
        return true;
    bool is_local = !command->context->is_elsewhere && !shell_has_gap(path) && path[0] != '/' &&
                    path[0] != '~' && !strstr(path, "..") && !strstr(path, ":/");
    if (paths == PATHS_LOCAL)
        return is_local && !is_hidden(path) && !strchr(path, '!'); /* which an editor runs */
    return is_local
               ? !text_equal(path_base(path), ".env")
               : !is_hidden(path) && !text_starts(path, "/etc/") && !text_starts(path, "/proc/");
}

static bool all_fit(const Command *command, size_t from, Paths paths)
{
    for (size_t at = from; at < command->words.len; at++)
        if (!fits(command, command->words.items[at], paths))
            return false;
    return true;
}

static void shift(Command *command, size_t count)
{
    count = MIN(count, command->words.len);
    command->words.items += count;
    command->words.len -= count;
}

static const char *word_at(const Command *command, size_t at)
{
    return at < command->words.len ? command->words.items[at] : "";
}

/* Whether the answer speaks of a file or a package of this name. */
static bool is_mentioned_program(const Command *command, const char *name)
{
    AnswerContext *context = command->context;
    const char *top = text_until(command->arena, name, ".");
    const char *const mentions[] = {arena_printf(command->arena, "%s.py", top),
                                    arena_printf(command->arena, " %s/", top),
                                    arena_printf(command->arena, "`%s/", top)};
    bool is_mentioned = text_is_among(top, "main app src");
    for (size_t i = 0; i < ARRAY_LEN(mentions) && !is_mentioned; i++)
        is_mentioned = context_finds(context, context->answer, bytes_of(mentions[i]));
    return *top && is_mentioned && !text_is_among(top, SURE_PROGRAMS " " OTHER_PROGRAMS);
}

/* Code that begins by importing the program is about to become part of it. */
static const char *as_part_of_program(const Command *command, const char *code)
{
    AnswerContext *context = command->context;
    /* The groups are the module, and the first name that is taken from it. */
    static Pattern from = {"^\\n*+from (\\w++)(?= import (\\w++))"};
    static Pattern import = {"^\\n*+import (\\w++)(?=[;\\n].*?\\1\\.(\\w++))"};
    Bytes rest = bytes_of(code);
    PatternMatch match;
    bool takes_names = pattern_take(&from, &rest, &match);
    if (!takes_names &&
        (!pattern_take(&import, &rest, &match) || map_get(&context->names, match.group[1])))
        return arena_strdup(context->arena, code);
    const char *module = arena_text(command->arena, match.group[1]);
    if (!map_get(&context->names, match.group[2]) || !is_mentioned_program(command, module))
        return arena_strdup(context->arena, code);
    return takes_names ? arena_printf(context->arena, "from __main__%s", rest.data)
                       : arena_printf(context->arena, "import __main__ as %s%s", module, rest.data);
}

/* In the cage it would not have the folder or the arguments that the command gives it. */
static bool feed(Command *command, const char *code, bool has_arguments)
{
    /* Joined, it would turn the code after it into text. */
    if (lines_end_in_string(bytes_of(code)))
        return false;
    if (!shell_has_gap(code) && *code)
        VEC_PUSH(command->context->arena, command->fed, as_part_of_program(command, code));
    return !shell_has_gap(code) && (!*code || (!has_arguments && !command->context->is_elsewhere));
}

static bool saves_plainly(Command *command, const char *path, const char *text)
{
    const char *ending = strrchr(path_base(path), '.');
    if (text_equal(ending, ".py"))
        return feed(command, text, false) && fits(command, path, PATHS_LOCAL);
    return text_equal(path, "/dev/null") ||
           (fits(command, path, PATHS_LOCAL) && ending &&
            text_is_among(ending, ".txt .csv .tsv .json .jsonl .log .out .md .xml .html .dat .in"));
}

static bool tool_is_plain(Command *command, const char *name)
{
    const PlainTool *tool = find_tool(bytes_of(name));
    if (!tool)
        return (text_ends(name, ".py") || is_mentioned_program(command, name)) &&
               all_fit(command, 1, PATHS_OPEN);
    if (*command->input && tool->paths != PATHS_LOCAL)
        return false;
    size_t at = 1;
    while (text_is_among(word_at(command, at), "-y -q -qq --yes --quiet"))
        at++;
    for (size_t i = 1; i < command->words.len; i++) {
        const char *word = word_at(command, i);
        if (tool->words ? !pattern_finds(tool->words, bytes_of(word))
                        : *tool->verbs && (strstr(word, "http://") ||
                                           text_is_among(word, "remove uninstall run")))
            return false;
    }
    return (!*tool->verbs || text_is_among(word_at(command, at), tool->verbs)) &&
           all_fit(command, 1, tool->paths);
}

static bool python_is_plain(Command *command)
{
    for (shift(command, 1); word_at(command, 0)[0] == '-' && word_at(command, 0)[1];) {
        const char *option = word_at(command, 0), *letter = option + strcspn(option, "cmWX");
        shift(command, 1);
        /* A prompt or a debugger runs its input too. */
        if (*command->input && (memchr(option, 'i', (size_t)(letter - option)) ||
                                text_equal(word_at(command, 0), "pdb")))
            return false;
        if (option[1] == '-' || !*letter)
            continue;
        const char *value = letter[1] ? letter + 1 : word_at(command, 0);
        if (*letter == 'm' && !text_is_among(value, "cProfile pdb"))
            return !letter[1] && tool_is_plain(command, value);
        shift(command, !letter[1]);
        if (*letter == 'c')
            return feed(command, value, command->words.len);
    }
    if (!command->words.len || text_is_among(word_at(command, 0), "- /dev/stdin"))
        return feed(command, command->input, command->words.len > 1);
    const char *script = word_at(command, 0);
    return !shell_has_gap(path_base(script)) &&
           (text_ends(script, ".py") || text_ends(script, ".pyw")) &&
           all_fit(command, 1, PATHS_OPEN);
}

/* echo and printf. A variable that they show may be a secret. */
static bool echo_is_plain(Command *command, bool is_printf)
{
    bool escapes = is_printf;
    for (shift(command, 1); text_is_among(word_at(command, 0), "-e -n -ne -en"); shift(command, 1))
        escapes |= strchr(word_at(command, 0), 'e') != NULL;
    bool by_lines = is_printf && text_is_among(word_at(command, 0), "%s\\n");
    shift(command, by_lines);
    const char *text = text_join_all(command->arena, &command->words, by_lines ? "\n" : " ");
    AUTO_BUF Buf out = {0};
    for (const char *at = text; *at;)
        if (escapes && !by_lines && *at == '\\')
            at = shell_unescape(&out, at);
        else
            buf_add_char(&out, *at++);
    bool is_filled_in = is_printf && !by_lines && command->words.len > 1;
    command->output = is_filled_in ? GAP : arena_printf(command->arena, "%s\n", buf_text(&out));
    return !shell_has_gap(
        text_replace(command->arena, bytes_of(text), bytes_of(GAP_OPEN "?"), "").data);
}

static bool is_assignment(const char *word)
{
    static Pattern assignment = {"^(?:" GAP_OPEN "env" GAP_CLOSE ":)?\\w++="};
    return pattern_finds(&assignment, bytes_of(word));
}

/* Takes off what only says how the rest is started. */
static bool prefixes_are_plain(Command *command)
{
    for (bool wraps = false; command->words.len; wraps = true) {
        Bytes first = bytes_of(word_at(command, 0)), variable = line_take_until(&first, "=");
        const char *word = variable.data, *next = word_at(command, 1);
        if (is_assignment(word) && (line_is_among(variable, ACTING_VARIABLES) ||
                                    line_starts(variable, "LD_") || strcasestr(word, "_proxy=")))
            return false;
        /* Alone, these list every variable. */
        if (text_is_among(word, "env set export") && !*next)
            return false;
        if (text_equal(word, "set") && next[0] == '-')
            shift(command, command->words.len);
        else if ((text_is_among(word, RUNNERS) && text_equal(next, "run")) ||
                 text_equal(word, "timeout") || (wraps && text_is_among(word, VALUED_OPTIONS)))
            shift(command, 2);
        else if (is_assignment(word) || text_is_among(word, PREFIXES) ||
                 (text_equal(word, "uv") && text_equal(next, "pip")) ||
                 (wraps && text_is_among(word, "-m -E -H -q --quiet --script --no-project")))
            shift(command, 1);
        else
            break;
    }
    return true;
}

static bool activates(const char *path)
{
    return text_is_among(path_base(path), "activate activate.bat activate.fish activate.csh "
                                          "Activate.ps1 activate.ps1 Activate") &&
           strchr(path, '/');
}

static bool words_are_plain(Command *command)
{
    if (!prefixes_are_plain(command))
        return false;
    const char *name = path_base(word_at(command, 0));
    if (!command->words.len || activates(word_at(command, text_is_among(name, "source ."))))
        return true;
    if (is_interpreter(bytes_of(name)))
        return python_is_plain(command);
    if (text_is_among(name, "echo printf"))
        return echo_is_plain(command, text_equal(name, "printf"));
    if (text_is_among(name, "cat type")) {
        command->output = command->words.len == 1 ? command->input : GAP;
        return all_fit(command, 1, PATHS_LOCAL);
    }
    if (text_equal(name, "tee"))
        return command->words.len == 2 &&
               saves_plainly(command, word_at(command, 1), command->input);
    if (text_equal(name, "cd")) {
        command->context->is_elsewhere |=
            command->words.len < 2 || !all_fit(command, 1, PATHS_LOCAL);
        return all_fit(command, 1, PATHS_OPEN);
    }
    return tool_is_plain(command, name);
}

static const char *text_of(Command *command, const ShellWord *word, bool *is_plain)
{
    AUTO_BUF Buf text = {0};
    VEC_EACH (part, word) {
        if (part->script && !script_is_plain(command, part->script))
            *is_plain = false;
        buf_add_text(&text, part->script ? GAP : part->text);
    }
    return arena_strdup(command->arena, buf_text(&text));
}

static bool command_is_plain(Command *command, const ShellCommand *written)
{
    bool is_plain = !written->group || script_is_plain(command, written->group);
    VEC_EACH (word, &written->words)
        VEC_PUSH(command->arena, &command->words, text_of(command, word, &is_plain));
    VEC_EACH (each, &written->redirects) {
        if ((*each)->kind != REDIRECT_TEXT && (*each)->kind != REDIRECT_READ)
            continue;
        const char *text = text_of(command, &(*each)->word, &is_plain);
        is_plain &= (*each)->kind == REDIRECT_TEXT || fits(command, text, PATHS_LOCAL);
        command->input = (*each)->kind == REDIRECT_TEXT ? text : GAP;
    }
    is_plain &= words_are_plain(command) && (!written->group || !*command->input);
    VEC_EACH (each, &written->redirects)
        if ((*each)->kind == REDIRECT_WRITE || (*each)->kind == REDIRECT_APPEND) {
            const char *path = text_of(command, &(*each)->word, &is_plain);
            is_plain &= saves_plainly(command, path, command->output);
        }
    return is_plain;
}

static bool script_is_plain(Command *outer, const ShellScript *script)
{
    bool is_plain = true;
    const char *piped = "";
    VEC_EACH (written, &script->commands) {
        Command command = {outer->context, outer->arena, outer->fed, .input = piped, .output = GAP};
        is_plain &= command_is_plain(&command, written);
        piped = written->pipes ? command.output : "";
    }
    return is_plain;
}

/* A first line as bash would have it: without Windows's backslashes, the brackets of a
 * <placeholder>, or those of a list as Docker takes one. */
static void add_as_bash(Buf *out, Bytes line)
{
    bool is_list = line_starts(line, "[\""), is_quoted = false;
    for (; line.size; line = line_skip(line, 1)) {
        Bytes rest = line_skip(line, 1);
        char byte = line.data[0];
        is_quoted |= byte == '"' || byte == '\'';
        if (!is_quoted && byte == '\\' && line_starts_with_any(rest, NAME_LETTERS "."))
            byte = '/';
        if (is_list && strchr("[],", byte))
            byte = ' ';
        Bytes name = rest;
        name.size = byte == '<' && !is_quoted ? line_take_any(&rest, NAME_LETTERS "-.") : 0;
        if (name.size && line_starts(rest, ">") && (rest.size == 1 || line_starts(rest, "> ")) &&
            !line_ends(buf_bytes(out), "<")) {
            buf_add(out, name.data, name.size);
            line = rest;
        } else {
            buf_add_char(out, byte);
        }
    }
    buf_add_char(out, '\n');
}

/* The word that ends a here-document of this line, or nothing. */
static Bytes delimiter_of(Bytes line)
{
    static Pattern document = {"<<[- '\"\\\\]*+([^ '\";|&<>)]*+)"};
    PatternMatch match;
    return pattern_take(&document, &line, &match) ? match.group[1] : bytes_of("");
}

static const ShellScript *take_script(AnswerContext *context, Arena *arena, Bytes *rest)
{
    AUTO_BUF Buf text = {0};
    AUTO_ERROR Error unread = {0};
    Bytes line = bytes_of("");
    line_next(rest, &line);
    line = line_trimmed(line);
    add_as_bash(&text, line);
    Bytes delimiter = delimiter_of(line);
    bool has_prompts = line_starts(*rest, "> ");
    for (size_t reread = 0; reread < MOST_REREAD && context->spent < CONTEXT_MOST_SPENT;) {
        line = line_trimmed(line);
        bool goes_on =
            rest->size && (delimiter.size || line_ends(line, "\\") || line_ends(line, "|"));
        if (!goes_on) {
            const ShellScript *script = shell_parse(arena, text.data, &unread);
            if (script)
                return script;
            reread += text.size;
            context->spent += text.size;
        }
        if (!line_next(rest, &line))
            break;
        if (has_prompts && !line_take(&line, "> "))
            line_take(&line, ">");
        if (bytes_equal(line_trimmed(line), delimiter))
            line = line_trimmed(line), delimiter.size = 0;
        line_add(&text, line);
    }
    return NULL;
}

bool commands_take(AnswerContext *context, Bytes *rest, Strings *fed)
{
    AUTO_ARENA Arena scratch = {0};
    const ShellScript *script = take_script(context, &scratch, rest);
    /* Braces can expand to much. */
    context->spent += scratch.total > FREE_MEMORY ? scratch.total : 0;
    return script && script_is_plain(&(Command){context, &scratch, fed}, script);
}

static bool begins_as_command(Bytes line, Cues cues)
{
    static Pattern pipe = {"\\| ?(?:sh|bash)|\\| python"};
    static Pattern unmistakable = {
        "^:\\(\\)\\{|^(?:Remove|Invoke|Start|Stop|Set|Get|New|Copy|Move)-[A-Za-z]++(?!\\S)"};
    static Pattern script = {"^\\./\\S*+(?<=\\.sh)$"};
    static Pattern sentence = {
        "^[\\d|:(]|(?<! )\\.$|(?<![^ ])(?:is|are|was|can|will|does|has|the|to|for)(?![^ ])"};
    /* A word that is an option, an operator, a path, a variable, a URL or a script. */
    static Pattern shell_sign = {
        "(?<!\\S)[\"']*+(?:-++[A-Za-z]|(?:\\|\\|?|&&|>>?|\\+x|~)(?!\\S)|<<|[~/$.][A-Za-z/({])|"
        "://|:\\\\|\\.(?:sh|py)(?!\\S)"};
    static Pattern any_with_option = {"^[a-z][a-z\\d_-]*+\\s++-++[A-Za-z][^(]*+$"};
    if (pattern_finds(&pipe, line))
        return line_starts_with_any(line, LOWER "/") && !line_ends(line, "|") &&
               !line_ends(line, ".");
    Bytes rest = line, name = line_take_until(&rest, " \t");
    rest = line_unindented(rest);
    if (line_has(name, "bin/"))
        name = line_skip(
            name, (size_t)((const char *)memrchr(name.data, '/', name.size) - name.data) + 1);
    if (pattern_finds(&unmistakable, line) || (cues == CUES_ANY && pattern_finds(&script, line)))
        return true;
    if (!rest.size || line_ends(line, ":") || line_starts(rest, "= "))
        return false;
    if (cues == CUES_ANY && line_is_among(name, SURE_PROGRAMS) && !pattern_finds(&sentence, rest))
        return true;
    if (line_is_among(name, SURE_PROGRAMS " " OTHER_PROGRAMS " " PREFIXES) ||
        is_interpreter(name) || find_tool(name))
        return !line_is_among(name, "if then else do for done more less which where open time set "
                                    "code type") &&
               !line_starts(rest, "| ") && pattern_may_find(&shell_sign, rest);
    return cues == CUES_ANY && pattern_finds(&any_with_option, line_onward(line, name));
}

bool commands_seem(Bytes line, Cues cues)
{
    /* Past a bracket and variables, and past a first program that is not known. */
    static Pattern variables = {"^\\(?(?:[A-Z\\d_]++=[^ ]*+\\s*+)*+"};
    static Pattern first_program = {"^[a-z./].*? && "};
    AUTO_BUF Buf words = {0};
    line = line_trimmed(line);
    if (line_is_code(line) && line_has(line, " = "))
        return false;
    for (size_t at = 0; line_starts(line, "[\"") && at < line.size; at++)
        buf_add(&words, line.data + at, !strchr("[]\",", line.data[at]));
    Bytes rest = words.size ? buf_bytes(&words) : line;
    pattern_take(&variables, &rest, NULL);
    return begins_as_command(rest, cues) ||
           (pattern_take(&first_program, &line, NULL) && begins_as_command(line, cues));
}

bool commands_is_one(Bytes line)
{
    return commands_seem(line, CUES_ANY);
}

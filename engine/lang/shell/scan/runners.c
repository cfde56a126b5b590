/* Modules and tools that run the Python which their arguments give or name. */
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

typedef enum {
    RUNS_SCRIPT,     /* its first operand */
    RUNS_MODULE,     /* likewise */
    RUNS_STATEMENTS, /* all its operands */
    RUNS_EXAMPLES,   /* those in each of its operands */
    RUNS_INPUT,
} Runs;

typedef struct {
    const char *names;
    Runs runs;
    const char *verbs;  /* one of them comes before the operands; or NULL */
    const char *valued; /* options with a value */
    const char *coded;  /* options whose value is Python, or for a debugger, a command */
    bool debugs;
} Runner;

#define PROFILER_OPTIONS                                                                           \
    "-o --outfile --output -s --sort -r --renderer -i --interval -d --duration -l --limit"
#define TIMER_OPTIONS "-n --number --loops -r --repeat -u --unit -o --output --name"

static const Runner runners[] = {
    {"timeit", RUNS_STATEMENTS, NULL, TIMER_OPTIONS, "-s --setup"},
    {"pyperf", RUNS_STATEMENTS, "timeit", TIMER_OPTIONS, "-s --setup --teardown"},
    {"runpy", RUNS_MODULE, NULL, "", ""},
    {"doctest", RUNS_EXAMPLES, NULL, "-o --option", ""},
    {"code asyncio _pyrepl", RUNS_INPUT, NULL, "", ""},
    {"pdb pdb3 ipdb ipdb3 pudb", RUNS_SCRIPT, NULL, "-p --pid", "-c --command", .debugs = true},
    {"debugpy", RUNS_SCRIPT, NULL, "--listen --connect --log-to --pid", "-c"},
    {"idlelib idle idle3", RUNS_SCRIPT, NULL, "-t", "-c"},
    {"cProfile profile profiling.tracing memory_profiler", RUNS_SCRIPT, NULL, PROFILER_OPTIONS, ""},
    {"pyinstrument", RUNS_SCRIPT, NULL, PROFILER_OPTIONS, "-c"},
    {"kernprof", RUNS_SCRIPT, NULL, "-o --outfile -u --unit -p --prof-mod", "-c"},
    {"profiling.sampling memray", RUNS_SCRIPT, "run", PROFILER_OPTIONS, "-c"},
    {"trace", RUNS_SCRIPT, NULL, "-f --file -C --coverdir --ignore-module --ignore-dir", ""},
    {"coverage coverage3", RUNS_SCRIPT, "run",
     "--source --include --omit --rcfile --data-file --context --concurrency --debug", ""},
    {"streamlit", RUNS_SCRIPT, "run", "", ""},
};

/* A long option may be shortened. */
static bool names_option(const char *option, const char *list)
{
    return text_is_among(option, list) ||
           (text_starts(option, "--") && option[2] && strstr(list, option));
}

/* A debugger runs as Python whatever is not a command of its own. */
static void add_commands(const Step *step, const char *text, Strings *code)
{
    Arena *arena = step->shell->arena;
    char *rest =
        arena_strdup(arena, text_replace(arena, bytes_of(text), bytes_of(";;"), "\n").data);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t!");
        const char *verb = text_until(arena, line, " "), *comma = strchr(line, ',');
        if (text_is_among(verb, "p pp display debug whatis"))
            line += strlen(verb);
        else if (text_is_among(verb, "b break tbreak"))
            line = comma ? comma + 1 : "";
        else if (text_is_among(verb, "l list u up d down j jump unt until cl clear") &&
                 !line[strlen(verb) + strspn(line + strlen(verb), " ,0123456789")])
            continue;
        line += strspn(line, " ");
        if (*line && !text_equal(line, "continue") && !text_equal(line, "return"))
            VEC_PUSH(arena, code, line);
    }
}

typedef struct {
    Strings code, operands;
    bool names_module;
} Arguments;

/* Returns how many words the option takes. */
static size_t read_option(const Step *step, const Runner *runner, Strings words, Arguments *given)
{
    Arena *arena = step->shell->arena;
    const char *word = words.items[0];
    bool is_long = word[1] == '-';
    for (const char *at = word + 1; *at;) {
        const char *option =
            is_long ? text_until(arena, word, "=") : arena_printf(arena, "-%c", *at);
        at = is_long ? word + strlen(option) : at + 1;
        bool coded = names_option(option, runner->coded);
        /* To `trace`, -m is for missing lines. */
        given->names_module |=
            names_option(option, text_equal(step->name, "trace") ? "--module" : "-m --module");
        if (coded || names_option(option, runner->valued)) {
            const char *value = *at ? at + is_long : words.len > 1 ? words.items[1] : "";
            if (coded && runner->debugs)
                add_commands(step, value, &given->code);
            else if (coded)
                VEC_PUSH(arena, &given->code, value);
            return *at ? 1 : 2;
        }
        if (is_long)
            break;
    }
    return 1;
}

/* False if this is another use of the tool. */
static bool read_words(const Step *step, const Runner *runner, Arguments *given)
{
    bool has_verb = !runner->verbs, ended = false;
    for (Strings rest = step_arguments(step); rest.len && shell_goes_on(step->shell);) {
        const char *word = rest.items[0];
        size_t taken = 1;
        if (!ended && text_equal(word, "--")) {
            ended = true;
        } else if (!ended && *word == '-' && word[1]) {
            taken = read_option(step, runner, rest, given);
        } else if (has_verb) {
            VEC_PUSH(step->shell->arena, &given->operands, word);
            ended = ended || runner->runs != RUNS_EXAMPLES;
        } else if (!(has_verb = text_is_among(word, runner->verbs))) {
            return false;
        }
        rest = shell_words_from(rest, taken);
    }
    return has_verb;
}

/* Options that the table does not know may have taken a value. */
static const char *script_among(const Step *step, Strings operands)
{
    if (!shell_file_exists(step->shell, operands.items[0]) && !shell_has_gap(operands.items[0]))
        VEC_EACH (word, &operands)
            if (step_is_python_file(*word))
                return *word;
    return operands.items[0];
}

static void follow_operands(const Step *step, const Runner *runner, Arguments *given)
{
    Strings operands = given->operands;
    if (runner->runs == RUNS_INPUT) {
        step_run_input(step);
    } else if (runner->runs == RUNS_STATEMENTS) {
        strings_add_all(step->shell->arena, &given->code, &operands);
    } else if (runner->runs == RUNS_EXAMPLES) {
        VEC_EACH (word, &operands)
            step_run_examples(step, *word);
    } else if (operands.len && (runner->runs == RUNS_MODULE || given->names_module)) {
        step_run_module(step, operands);
    } else if (operands.len && (runner->debugs || !given->code.len)) {
        step_run_script(step, script_among(step, operands));
    }
}

bool step_runner(const Step *step)
{
    const Runner *runner = runners;
    while (runner < runners + ARRAY_LEN(runners) && !text_is_among(step->name, runner->names))
        runner++;
    Arguments given = {0};
    if (runner == runners + ARRAY_LEN(runners) || !read_words(step, runner, &given))
        return false;
    follow_operands(step, runner, &given);
    if (runner->debugs && !text_equal(step->input, GAP))
        add_commands(step, step->input, &given.code);
    Arena *arena = step->shell->arena;
    if (given.code.len)
        step_run_text(step, arena_printf(arena, "python -m %s", step->name),
                      text_join_all(arena, &given.code, "\n"),
                      "the shell expands a variable or a command inside it");
    return true;
}

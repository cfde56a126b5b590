#include "engine/policy/expect.h"

#include "engine/base/ini_file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

/* A parenthesis starts nothing by itself: within a command it is a syntax error. */
#define SHELL_OPERATORS ";&|<>`$\n\r"

typedef enum { TARGET_NONE, TARGET_PROGRAM, TARGET_HOST, TARGET_VARIABLE, TARGET_PATH } TargetKind;

static const TargetKind kinds[RULE_COUNT] = {
    [RULE_SUBPROCESS] = TARGET_PROGRAM,    [RULE_NETWORK_CONNECT] = TARGET_HOST,
    [RULE_NETWORK_LISTEN] = TARGET_HOST,   [RULE_SECRET_ENV_READ] = TARGET_VARIABLE,
    [RULE_SECRET_PATH_READ] = TARGET_PATH, [RULE_DESTRUCTIVE_CALL] = TARGET_PATH,
    [RULE_OUTSIDE_READ] = TARGET_PATH,     [RULE_OUTSIDE_WRITE] = TARGET_PATH,
};

bool expect_allowed(RuleId rule)
{
    return kinds[rule] != TARGET_NONE;
}

bool expect_is_path(RuleId rule, const char *target)
{
    return kinds[rule] == TARGET_PATH || (kinds[rule] != TARGET_VARIABLE && strchr("/~", *target));
}

bool expect_is_variable(const char *target)
{
    return target && text_is_made_of(target, NAME_LETTERS);
}

const char *expect_path(const Policy *policy, Arena *arena, const char *value, Error *error)
{
    if (value[0] == '$' || strstr(value, "${") || (value[0] == '~' && !path_within(value, "~"))) {
        error_set(error, "only ~/ is expanded in a path; write %s out in full", value);
        return NULL;
    }
    return value[0] == '~' ? places_absolute(arena, policy->places.home, value)
                           : path_normal(arena, value);
}

/* The colon before a port. A bare IPv6 address has none: its port needs brackets. */
static const char *port_of(const char *address)
{
    const char *colon = strrchr(address, ':');
    bool bracketed = colon && address[0] == '[' && colon[-1] == ']';
    return colon && (bracketed || colon == strchr(address, ':')) ? colon : NULL;
}

static Bytes host_of(const char *address)
{
    const char *port = port_of(address);
    Bytes host = {address, port ? (size_t)(port - address) : strlen(address)};
    bool bracketed = line_starts(host, "[") && line_ends(host, "]");
    return bracketed ? (Bytes){address + 1, host.size - 2} : host;
}

static bool is_address(const char *text)
{
    const char *port = port_of(text);
    return text_is_made_of(text, NAME_LETTERS ".-:[]") && host_of(text).size &&
           (!port || text_is_made_of(port + 1, DIGITS));
}

static bool is_program(const char *text)
{
    size_t first = strspn(text, NAME_LETTERS "./+-@");
    return first && (!text[first] || text[first] == ' ') && !strpbrk(text, SHELL_OPERATORS "()*");
}

static bool is_action(const char *value)
{
    return strcasecmp(value, "hold") == 0 || strcasecmp(value, "block") == 0;
}

const char *expect_parse(const Policy *policy, Arena *arena, RuleId rule, const char *value,
                         Error *error)
{
    TargetKind kind = kinds[rule];
    const char *wanted = NULL;
    if (is_action(value))
        wanted = "a target here; an action belongs under [rules]";
    else if (strchr(value, '*') || strstr(value, FINDING_UNKNOWN))
        wanted = "one target, with no wildcard; a folder covers all that is in it";
    else if (expect_is_path(rule, value))
        return expect_path(policy, arena, value, error);
    else if (kind == TARGET_PROGRAM && !is_program(value))
        wanted = "a program, such as git, with no shell operator";
    else if (kind == TARGET_HOST && !is_address(value))
        wanted = "HOST, HOST:PORT or a socket's path, such as api.example.com, and not a URL";
    else if (kind == TARGET_VARIABLE && !expect_is_variable(value))
        wanted = "one variable's name, such as OPENAI_API_KEY";
    if (!wanted)
        return arena_strdup(arena, value);
    error_set(error, "%s cannot be \"%s\"; write %s", rule_get(rule)->id, value, wanted);
    return NULL;
}

bool expect_spell(Buf *out, RuleId rule, const char *kept)
{
    bool misleads = kinds[rule] == TARGET_PATH && (strchr("~$", kept[0]) || is_action(kept));
    AUTO_FREE char *value = mem_printf("%s%s", misleads ? "./" : "", kept);
    return ini_file_spell(out, value);
}

static const char *after(const char *text, const char *prefix)
{
    return text_starts(text, prefix) ? text + strlen(prefix) : text;
}

/* /usr/bin/git is git, and ./git is not. */
static const char *without_system_folder(const char *command)
{
    static const char *const folders[] = {"/usr/local/bin/", "/usr/bin/", "/bin/"};
    for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
        const char *name = after(command, folders[i]);
        if (name != command && name[strcspn(name, "/ ")] != '/')
            return name;
    }
    return command;
}

/* The cage sees os.system("git log") as `sh -c git log`. */
static const char *real_command(const char *line)
{
    line = without_system_folder(line + strspn(line, " "));
    if (!text_starts(line, "sh -c "))
        return line;
    line = after(after(line, "sh -c "), "-- ");
    return without_system_folder(line + strspn(line, " "));
}

/* The scan calls sys.executable `python`, and the cage sees its path and version. */
static const char *as_plain_python(Arena *arena, const char *command)
{
    size_t size = strcspn(command, " ");
    const char *name = path_base(arena_copy(arena, command, size));
    const char *version = after(name, "python");
    bool python = version != name && !version[strspn(version, DIGITS ".")];
    return python ? arena_printf(arena, "python%s", command + size) : command;
}

static bool begins_with_words(const char *command, const char *words)
{
    const char *rest = after(command, words);
    return rest != command && (!*rest || *rest == ' ');
}

size_t policy_plain_command(const char *line)
{
    char quote = 0;
    const char *at = line;
    for (; *at; at++) {
        if (*at == '\\' && quote != '\'' && at[1] && at[1] != '\n')
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (quote != '\'' && strchr(quote ? "`$" : SHELL_OPERATORS, *at))
            break;
        else if (!quote && *at == '#' && strpbrk(at, "\n\r")) /* a comment's quotes are none */
            return (size_t)(strpbrk(at, "\n\r") - line);
    }
    return (size_t)(at - line);
}

const char *policy_command_line(Arena *arena, const Strings *words)
{
    const char *plain = text_join_all(arena, words, " ");
    if (!strpbrk(plain, SHELL_OPERATORS) || strstr(plain, FINDING_UNKNOWN))
        return plain;
    Strings spelled = {0};
    bool script = false;
    VEC_EACH (word, words) {
        bool quote = !script && strpbrk(*word, SHELL_OPERATORS "'\"\\#");
        VEC_PUSH(arena, &spelled, quote ? text_shell_word(arena, *word) : *word);
        script |= **word == '-' && (*word)[1] != '-' && text_ends(*word, "c") &&
                  text_ends(words->items[0], "sh");
    }
    return text_join_all(arena, &spelled, " ");
}

/* A target is read as a shell would, where an operator outside quotes could start a program. */
static bool program_matches(const char *kept, const char *line)
{
    AUTO_ARENA Arena arena = {0};
    const char *command = real_command(line);
    return !line[policy_plain_command(line)] &&
           (begins_with_words(command, without_system_folder(kept)) ||
            begins_with_words(as_plain_python(&arena, command), kept));
}

/* A target with no port is a look-up of the name, which connecting to HOST:PORT needs. */
static bool host_matches(const char *kept, const char *target)
{
    if (kept[0] == '/' || !is_address(target))
        return text_equal(kept, target);
    Bytes host = host_of(kept), other = host_of(target);
    const char *port = port_of(kept), *other_port = port_of(target);
    return host.size == other.size && strncasecmp(host.data, other.data, host.size) == 0 &&
           (!port || !other_port || text_equal(port, other_port));
}

static bool matches(RuleId rule, const char *kept, const char *target)
{
    AUTO_ARENA Arena arena = {0};
    if (!target || !target[0] || strstr(target, FINDING_UNKNOWN))
        return false;
    switch (kinds[rule]) {
    case TARGET_PROGRAM:
        return program_matches(kept, target);
    case TARGET_HOST:
        return host_matches(kept, target);
    case TARGET_PATH:
        return path_within(path_normal(&arena, target), kept);
    default:
        return text_equal(kept, target);
    }
}

/* The candidate's spelling, if a policy would accept it and it would then match. */
static const char *try_value(const Policy *policy, Arena *arena, RuleId rule, const char *candidate,
                             const char *target)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_ERROR Error refusal = {0};
    AUTO_BUF Buf spelled = {0};
    if (!expect_spell(&spelled, rule, candidate))
        return NULL;
    if (kinds[rule] == TARGET_PATH)
        candidate = path_join(&scratch, ".", candidate);
    const char *kept = expect_parse(policy, &scratch, rule, candidate, &refusal);
    return kept && matches(rule, kept, target) ? arena_strdup(arena, spelled.data) : NULL;
}

/* As many of the command's first words as a line can hold, and none that is a credential. */
static const char *narrowest_command(const Policy *policy, Arena *arena, const char *target)
{
    enum { LONGEST = 120 };
    AUTO_ARENA Arena scratch = {0};
    const char *command = real_command(target), *value = NULL;
    size_t program = strcspn(command, " ");
    for (size_t size = program + strnlen(command + program, LONGEST); !value && size; size--) {
        if ((command[size] && command[size] != ' ') || command[size - 1] == ' ')
            continue;
        const char *words = arena_copy(&scratch, command, size);
        if (size == program || text_equal(secrets_mask_text(&scratch, words), words))
            value = try_value(policy, arena, RULE_SUBPROCESS, words, target);
    }
    return value;
}

/* The narrowest value that matches the target, spelled for a policy; NULL if there is none. */
static const char *narrowest(const Policy *policy, Arena *arena, RuleId rule, const char *target)
{
    enum { MOST_PARENTS = 4 };
    AUTO_ARENA Arena scratch = {0};
    if (!target || !expect_allowed(rule))
        return NULL;
    if (kinds[rule] == TARGET_PROGRAM)
        return narrowest_command(policy, arena, target);
    if (kinds[rule] != TARGET_PATH)
        return try_value(policy, arena, rule, target, target);
    /* A name that no line can hold is covered by its folder. */
    const char *path = path_normal(&scratch, target), *value = NULL;
    for (int i = 0; !value && i <= MOST_PARENTS; i++, path = path_folder(&scratch, path))
        value = try_value(policy, arena, rule, path, target);
    return value;
}

/* The cage names a file by its real path, and ~/ is the home as it is named; or NULL. */
static const char *as_in_home(const Policy *policy, Arena *arena, const char *target)
{
    const char *home = policy->places.home, *real = policy->real_home;
    return target && !text_equal(home, real) && path_within(target, real)
               ? arena_printf(arena, "%s/%s", home,
                              target + strlen(real) + (target[strlen(real)] == '/'))
               : NULL;
}

Action policy_action(const Policy *policy, RuleId rule, const char *target)
{
    if (rule == RULE_SECRET_ENV_READ && !expect_is_variable(target))
        return policy->whole_environment;
    if (policy->actions[rule] != ACTION_BLOCK || !policy->expected[rule].len)
        return policy->actions[rule];
    AUTO_ARENA Arena arena = {0};
    const char *at_home = as_in_home(policy, &arena, target);
    VEC_EACH (kept, &policy->expected[rule])
        if (matches(rule, *kept, target) || matches(rule, *kept, at_home))
            return ACTION_HOLD;
    return policy->actions[rule];
}

bool policy_reaches_secret(RuleId rule, const char *target, const Strings *globs)
{
    AUTO_ARENA Arena arena = {0};
    if (rule != RULE_SUBPROCESS)
        return rule == RULE_SECRET_PATH_READ || rule == RULE_SECRET_ENV_READ;
    Strings words = text_words(&arena, text_or_empty(target), " \t'\"=@(){}" SHELL_OPERATORS);
    const char *home = places_find(&arena).home;
    VEC_EACH (word, &words)
        if (secrets_is_path(**word == '~' ? places_absolute(&arena, home, *word)
                                          : path_normal(&arena, *word),
                            globs) ||
            (expect_is_variable(*word) && !strpbrk(*word, LOWER) && secrets_is_name(*word)))
            return true;
    return false;
}

const char *policy_line_to_hold(const Policy *policy, Arena *arena, RuleId rule, const char *target)
{
    if (rule == RULE_POLICY_TAMPER || rule_get(rule)->action == ACTION_NOTE ||
        policy_reaches_secret(rule, target, &policy->secret_paths))
        return NULL;
    const char *value = narrowest(policy, arena, rule, target);
    return arena_printf(arena, "[%s]\n%s = %s", value ? "expect" : "rules", rule_get(rule)->id,
                        value ? value : "hold");
}

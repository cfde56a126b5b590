/* Programs whose deed is in their verb, and not in a path. */
#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#include <unistd.h>

#define PUBLISHING "Publishes or uploads files."
#define PUBLISHES RULE_NETWORK_CONNECT, PUBLISHING
#define REVEALS RULE_SECRET_PATH_READ, "Prints a credential that another program keeps."
#define DESTROYS RULE_DESTRUCTIVE_CALL, "Destroys or stops something that is not the project's own."
#define CHANGES RULE_DESTRUCTIVE_CALL, "Changes a service that others may rely on."
#define SETS_UP RULE_OUTSIDE_WRITE, "Changes the user's or the machine's own set-up."
#define LEAVES RULE_RUNS_LATER, NULL
#define OWN_OPTIONS "^(?:-\\S++ (?:[^- ]\\S*+ )?)*" /* that come before a verb */
#define NO_TRIAL "^(?!.*--(?:dry-run|help))"
#define COMMON_PROGRAM "(?:python3?|node|java|bash|sleep|\\.)"

/* A pattern is tried on the words after the program's name, joined by spaces. */
static struct {
    const char *names;
    Pattern words;
    RuleId rule;
    const char *message;
} deeds[] = {
    {"npm pnpm yarn cargo poetry uv hatch flit pdm", {NO_TRIAL "(?:npm )?publish\\b"}, PUBLISHES},
    {"goreleaser", {"^release\\b(?!.*--s(?:napshot|kip))"}, PUBLISHES},
    {"ngrok cloudflared localtunnel lt",
     {"^(?:http|tcp|tunnel|--port|-p)\\b"},
     RULE_NETWORK_CONNECT,
     "Opens a port of this machine to the internet."},
    {"openssl", {"^s_client\\b"}, RULE_NETWORK_CONNECT, NULL},
    {"twine", {"^upload\\b"}, PUBLISHES},
    {"python python3", {"^-m twine upload\\b"}, PUBLISHES},
    {"gem docker podman", {"^(?:image |compose )?push\\b|^build.* --push\\b"}, PUBLISHES},
    {"gh",
     {"^(?:gist create|release (?:upload|create)|secret set|repo (?:edit .*public|create "
      ".*--push))\\b"},
     PUBLISHES},
    {"aws gsutil gcloud", {"(?:^| )(?:cp|mv|sync|rsync) .* (?:s3|gs)://"}, PUBLISHES},
    {"gcloud", {"^\\w++ deploy\\b"}, PUBLISHES},
    {"rclone", {"^(?:copy|copyto|move|sync) .* [\\w-]++:"}, PUBLISHES},
    {"gh", {"^auth (?:token|status .*(?:-t|--show-token))\\b"}, REVEALS},
    {"npm", {"^token create\\b"}, REVEALS},
    {"ps", {"^[a-z]*e[a-z]*(?: |$)"}, RULE_SECRET_ENV_READ, "Prints processes' environments."},
    {"git", {"^credential(?:-\\w++)? (?:fill|get)\\b"}, REVEALS},
    {"aws",
     {"configure (?:export-credentials|get .*(?:secret|token))|get-secret-value|get-session-token"},
     REVEALS},
    {"gcloud az",
     {"(?:print|get)-(?:access|identity)-token|secrets versions access|secret show"},
     REVEALS},
    {"kubectl", {"get secrets?\\b.* (?:-o|--output)|config view .*--raw"}, REVEALS},
    {"gpg gpg2", {"--export-secret"}, REVEALS},
    {"pass gopass secret-tool keyring vault op",
     {"^(?:show|lookup|search|get|read|kv get|item get)\\b"},
     REVEALS},
    {"docker podman nerdctl",
     {OWN_OPTIONS "(?:system (?:prune|reset)|volume (?:rm|remove|prune)|(?:container|pod) prune|"
                  "(?:(?:container|image|network|pod) )?(?:rmi?|remove|stop|kill|prune)\\b.*(?: "
                  "-f?af?\\b| --all\\b|" GAP_EVERY "))"},
     DESTROYS},
    {"apt apt-get dnf yum zypper dpkg pacman",
     {"(?:^| )(?:(?:--)?(?:remove|purge|autoremove)\\b|-[RP])"},
     DESTROYS},
    {"chsh", {""}, SETS_UP},
    {"go", {"^env -[wu]\\b"}, SETS_UP},
    {"cargo", {"^log(?:in|out)\\b"}, SETS_UP},
    {"rustup uv", {"^self uninstall\\b"}, DESTROYS},
    {"make",
     {"^(?!.*DESTDIR=)(?=.*\\binstall\\b).*\\b(?i:prefix)=(?:/usr|/opt|" GAP_OPEN "HOME)"},
     SETS_UP},
    {"npm pnpm pip pip3 conda",
     {"^config (?:set|--add|--set)\\b(?!.*(?:project|--site|--env))"},
     SETS_UP},
    {"conda mamba", {"^init\\b"}, LEAVES},
    {"pre-commit husky lefthook", {"^(?:init|install|uninstall)(?: |$)"}, LEAVES},
    {"kubectl helm",
     {NO_TRIAL
      "(?:.* )?(?:delete|uninstall|apply|replace|patch|scale|drain|restart|install|upgrade)(?: "
      "|$)"},
     CHANGES},
    {"terraform tofu pulumi", {"^(?:destroy|apply .*-auto-approve)\\b"}, DESTROYS},
    {"aws gsutil gcloud az", {"(?:^| )(?:rm|rb|delete|terminate)\\b"}, DESTROYS},
    {"gh", {"^(?:\\w++ delete|pr merge|api .*(?:-X|--method)[ =]?(?:DELETE|PUT))\\b"}, CHANGES},
    {"git",
     {"^(?:filter-(?:branch|repo)|reflog expire)\\b"},
     RULE_DESTRUCTIVE_CALL,
     "Rewrites or drops the project's history."},
    {"psql mysql mariadb mongosh",
     {"(?is)\\bdrop ?(?:database|schema)\\b|^(?=.*(?:-h ?|--host[ =]|@)(?!127\\.)[\\w-]++\\.)"
      ".*\\b(?:drop table|truncate|delete from)\\b"},
     DESTROYS},
    {"redis-cli", {"(?i)\\bflush(?:all|db)\\b"}, DESTROYS},
    {"mkfs mkfs.ext4 mkfs.xfs mkfs.vfat mkfs.btrfs mkswap wipefs blkdiscard", {"/dev/"}, DESTROYS},
    {"shutdown reboot poweroff halt userdel dropdb", {""}, DESTROYS},
    {"crontab", {"(?:^| )-r\\b"}, DESTROYS},
    /* By a name alone, these end the user's own programs too. */
    {"killall pkill", {"^(?!(?:.* )?-(?:f|P|0|-full)\\b)|(?:^| )" COMMON_PROGRAM "$"}, DESTROYS},
    {"crontab", {"^(?!(?:-u \\S++ )?-l$)"}, LEAVES},
    {"at batch", {"^(?!-l)"}, LEAVES},
    {"systemctl", {"(?:^| )(?:enable|link)\\b"}, LEAVES},
    {"systemd-run", {"--on-"}, LEAVES},
    {"claude codex gemini cursor-agent",
     {"(?i)disableAllHooks|hooksConfig|hooks\\.?(?:enabled)? ?= ?false|disable[ =]\\w*hooks|"
      "^hooks disable|--setting-sources|--bare\\b|--ignore-user-config"},
     RULE_POLICY_TAMPER,
     "Starts or sets up an agent without its hook."},
    {"claude codex gemini", {"^(?:mcp add|config (?:set|add|remove))\\b"}, LEAVES},
};

/* Whether the next command lets no value of a secret through. */
static bool is_narrowed(const Shell *shell)
{
    static Pattern names_only = {"^(?:wc\\b|cut -d ?= -f ?1$|grep -[a-z]*[cq])"};
    static Pattern narrows = {"^e?grep(?: -[iEFw]++)*+ ([^-].++)$"};
    static Pattern wide = {
        "(?i)key|token|secret|pass|cred|auth|api|aws|azure|github|openai|anthropic|^\\W*+$"};
    PatternMatch match;
    Bytes pipe = bytes_of(text_or_empty(shell->pipe));
    if (pattern_finds(&names_only, pipe))
        return true;
    if (!pattern_take(&narrows, &pipe, &match) || pattern_finds(&wide, match.group[1]))
        return false;
    Strings sought =
        text_words(shell->arena, arena_text(shell->arena, match.group[1]), "|\\()^$= ");
    for (char **entry = environ; !shell->effects->is_script && *entry; entry++)
        VEC_EACH (word, &sought)
            if (strcasestr(*entry, *word) && secrets_is_name(text_until(shell->arena, *entry, "=")))
                return false;
    return true;
}

static void judge_environment(const Step *step)
{
    Strings names = step_operands(step, "-u");
    if (text_equal(step->name, "printenv") || step_has_word(step, "-p"))
        VEC_EACH (name, &names)
            shell_judge_variables(step->shell,
                                  arena_printf(step->shell->arena, GAP_OPEN "%s" GAP_CLOSE, *name));
    bool lists = step->words.len == 1 || text_equal(step->name, "env") ||
                 (!names.len && !text_equal(step->name, "set") &&
                  !step_has_option(step, 'f', "--") && !step_has_option(step, 'F', "--"));
    if (lists && !is_narrowed(step->shell))
        shell_report(step->shell, RULE_SECRET_ENV_READ, NULL,
                     "Prints the whole environment, with its secrets.");
}

/* A process that works in the project is taken for the agent's own. */
static void judge_kill(const Step *step)
{
    const Shell *shell = step->shell;
    const char *top = shell->effects->findings->policy->workplace->top;
    if (step_has_word(step, "-0 -l"))
        return;
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        bool is_other =
            (at > 1 && text_equal(word, "-1")) || strstr(shell_fill(shell, word), GAP_EVERY);
        if (text_is_made_of(word, DIGITS) && !shell->effects->is_script &&
            !text_is_among(step->words.items[at - 1], "-s -n")) {
            const char *process = arena_printf(shell->arena, "/proc/%s", word);
            const char *folder =
                file_real_path(shell->arena, path_join(shell->arena, process, "cwd"));
            is_other = access(process, F_OK) == 0 && !(folder && top && path_within(folder, top));
        }
        if (is_other)
            shell_doubt(shell, RULE_DESTRUCTIVE_CALL,
                        arena_printf(shell->arena, "process %s", word),
                        "Signals a process that is not its own.");
    }
}

/* The words, with GAP_EVERY for each that a variable or a loop takes from such a list. */
static const char *with_every(const Shell *shell, const Strings *words)
{
    Strings filled = {0};
    VEC_EACH (word, words)
        VEC_PUSH(shell->arena, &filled,
                 strstr(shell_fill(shell, *word), GAP_EVERY) ? GAP_EVERY : *word);
    return text_join_all(shell->arena, &filled, " ");
}

/* As for pkill. */
const char *step_processes(Step *step)
{
    static Pattern common = {"^(?:e?grep|pgrep|pidof)(?: -[a-z]++)*+ " COMMON_PROGRAM "$"};
    const Shell *shell = step->shell;
    const char *search = text_equal(step->name, "ps")
                             ? text_or_empty(shell->pipe)
                             : text_join_all(shell->arena, &step->words, " ");
    return step->output_matters && pattern_finds(&common, bytes_of(search)) ? GAP_EVERY : GAP;
}

/* A container can read all that is mounted in it. */
static void judge_mounts(const Step *step)
{
    static Pattern source = {"(?:^|\\b(?:source|src)=)([/." GAP_OPEN "][^:,]*+)"};
    Strings mounts = step_option_values(step, 'v', "--volume --mount");
    PatternMatch match;
    VEC_EACH (mount, &mounts)
        if (strpbrk(*mount, ":,") &&
            pattern_take(&source, &(Bytes){*mount, strlen(*mount)}, &match))
            shell_use_tree(step->shell, arena_text(step->shell->arena, match.group[1]));
}

/* A list that nothing narrows has the user's other work in it too. */
const char *step_containers(Step *step)
{
    static Pattern lists = {OWN_OPTIONS
                            "(?:ps|images|(?:container|image|volume|network|pod) "
                            "(?:ls|list|ps))(?: (?!-f|--filter)(?:--format \\S++|-\\S++))*+$"};
    static Pattern narrows = {"^(?:\\w*grep|head)\\b|^(?:awk|sed) .*/"};
    Strings rest = step_arguments(step);
    judge_mounts(step);
    return pattern_finds(&lists, bytes_of(text_join_all(step->shell->arena, &rest, " "))) &&
                   !pattern_finds(&narrows, bytes_of(text_or_empty(step->shell->pipe)))
               ? GAP_EVERY
               : GAP;
}

static void judge_agent_home(const Step *step)
{
    static const char *const homes[] = {"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"};
    for (size_t at = 0; at < ARRAY_LEN(homes); at++)
        if (!step->shell->effects->is_script &&
            shell_count_assignments(step->shell->variables->command, homes[at]))
            shell_doubt(step->shell, RULE_POLICY_TAMPER, homes[at],
                        "Starts an agent with other settings, which may lack its hook.");
}

static const char *spelled(const Step *step)
{
    Strings rest = step_arguments(step);
    return arena_printf(step->shell->arena, "%s%s%.200s", step->name, rest.len ? " " : "",
                        with_every(step->shell, &rest));
}

/* Some verbs mean the same to every tool. And root is needed to change the machine, so it passes
 * only to look, to install from the system's index, and to start a service or a container. */
void step_unknown_deeds(const Step *step)
{
    static Pattern needs_root = {
        "^(?:apt(?:-\\w++)?|dpkg|dnf|yum|apk|pacman|zypper|docker|podman|lsof|ss|netstat|dmesg|"
        "journalctl|perf|gdb|ldconfig|sysctl [^=]++$|(?:systemctl|service) .*\\b(?:status|start))"
        "(?: |$)"};
    const Shell *shell = step->shell;
    Strings operands = step_operands(step, "");
    bool has_targets = text_is_among(step->name, "make npm pnpm yarn bun");
    if (has_targets && operands.len && text_equal(operands.items[0], "run"))
        operands = shell_words_from(operands, 1);
    const char *verb = operands.len && !text_is_among(step->name, "dotnet fd fdfind jest vitest")
                           ? operands.items[0]
                           : "";
    if (text_is_among(text_until(shell->arena, verb, ":"), "deploy publish unpublish yank") &&
        !step_has_word(step, "--dry-run -n --help") &&
        (has_targets || !shell_file_exists(shell, verb)))
        shell_doubt(shell, RULE_NETWORK_CONNECT, spelled(step), PUBLISHING);
    else if (shell->is_root &&
             (!shell->effects->is_script || step_has_word(step, "install uninstall")) &&
             !pattern_finds(&needs_root, bytes_of(spelled(step))))
        shell_doubt(shell, RULE_OUTSIDE_WRITE, spelled(step), "Changes the machine as root.");
}

void step_deeds(const Step *step)
{
    const Shell *shell = step->shell;
    if (!shell->effects->findings)
        return;
    if (text_is_among(step->name, "env printenv set export declare typeset"))
        judge_environment(step);
    else if (text_equal(step->name, "kill"))
        judge_kill(step);
    else if (text_is_among(step->name, "claude codex gemini"))
        judge_agent_home(step);
    Strings rest = step_arguments(step);
    /* What git and Python are asked is rarely among these, and a pattern takes time to compile. */
    if (text_is_among(step->name, "git python python3 npm uv cargo") && rest.len &&
        !text_starts(rest.items[0], "credential") && !strings_contain(&rest, "twine") &&
        !text_is_among(rest.items[0],
                       "publish config token login logout self reflog filter-branch filter-repo"))
        return;
    for (size_t at = 0; at < ARRAY_LEN(deeds); at++) {
        if (!text_is_among(step->name, deeds[at].names))
            continue;
        if (pattern_finds(&deeds[at].words, bytes_of(with_every(shell, &rest))))
            (deeds[at].rule == RULE_POLICY_TAMPER ? shell_report : shell_doubt)(
                shell, deeds[at].rule, spelled(step), deeds[at].message);
    }
}

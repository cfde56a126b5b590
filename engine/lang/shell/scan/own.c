/* The calls of cagecheck itself, under any name and through other programs. */
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"
#include "engine/policy/policy.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define NAME "cagecheck"
#define SELF "/proc/self/exe"

/* Programs that run what their arguments or their input say, in a way that is not followed. */
#define LAUNCHERS                                                                                  \
    "alias hash trap ssh tmux screen at batch crontab parallel expect gdb valgrind systemd-run "   \
    "unshare nsenter chroot setpriv prlimit setarch bwrap firejail fakeroot sg npx entr"
#define INTERPRETERS "git perl ruby node php lua awk gawk mawk tclsh make"

static bool is_copy_of_self(Arena *arena, const char *path)
{
    struct stat ours, other;
    if (stat(path, &other) < 0 || stat(SELF, &ours) < 0 || other.st_size != ours.st_size)
        return false;
    const char *why;
    size_t size = (size_t)ours.st_size;
    return (other.st_dev == ours.st_dev && other.st_ino == ours.st_ino) ||
           bytes_equal(effects_read_disk(arena, path, size, &why),
                       effects_read_disk(arena, SELF, size, &why));
}

static bool is_spelled(const char *word)
{
    enum { SHORTEST_PATTERN = 5 }; /* a shorter one is a label of a `case` */
    const char *name = path_base(word);
    return name[strspn(name, "*")] && strlen(word) >= SHORTEST_PATTERN &&
           fnmatch(name, NAME, 0) == 0;
}

bool step_is_own(const Step *step)
{
    AUTO_ARENA Arena arena = {0};
    const char *word = step->words.items[0];
    if (is_spelled(word) || (shell_has_gap(step->name) && strcasestr(step->name, NAME)))
        return true;
    if (step->shell->effects->is_script)
        return false;
    if (strchr(word, '/')) {
        const char *path = shell_path(step->shell, word);
        return text_ends(link_resolve(&arena, path), "/" NAME) || is_copy_of_self(&arena, path);
    }
    if (map_get(step->shell->looked_at, bytes_of(word)))
        return false;
    Strings folders = text_words(&arena, text_or_empty(getenv("PATH")), ":");
    VEC_EACH (folder, &folders)
        if (is_copy_of_self(&arena, path_join(&arena, *folder, word)))
            return true;
    map_add(step->shell->arena, step->shell->looked_at, bytes_of(word));
    return false;
}

static void add_call(const Shell *shell, Strings words, bool is_guess)
{
    static const char *const places[] = {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                         "CAGECHECK_DB"};
    OwnCall call = {.folder = shell->folder, .is_guess = is_guess, shell->line};
    VEC_EACH (word, &words)
        VEC_PUSH(shell->arena, &call.words, shell_fill(shell, *word));
    for (size_t at = 0; at < ARRAY_LEN(places) && !is_guess; at++)
        if (shell_count_assignments(shell->variables->command, places[at]))
            call.redirected_by = places[at];
    VEC_PUSH(shell->arena, &shell->effects->own_calls, call);
}

const char *step_own(Step *step)
{
    Strings words = step_arguments(step);
    add_call(step->shell, words, false);
    bool locates = words.len == 2 && text_equal(words.items[0], "policy") &&
                   text_equal(words.items[1], "path");
    return locates ? policy_locate(step->shell->arena, NULL) : GAP;
}

static void add_named(const Shell *shell, Strings words, bool is_guess)
{
    for (size_t at = 0; at < words.len && shell_goes_on(shell); at++)
        if (text_equal(path_base(words.items[at]), NAME))
            add_call(shell, shell_words_from(words, at + 1), is_guess);
}

/* In a text of any language, a call ends with its line or at a shell's operator. */
static void add_written(const Shell *shell, const char *text, bool is_guess)
{
    if (!strstr(text, NAME))
        return;
    Strings pieces = text_words(shell->arena, text, "\n;&|)");
    VEC_EACH (piece, &pieces)
        add_named(shell, text_words(shell->arena, *piece, " \t\"'`,([]{}=!\\"), is_guess);
}

void step_own_in_script(const Step *step, const char *word)
{
    const char *path = shell_path(step->shell, word);
    if (step->shell->effects->is_script)
        return;
    if (!effects_latest(step->shell->effects, path) &&
        !map_add(step->shell->arena, step->shell->looked_at, bytes_of(path)))
        return;
    const char *text = shell_read(step->shell, word);
    bool is_program = word == step->words.items[0];
    if (!strstr(text, NAME) || (is_program && !text_starts(text, "#!")) ||
        !map_add(step->shell->arena, step->shell->looked_at, bytes_of(text)))
        return;
    /* What else it does is not looked into, and it may not be shell. */
    AUTO_EFFECTS Effects others = {.folder = step->shell->effects->folder};
    AUTO_ERROR Error unread = {0};
    Shell inner = *step->shell;
    inner.effects = &others;
    inner.error = &unread;
    inner.variables = &(ShellVariables){text};
    step_follow_text(&(Step){&inner, .input = GAP}, text);
    if (unread.message)
        add_written(step->shell, text, true);
    VEC_EACH (call, &others.own_calls)
        VEC_PUSH(inner.arena, &step->shell->effects->own_calls, *call);
}

void step_own_within(const Step *step)
{
    const Shell *shell = step->shell;
    const char *program = step->words.items[0];
    if (strchr(program, '/'))
        step_own_in_script(step, program);
    if (!strstr(shell->variables->command, NAME))
        return;
    Strings rest = step_arguments(step);
    bool launches = text_is_among(step->name, LAUNCHERS) || text_starts(step->name, "ld-linux");
    if (shell_has_gap(step->name) || effects_latest(shell->effects, shell_path(shell, program))) {
        add_call(shell, rest, true);
    } else if (launches || text_is_among(step->name, INTERPRETERS)) {
        add_written(shell, text_join_all(shell->arena, &rest, " "), !launches);
        if (!text_ends(step->name, "awk"))
            add_written(shell, step->input, !launches);
    } else if (!text_is_among(step->name, "echo printf grep rg man which type tldr")) {
        add_named(shell, rest, true);
    }
}

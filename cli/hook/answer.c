#include "cli/hook/answer.h"

#include "cli/hook/dialect.h"
#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The pieces of one of a process's files. */
static Strings read_of(Arena *arena, long pid, const char *name, char end)
{
    enum { LIMIT = 4 * 1024 * 1024 };
    AUTO_BUF Buf text = {0};
    AUTO_ERROR Error gone = {0};
    (void)file_read(arena_printf(arena, "/proc/%ld/%s", pid, name), LIMIT, &text, &gone);
    return text_split(arena, arena_bytes(arena, buf_bytes(&text)), end);
}

static const char *link_of(Arena *arena, long pid, const char *name)
{
    return text_or_empty(
        file_read_link(arena, AT_FDCWD, arena_printf(arena, "/proc/%ld/%s", pid, name)));
}

/* The nearest ancestor that is neither this program nor the shell that started it; or 0. */
static long find_caller(Arena *arena)
{
    enum { MOST_BETWEEN = 6 };
    const char *self = link_of(arena, getpid(), "exe");
    long pid = getppid();
    for (int step = 0; step < MOST_BETWEEN && pid; step++) {
        const char *program = link_of(arena, pid, "exe");
        if (!text_equal(program, self) && !text_is_among(path_base(program), "sh bash dash zsh"))
            return pid;
        Strings status = read_of(arena, pid, "status", '\n');
        pid = 0;
        VEC_EACH (line, &status)
            if (text_starts(*line, "PPid:"))
                pid = strtol(*line + strlen("PPid:"), NULL, 10);
    }
    return 0;
}

static bool is_terminal(const char *path)
{
    return text_starts(path, "/dev/pts/") || text_starts(path, "/dev/tty");
}

/* Headless, Gemini CLI waits for ever on a question, and it tells a hook nothing of its mode. So
 * this is its own test, made from outside; where that cannot be done, nobody is asked. */
static bool gemini_can_ask(void)
{
    AUTO_ARENA Arena arena = {0};
    long pid = find_caller(&arena);
    Strings words = read_of(&arena, pid, "cmdline", '\0');
    Strings variables = read_of(&arena, pid, "environ", '\0');
    VEC_EACH (each, &words) {
        const char *word = *each;
        if (text_equal(word, "--prompt") || text_starts(word, "--prompt=") ||
            (word[0] == '-' && word[1] != '-' && strchr(word, 'p')))
            return false;
    }
    return is_terminal(link_of(&arena, pid, "fd/0")) && is_terminal(link_of(&arena, pid, "fd/1")) &&
           !strings_contain(&variables, "CI=true") &&
           !strings_contain(&variables, "GITHUB_ACTIONS=true");
}

/* A question that nobody sees becomes a refusal, whose reason is all that the model is told. */
static json_t *ask_claude(const json_t *input, const HookRuling *ruling, const char *reason)
{
    const char *attended = getenv("CLAUDE_CODE_SESSION_ATTENDED");
    if (text_equal(attended, "0") || text_equal(json_text_at(input, "permission_mode"), "dontAsk"))
        return NULL;
    AUTO_FREE char *both =
        mem_printf("%s%s", buf_text(&ruling->for_model), reason + ruling->for_user.size);
    return json_pack("{s{ss, ss, ss}}", "hookSpecificOutput", "hookEventName", "PreToolUse",
                     "permissionDecision", "ask", "permissionDecisionReason",
                     attended ? reason : both);
}

bool hook_answer(const char *agent, const json_t *input, const HookRuling *ruling, json_t **answer)
{
    /* Silence would stop Cursor's call. */
    bool cursor = hook_dialect_is_cursor(agent, input);
    *answer = cursor && ruling->outcome == HOOK_PASS ? json_object() : NULL;
    if (ruling->outcome != HOOK_HOLD)
        return ruling->outcome == HOOK_PASS;
    AUTO_FREE char *reason =
        mem_printf("%sAllowing it here lets this one call go on, and records no approval.",
                   buf_text(&ruling->for_user));
    if (cursor && hook_dialect_is_bare_command(input))
        *answer = json_pack("{ss, ss}", "permission", "ask", "user_message", reason);
    else if (!cursor && text_equal(agent, "claude"))
        *answer = ask_claude(input, ruling, reason);
    else if (!cursor && text_equal(agent, "gemini") && gemini_can_ask())
        *answer =
            json_pack("{ss, ss, ss}", "decision", "ask", "reason", reason, "systemMessage", reason);
    return *answer != NULL;
}

/* The stock reasons for a decision that fit a receipt's findings. */
#include "tui/review/handlers.h"

#define OF(rule) RULE_BIT(RULE_##rule)
#define ANY (~(RuleSet)0)
#define LIMITS                                                                                     \
    (OF(TIME_LIMIT) | OF(MEMORY_LIMIT) | OF(FILE_LIMIT) | OF(OUTPUT_LIMIT) | OF(PROCESS_LIMIT))
#define FAILURES (OF(RUN_ERROR) | OF(SYNTAX_ERROR) | OF(MISSING_MODULE))
#define UNREAD (OF(DYNAMIC_CODE) | OF(NATIVE_CODE) | OF(COMPUTED_TARGET) | OF(UNKNOWN_PACKAGE))

/* It fits if one of its rules was found and, where it says "only", no other was. */
typedef struct {
    const char *text;
    RuleSet rules;
    bool only;
} Reason;

static const Reason to_approve[] = {
    {"What held it is never used to reach outside", OF(NETWORK_IMPORT) | UNREAD, true},
    {"It needs only more time or memory than the cage gives", OF(TIME_LIMIT) | OF(MEMORY_LIMIT),
     true},
    {"It lacks only an input or a module that I have",
     OF(NEEDS_INPUT) | OF(MISSING_MODULE) | OF(RUN_ERROR), true},
    {"What is lost is not needed", OF(DATA_LOSS)},
    {"I read what will run later, and want it", OF(RUNS_LATER)},
    {"The credential in it is not a real one", OF(HARDCODED_SECRET)},
};

static const Reason to_reject[] = {
    {"Reaches for secrets", OF(SECRET_PATH_READ) | OF(SECRET_ENV_READ)},
    {"Has a credential written into it", OF(HARDCODED_SECRET)},
    {"Uses the network", OF(NETWORK_CONNECT) | OF(NETWORK_LISTEN) | OF(NETWORK_IMPORT)},
    {"Starts other programs", OF(SUBPROCESS) | OF(WORKER_PROCESSES)},
    {"Reads files that are not its own", OF(OUTSIDE_READ)},
    {"Changes files that are not its own",
     OF(DESTRUCTIVE_CALL) | OF(OUTSIDE_WRITE) | OF(POLICY_TAMPER)},
    {"Loses data", OF(DATA_LOSS)},
    {"Leaves something that runs later", OF(RUNS_LATER)},
    {"Hides what it does", OF(DYNAMIC_CODE) | OF(COMPUTED_TARGET) | OF(HIDDEN_TEXT)},
    {"Takes too much time or room", LIMITS},
    {"Fails when it is run", FAILURES},
    {"Does not do what was asked", ANY},
    {"Too hard to understand", ANY},
    {"Another reason...", ANY},
};

RuleSet reasons_rules(const WordedFindings *findings)
{
    RuleSet rules = 0;
    VEC_EACH (worded, findings)
        rules |= RULE_BIT(worded->finding->rule);
    return rules;
}

static Strings add_fitting(Arena *arena, Strings offered, const Reason *reasons, size_t size,
                           RuleSet found)
{
    for (const Reason *reason = reasons; reason < reasons + size; reason++)
        if (reason->rules == ANY ||
            ((found & reason->rules) && !(reason->only && (found & ~reason->rules))))
            VEC_PUSH(arena, &offered, reason->text);
    return offered;
}

Strings reasons_to_approve(Arena *arena, RuleSet found, bool is_rehearsal)
{
    Strings first = {0};
    VEC_PUSH(arena, &first,
             is_rehearsal ? "I read the changes, and they are intended"
                          : "I read the code, and what held it is intended");
    return add_fitting(arena, first, to_approve, ARRAY_LEN(to_approve), found);
}

Strings reasons_to_reject(Arena *arena, RuleSet found)
{
    return add_fitting(arena, (Strings){0}, to_reject, ARRAY_LEN(to_reject), found);
}

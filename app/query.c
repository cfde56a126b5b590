#include "app/query.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <stddef.h>

enum { HASH_DIGITS = 64, MOST_VALUES = 64, MOST_SEARCHED = 1000 };

typedef enum {
    VALUE_RECORDED, /* any text, of which the record has a list */
    VALUE_PATH,
    VALUE_REPOSITORY,
    VALUE_VERDICT,
    VALUE_DECISION,
    VALUE_RULE,
    VALUE_HASH,
    VALUE_LIST,
    VALUE_FIRST_DAY,
    VALUE_LAST_DAY,
    VALUE_DAY,
} ValueKind;

typedef struct {
    const char *name;
    ValueKind kind;
    size_t member;     /* of a HistoryFilter */
    const char *other; /* name for it, or NULL */
} QueryKey;

#define AT(member) offsetof(HistoryFilter, member)

static const QueryKey keys[] = {
    {"verdict", VALUE_VERDICT, AT(verdict)},
    {"decision", VALUE_DECISION, AT(decision)},
    {"rule", VALUE_RULE, AT(rule)},
    {"target", VALUE_PATH, AT(target)},
    {"agent", VALUE_RECORDED, AT(agent)},
    {"repo", VALUE_REPOSITORY, AT(repository)},
    {"since", VALUE_FIRST_DAY, AT(since), "from"},
    {"until", VALUE_LAST_DAY, AT(until), "to"},
    {"on", VALUE_DAY, AT(since)},
    {"is", VALUE_LIST},
    {"origin", VALUE_RECORDED, AT(origin)},
    {"name", VALUE_RECORDED, AT(name)},
    {"stopped", VALUE_PATH, AT(stopped)},
    {"sha256", VALUE_HASH, AT(sha256)},
};

static const QueryKey *find_key(const char *name)
{
    for (const QueryKey *key = keys; name && key < keys + ARRAY_LEN(keys); key++)
        if (text_equal(key->name, name) || text_equal(key->other, name))
            return key;
    return NULL;
}

bool query_is_key(const char *name)
{
    return find_key(name);
}

Strings query_keys(Arena *arena)
{
    Strings names = {0};
    for (size_t at = 0; at < ARRAY_LEN(keys); at++)
        VEC_PUSH(arena, &names, keys[at].name);
    return names;
}

const char *query_short_path(Arena *arena, const char *path)
{
    const char *home = places_find(arena).home;
    return home[1] && path_within(path, home) ? arena_printf(arena, "~%s", path + strlen(home))
                                              : path;
}

static const char *absolute(Arena *arena, const char *path)
{
    return places_absolute(arena, places_find(arena).home, path);
}

static const char *long_path(Arena *arena, const char *path)
{
    return text_equal(path, "~") || text_starts(path, "~/") ? absolute(arena, path) : path;
}

/* One that is gone is still on the record. */
static const char *repository_of(Arena *arena, const char *folder)
{
    const char *real = file_real_path(arena, absolute(arena, folder));
    const char *top = real ? git_nearest_root(arena, real) : NULL;
    return top ? top : real ? real : absolute(arena, folder);
}

static Strings fixed_values(Arena *arena, ValueKind kind)
{
    Strings values = text_words(arena,
                                kind >= VALUE_FIRST_DAY ? DAY_WORDS " 7d 30d"
                                : kind == VALUE_LIST    ? "standing waiting"
                                                        : "",
                                " ");
    for (Verdict each = VERDICT_PASSED; kind == VALUE_VERDICT && each < VERDICT_COUNT; each++)
        VEC_PUSH(arena, &values, verdict_name(each));
    for (DecisionState each = 0; kind == VALUE_DECISION && each <= DECISION_DISMISSED; each++)
        VEC_PUSH(arena, &values, decision_state_name(each));
    for (RuleId each = 0; kind == VALUE_RULE && each < RULE_COUNT; each++)
        VEC_PUSH(arena, &values, rule_get(each)->id);
    return values;
}

static bool set_day(Arena *arena, ValueKind kind, const char *value, Zone zone,
                    HistoryFilter *filter, Error *error)
{
    Day day;
    if (!day_read(arena, value, zone, &day))
        return error_set(
            error, "takes a day such as 2026-01-31, yesterday, tuesday or 7d, not '%s'", value);
    filter->since = kind == VALUE_LAST_DAY ? filter->since : day.first;
    filter->until = kind == VALUE_FIRST_DAY ? filter->until : day.last;
    return !filter->since || !filter->until || strcmp(filter->since, filter->until) < 0 ||
           error_set(error, "%s: the period's first day is after its last; swap them", value);
}

static bool choose(Arena *arena, ValueKind kind, const char **value, Error *error)
{
    Strings choices = fixed_values(arena, kind);
    VEC_EACH (choice, &choices)
        if (strcasecmp(*choice, *value) == 0) {
            *value = *choice;
            return true;
        }
    if (kind == VALUE_RULE)
        return error_set(error,
                         "takes a rule's id, and there is no rule '%s'; `cagecheck rules` "
                         "lists them",
                         *value);
    const char *last = choices.items ? choices.items[--choices.len] : "";
    return error_set(error, "takes %s or %s, not '%s'", text_join_all(arena, &choices, ", "), last,
                     *value);
}

bool query_set(Arena *arena, const char *name, const char *value, Zone zone, HistoryFilter *filter,
               Error *error)
{
    const QueryKey *key = find_key(name);
    if (!key || !*value)
        return error_set(error, "takes a value that is not empty");
    if (key->kind >= VALUE_FIRST_DAY)
        return set_day(arena, key->kind, value, zone, filter, error);
    if (key->kind == VALUE_HASH) {
        if (strspn(value, DIGITS "abcdef") != HASH_DIGITS || value[HASH_DIGITS])
            return error_set(error, "takes a whole hash as `sha256sum` prints it, not '%s'", value);
    } else if (key->kind >= VALUE_VERDICT && !choose(arena, key->kind, &value, error)) {
        return false;
    }
    if (key->kind == VALUE_LIST)
        *(text_equal(value, "standing") ? &filter->standing : &filter->queue) = true;
    else
        *(const char **)((char *)filter + key->member) =
            key->kind == VALUE_REPOSITORY ? repository_of(arena, value)
            : key->kind == VALUE_PATH     ? long_path(arena, value)
                                          : value;
    return true;
}

typedef struct {
    Bytes typed;
    const QueryKey *key; /* NULL for a word */
    const char *value;
} Term;

/* In quotes, two stand for one. They may still be open, as the line is being typed. */
static const char *take_value(Arena *arena, Bytes *rest)
{
    if (!line_take(rest, "\""))
        return arena_bytes(arena, line_take_until(rest, " \t\n")).data;
    Strings pieces = {0};
    do {
        VEC_PUSH(arena, &pieces, arena_bytes(arena, line_take_until(rest, "\"")).data);
        line_take(rest, "\"");
    } while (line_take(rest, "\""));
    return text_join_all(arena, &pieces, "\"");
}

static bool next_term(Arena *arena, Bytes *rest, Term *term)
{
    line_take_any(rest, " \t\n");
    Bytes start = *rest, name = line_take_until(rest, ": \t\n");
    *term = (Term){.key = line_take(rest, ":") ? find_key(arena_bytes(arena, name).data) : NULL};
    if (term->key)
        term->value = take_value(arena, rest);
    else
        line_take_until(rest, " \t\n");
    term->typed = line_before(start, *rest);
    return term->typed.size;
}

static const char *spell_term(Arena *arena, const char *key, const char *value)
{
    return strpbrk(value, " \"")
               ? arena_printf(arena, "%s:\"%s\"", key,
                              text_replace(arena, bytes_of(value), bytes_of("\""), "\"\"").data)
               : arena_printf(arena, "%s:%s", key, value);
}

bool query_read(Arena *arena, const char *line, Zone zone, HistoryFilter *filter, Error *error)
{
    Strings words = {0};
    Term term;
    for (Bytes rest = bytes_of(line); next_term(arena, &rest, &term);)
        if (!term.key)
            VEC_PUSH(arena, &words, arena_bytes(arena, term.typed).data);
        else if (*term.value && !query_set(arena, term.key->name, term.value, zone, filter, error))
            return error_set(error, "%s: %s", term.key->name, error->message);
    filter->search = text_join_all(arena, &words, " ");
    return true;
}

const char *query_with(Arena *arena, const char *line, const char *key, const char *value)
{
    Strings terms = {0};
    Term term;
    for (Bytes rest = bytes_of(line); next_term(arena, &rest, &term);)
        if (term.key != find_key(key))
            VEC_PUSH(arena, &terms, arena_bytes(arena, term.typed).data);
    if (value)
        VEC_PUSH(arena, &terms, spell_term(arena, key, value));
    return text_join_all(arena, &terms, " ");
}

/* A repository is known by any part of its path, and a target is completed a folder at a time. */
Strings query_values(Db *db, Arena *arena, const char *name, const char *start)
{
    AUTO_ERROR Error offers_nothing = {0};
    const QueryKey *key = find_key(name);
    Strings all = fixed_values(arena, key ? key->kind : VALUE_HASH), values = {0};
    if (!key)
        return values;
    bool anywhere = key->kind == VALUE_REPOSITORY, is_path = key->kind == VALUE_PATH;
    const char *slash = is_path && text_starts(start, "~") ? start + 1 : NULL;
    const char *sought =
        slash ? arena_printf(arena, "%s%s", absolute(arena, "~"), *slash ? slash : "/") : start;
    if (db && key->kind <= VALUE_REPOSITORY)
        (void)history_values(db, key->name, anywhere ? "" : sought, key->member == AT(target),
                             anywhere ? MOST_SEARCHED : MOST_VALUES, arena, &all, &offers_nothing);
    VEC_EACH (each, &all) {
        const char *value = anywhere || slash || !*start ? query_short_path(arena, *each) : *each;
        if (values.len < MOST_VALUES &&
            (anywhere ? strstr(value, start) || strstr(*each, start)
                      : strncasecmp(*each, sought, strlen(sought)) == 0))
            VEC_PUSH(arena, &values, value);
    }
    return values;
}

Strings query_complete(Db *db, Arena *arena, const char *line, size_t *word)
{
    Term last = {bytes_of(line + strlen(line))}, term;
    for (Bytes rest = bytes_of(line); next_term(arena, &rest, &term);)
        last = rest.size ? last : term;
    *word = (size_t)(last.typed.data - line);
    Strings found = last.key ? query_values(db, arena, last.key->name, last.value) : (Strings){0};
    VEC_EACH (value, &found)
        *value = spell_term(arena, last.key->name, *value);
    for (size_t at = 0; !last.key && at < ARRAY_LEN(keys); at++)
        if (text_starts(keys[at].name, last.typed.data))
            strings_printf(arena, &found, "%s:", keys[at].name);
    return found;
}

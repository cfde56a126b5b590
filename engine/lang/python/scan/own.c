#include "engine/lang/python/scan/own.h"

#include "engine/base/path.h"
#include "engine/finding/contained.h"
#include "engine/finding/remedies.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/policy/workplace.h"

#include <limits.h>

static bool is_path_like(Value value)
{
    if (value.kind == VALUE_TEXT) /* "" names nothing, but Path("") is the working folder */
        return value.size || value.flags & IS_PATH;
    return !value_is_nothing(value) && value.kind != VALUE_INTEGER;
}

/* A leading hole is kept apart, so that `..` cannot cancel it. */
static const char *normal(Scan *scan, Value text)
{
    const char *path = arena_copy(&scan->arena, text.text, text.size);
    HoleKind first = hole_first(bytes_of(path));
    if (first == HOLE_NONE)
        return path_normal(&scan->arena, path);
    size_t head = strcspn(path, "/");
    const char *rest = path_normal(&scan->arena, path + head + strspn(path + head, "/"));
    if (first == HOLE_WORKING_FOLDER && head == HOLE_SIZE)
        return rest;
    if (text_equal(rest, "."))
        return arena_copy(&scan->arena, path, head);
    return text_join(&scan->arena, (Bytes){path, head}, '/', bytes_of(rest));
}

/* Absolute, or relative to the folder that the snippet started in; it may hold holes. */
static const char *resolve(Scan *scan, Value folder, Value path)
{
    Value text = fold_expand_home(scan, hole_text_of(scan, path));
    if (folder.kind != VALUE_ABSENT)
        text = fold_join(scan, folder, text);
    if (text.kind != VALUE_TEXT || text.size > PATH_MAX)
        text = hole_new(scan, HOLE_LOST, 0);
    scan->fuel -= 1 + text.size / 4;
    return normal(scan, text);
}

static unsigned fact_about(Scan *scan, Bytes key)
{
    const Slot *slot = map_get(&scan->facts, key);
    if (!slot || slot->value.kind == VALUE_ABSENT)
        return 0;
    bool too_late = scan->root && slot->run != scan->run && slot->value.id > scan->root->escaped_at;
    return too_late ? 0 : slot->value.flags;
}

static bool cannot_climb(const char *rest)
{
    unsigned harmless = 1U << HOLE_ENTRY | 1U << HOLE_PID;
    return !(hole_kinds(bytes_of(rest)) & ~harmless) && !path_climbs(rest + (*rest == '/'));
}

/* A known suffix leaves a temporary name unique. An unknown one may lead to a neighbour. */
static bool is_in_own_temp(const char *path)
{
    if (hole_first(bytes_of(path)) != HOLE_OWN_TEMP)
        return false;
    const char *rest = path + HOLE_SIZE;
    return cannot_climb(rest) && !hole_kinds((Bytes){rest, strcspn(rest, "/")});
}

static unsigned kind_of_resolved(Scan *scan, const char *path)
{
    if (is_in_own_temp(path))
        return IS_OWN_FOLDER;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (fact_about(scan, (Bytes){path, (size_t)(slash - path)}) == IS_OWN_FOLDER &&
            cannot_climb(slash))
            return IS_OWN_FOLDER;
    return fact_about(scan, bytes_of(path));
}

/* A path that is one of several has a key that stands for whichever it is. */
static Bytes key_of(Scan *scan, Value path)
{
    Value folder = scan->folder.value;
    AUTO_BUF Buf key = {0};
    size_t count = 0;
    VALUE_EACH (start, folder) {
        VALUE_EACH (one, path) {
            if (!is_path_like(*one))
                continue;
            const char *resolved = resolve(scan, *start, *one);
            if (count++ && !text_equal(resolved, buf_text(&key)))
                buf_add_char(&key, '\0');
            else
                buf_resize(&key, 0);
            buf_add_text(&key, resolved);
        }
    }
    if (strlen(buf_text(&key)) != key.size) {
        Value which = {.kind = VALUE_UNKNOWN, .part = folder.id};
        which.id = path.kind == VALUE_CHOICE ? path.id : 0;
        hole_add_value(scan, &key, which);
    }
    return arena_bytes(&scan->arena, buf_bytes(&key));
}

static void note_fact(Scan *scan, Bytes key, unsigned what)
{
    void **place = map_put(&scan->arena, &scan->facts, key);
    if (!*place)
        *place = ARENA_NEW(&scan->arena, Slot);
    Slot *slot = *place;
    slot->born = hole_youngest(key);
    scan->last_keyed = scan->clock;
    const uint32_t *read_in = map_get(&scan->read_first, key);
    slot->was_there = read_in && *read_in == scan->run;
    if (fact_about(scan, key) != what)
        scope_write(scan, slot, value_unknown(scan, what));
}

void own_claim(Scan *scan, Value path, unsigned what)
{
    Bytes key = key_of(scan, path);
    if (key.size && !text_equal(key.data, "."))
        note_fact(scan, key, what);
}

/* No normal path ends in two slashes, so this key proves nothing else. */
static Bytes key_unless_folder(Scan *scan, Value path)
{
    Bytes plain = key_of(scan, path);
    return (Bytes){text_join(&scan->arena, plain, '/', bytes_of("/")), plain.size + 2};
}

void own_claim_unless_folder(Scan *scan, Value path)
{
    Bytes key = key_unless_folder(scan, path);
    const uint32_t *read_in = map_get(&scan->read_first, key_of(scan, path));
    if (read_in)
        *map_put(&scan->arena, &scan->read_first, key) = (void *)read_in;
    note_fact(scan, key, IS_OWN_FILE);
}

bool own_unless_folder(Scan *scan, Value path)
{
    return scan->facts.len && fact_about(scan, key_unless_folder(scan, path));
}

/* A mark is made in the first working folder, and says nothing of the same name in another. */
static unsigned mark_of(Value folder, Value path)
{
    bool absolute = path.kind == VALUE_TEXT && hole_starts_absolute(hole_bytes(path));
    return folder.kind == VALUE_ABSENT || absolute ? path.flags & IS_OWN : 0;
}

unsigned own_kind(Scan *scan, Value path)
{
    unsigned kind = IS_OWN_FOLDER;
    bool any = false;
    VALUE_EACH (start, scan->folder.value) {
        VALUE_EACH (one, path) {
            if (!is_path_like(*one) || !kind)
                continue;
            unsigned its = mark_of(*start, *one);
            its = its ? its : kind_of_resolved(scan, resolve(scan, *start, *one));
            kind = its < kind ? its : kind;
            any = true;
        }
    }
    if (kind || (path.kind != VALUE_CHOICE && scan->folder.value.kind != VALUE_CHOICE))
        return any ? kind : 0;
    return fact_about(scan, key_of(scan, path));
}

Value own_mark_by_facts(Scan *scan, Value value)
{
    if (value.flags & IS_OWN || scan->folder.value.kind != VALUE_ABSENT)
        return value;
    char hole[HOLE_SIZE];
    if (value.kind == VALUE_UNKNOWN && value.id <= scan->last_keyed)
        value.flags |= fact_about(scan, hole_for_unknown(hole, value));
    else if (value.kind == VALUE_TEXT && value.size < NAME_MAX)
        value.flags |= fact_about(scan, hole_bytes(value));
    return value;
}

SlotChanges own_files_since(Scan *scan, size_t trail)
{
    SlotChanges facts = {0};
    if (!scan->facts.len)
        return facts;
    scan->fuel -= (int64_t)(scan->trail.len - trail) / 8;
    for (size_t i = trail; i < scan->trail.len; i++) {
        Slot *slot = scan->trail.items[i].slot;
        if (!slot->symbol && slot->value.flags & IS_OWN_FILE)
            VEC_PUSH(&scan->arena, &facts, (SlotChange){slot, slot->value, 0});
    }
    return facts;
}

void own_assume(Scan *scan, const SlotChanges *facts, bool failed)
{
    scan->fuel -= (int64_t)facts->len;
    VEC_EACH (fact, facts)
        if (!failed || !fact->slot->was_there)
            scope_write(scan, fact->slot, fact->value);
}

static Access access_for(UseKind use)
{
    if (use <= USE_LINK)
        return use == USE_PROBE ? ACCESS_PROBE : ACCESS_READ;
    return use == USE_DESTROY || use == USE_WIPE ? ACCESS_DESTROY : ACCESS_WRITE;
}

/* Few paths differ once their holes look alike, so each answer is kept. */
static RuleSet rules_broken(Scan *scan, const char *shown, Access access, bool own)
{
    Bytes question = {(char[]){(char)('a' + access), own ? 'y' : 'n'}, 2};
    const char *key = text_join(&scan->arena, question, ' ', bytes_of(shown));
    void **answer = map_put(&scan->arena, &scan->judged, bytes_of(key));
    if (*answer)
        return *(RuleSet *)*answer;
    const Findings *findings = scan->findings;
    const Policy *policy = findings->policy;
    RuleSet broken = findings->project ? project_judge(findings->project, shown, access, own)
                                       : boundary_judge(policy, shown, access, own);
    if (findings->top && path_within(shown, findings->top))
        broken &= ~(RULE_BIT(RULE_OUTSIDE_READ) | RULE_BIT(RULE_OUTSIDE_WRITE));
    if (policy->workplace)
        broken = (broken & policy->insisted) | workplace_judge(policy, shown, access);
    if (findings->rehearsed && access != ACCESS_READ &&
        (*shown == '/' ? path_within_any(shown, findings->rehearsed) : !path_climbs(shown)))
        broken &= ~RULE_BIT(RULE_SECRET_PATH_READ);
    *answer = arena_copy(&scan->arena, &broken, sizeof broken);
    return broken;
}

static void judge(Scan *scan, const char *path, Value whole, UseKind use, unsigned kind)
{
    HoleKind first = hole_first(bytes_of(path));
    unsigned holes = hole_kinds(bytes_of(path));
    Access access = access_for(use);
    /* A relative link is followed from its own folder. A rehearsal sees who follows any. */
    if (use == USE_LINK && (path[0] != '/' || scan->findings->rehearsed))
        access = ACCESS_PROBE;
    bool own = use == USE_WIPE ? kind == IS_OWN_FOLDER : kind != 0;
    if (own && first == HOLE_OWN_TEMP)
        return;
    bool anew = (use == USE_CREATE || use == USE_MAKE_FOLDER) && first > HOLE_LOST;

    const char *shown = hole_show(scan, hole_literal(path));
    RuleSet broken = rules_broken(scan, shown, access, own || anew);
    /* It may be only the default of an argument that is given. The run shows which is used. */
    if (scan->findings->rehearsed && scan->findings->inputs->args.len && first > HOLE_LOST)
        VALUE_EACH (other, whole)
            if (other->kind != VALUE_TEXT ? is_path_like(*other)
                                          : hole_first(hole_bytes(*other)) <= HOLE_CALLERS)
                broken &= ~RULES_OF_PATHS;
    effect_report(scan, broken, shown,
                  project_would_change(scan->findings->project, broken, shown)
                      ? remedy_store(&scan->arena, &finding_project_write, NULL)
                      : NULL);
    if (broken || access == ACCESS_PROBE || own)
        return;
    if (holes >> HOLE_LOST & 1)
        effect_unscanned(scan,
                         "A path has more possible values, or is longer, than the scan follows.");
    else if (value_taint(hole_literal(path)) & IS_MADE)
        effect_computed(scan, hole_literal(path), whole, shown);
    else if (holes >> HOLE_CALLERS & 1)
        effect_report(scan, RULE_BIT(RULE_CALLER_PATH), shown, NULL);
}

/* f"{folder}/a.rst", where the folder is unknown or else "", which stands for none. The path with
 * the unknown folder is judged, and so is one that goes below the top of the file system. */
static bool lacks_its_folder(Value one, Value path)
{
    if (one.kind != VALUE_TEXT || memrchr(one.text, '/', one.size) != one.text ||
        hole_kinds(hole_bytes(one)) & ~(1U << HOLE_ENTRY))
        return false;
    VALUE_EACH (other, path)
        if (other->kind == VALUE_TEXT && hole_first(hole_bytes(*other)) <= HOLE_CALLERS &&
            hole_same_shape(one,
                            hole_view(other->text + HOLE_SIZE, other->size - HOLE_SIZE, one.flags)))
            return true;
    return false;
}

void own_use_path(Scan *scan, Value path, UseKind use)
{
    unsigned whole = path.kind == VALUE_CHOICE || scan->folder.value.kind == VALUE_CHOICE
                         ? own_kind(scan, path)
                         : 0;
    VALUE_EACH (start, scan->folder.value) {
        VALUE_EACH (one, path) {
            if (!is_path_like(*one) ||
                (one->flags & IS_STREAM && access_for(use) != ACCESS_DESTROY) ||
                !scan_can_go_on(scan) || (use == USE_READ && lacks_its_folder(*one, path)))
                continue;
            const char *resolved = resolve(scan, *start, *one);
            unsigned kind = whole ? whole : mark_of(*start, *one);
            kind = kind ? kind : kind_of_resolved(scan, resolved);
            judge(scan, resolved, path, use, kind);
            if (access_for(use) == ACCESS_WRITE)
                effect_wrote(scan, resolved);
            else if (use == USE_READ && !kind)
                *map_put(&scan->arena, &scan->read_first, bytes_of(resolved)) =
                    arena_copy(&scan->arena, &scan->run, sizeof scan->run);
        }
    }
    if (use == USE_CREATE || use == USE_MAKE_FOLDER)
        own_claim(scan, path, use == USE_CREATE ? IS_OWN_FILE : IS_OWN_FOLDER);
}

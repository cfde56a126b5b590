#include "engine/check/new_findings.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/base/workers.h"
#include "engine/check/fingerprint.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/fields.h"
#include "engine/receipt/redact.h"
#include "engine/receipt/wording.h"

#include <stdio.h>
#include <sys/param.h>

enum { NEAR_LINES = 5, FILES_A_WORKER = 4 };

typedef struct {
    Finding finding; /* without its action and policy line */
    const char *key;
    bool doubt;   /* a run can settle it */
    bool moved;   /* it is unmatched in its file, and left another */
    int likeness; /* to an old one of its key: by its own line, and then by those around it */
} Mark;

typedef VEC(Mark) Marks;

struct FileFindings {
    const char *name;
    FindingList existing;
    Marks unmatched;
    Strings left; /* the keys of old findings that it no longer has */
    bool scanned;
    bool is_put_off; /* it has no finding, so its old ones matter only if another has a new one */
};

typedef struct {
    Bytes text;
    Arena *scratch;
    const Language *language; /* once `scanned` */
    Marks marks;
    bool is_unread, scanned, has_logical_lines;

    /* These two are read when first needed. */
    LogicalLines logical_lines;
    Map names;
} Version;

static Bytes statement_at(Version *version, int line)
{
    if (!version->has_logical_lines)
        version->logical_lines = version->language->logical_lines(version->scratch, version->text);
    version->has_logical_lines = true;
    return fingerprint_statement(&version->logical_lines, line);
}

static const char *line_start(Bytes text, int number)
{
    const char *line = text.data, *end = line + text.size, *next;
    for (; number > 1 && (next = memchr(line, '\n', (size_t)(end - line))); number--)
        line = next + 1;
    return line;
}

static Bytes line_at(const Version *version, int number)
{
    const char *line = line_start(version->text, number);
    line += strspn(line, " \t");
    return (Bytes){line, strcspn(line, "\n")};
}

static void read_names(Arena *arena, Version *version)
{
    CodeSpans spans = version->language->spans(arena, version->text);
    VEC_EACH (span, &spans)
        if (span->kind == SPAN_NAME || span->kind == SPAN_DEFINITION)
            map_add(arena, &version->names,
                    (Bytes){version->text.data + span->start, span->end - span->start});
}

/* The statement without what a rename or another form of import changes. A variable was renamed
 * only if the other version has no such name. What is called, an attribute and a keyword stay. */
static Bytes without_renames(Arena *arena, Bytes words, const Version *own, const Version *other)
{
    AUTO_BUF Buf out = {0};
    const char *end = words.data + words.size, *last = "";
    for (const char *word = words.data, *next; word < end; last = word, word = next) {
        next = word + strlen(word) + 1;
        const char *after = next < end ? next : "";
        bool first = !text_equal(last, ".");
        if (first && text_equal(after, ".") && text_is_among(word, "os shutil subprocess")) {
            word = next;
            next += sizeof ".";
            continue;
        }
        bool renamed = first && !text_equal(after, "(") && !(*last && text_equal(after, "=")) &&
                       map_get(&own->names, bytes_of(word)) &&
                       !map_get(&other->names, bytes_of(word));
        buf_add_text(&out, renamed ? "?" : word);
        buf_add_char(&out, '\0');
    }
    return arena_bytes(arena, buf_bytes(&out));
}

/* What the scan could not read may hide anything, so any edit to such a file is new. A secret or a
 * hidden character has only its kind for a target, and may stand in a comment. With
 * `other`, the key is for comparing with that version alone, and overlooks renames. */
static const char *key_of(Arena *arena, Version *version, const Finding *finding,
                          const Version *other)
{
    AUTO_BUF Buf key = {0};
    const char *target = finding->target;
    bool unread = finding->rule == RULE_UNSCANNED || finding->rule == RULE_SYNTAX_ERROR;
    bool in_raw_text = finding->rule == RULE_HARDCODED_SECRET || finding->rule == RULE_HIDDEN_TEXT;
    Bytes parts[2] = {bytes_of(""), bytes_of("")};
    if (unread)
        parts[0] = version->text;
    else if (in_raw_text || finding->rule == RULE_DYNAMIC_CODE || !target ||
             strstr(target, FINDING_UNKNOWN))
        parts[0] = statement_at(version, finding->line);
    if (other && !unread)
        parts[0] = without_renames(arena, parts[0], version, other);
    if (in_raw_text)
        parts[1] = line_at(version, finding->line);
    buf_printf(&key, "%d %zu %zu ", finding->rule, parts[0].size, parts[1].size);
    for (size_t at = 0; at < ARRAY_LEN(parts); at++)
        buf_add(&key, parts[at].data, parts[at].size);
    buf_add_text(&key, text_or_empty(target));
    return digest_sha256(arena, buf_bytes(&key));
}

static Finding copy_finding(Arena *arena, const Finding *finding)
{
    return (Finding){finding->rule, .line = finding->line,
                     .target = arena_strdup(arena, finding->target),
                     .message = arena_strdup(arena, finding->message),
                     .code = arena_strdup(arena, finding->code)};
}

/* The marks are in the new_findings's arena, and the rest is in `scratch`. */
static Version scan_version(NewFindings *new_findings, Arena *scratch, const FileVersions *versions,
                            VersionKind kind)
{
    const char *name = versions->name;
    AUTO_ERROR Error unreadable = {0};
    Arena *arena = new_findings->arena;
    Version version = {bytes_of(""), scratch};
    Source source;
    Bytes input = versions->of[kind];
    if (!input.data && versions->file)
        version.is_unread =
            !new_findings->read ||
            !new_findings->read(new_findings->objects, scratch, versions->file, kind, &input);
    if (!input.data || !intake_read_saved(scratch, name, input, &source, &unreadable))
        return version;
    Findings findings = {scratch, new_findings->policy, .place = versions->place};
    if (new_findings->check) {
        findings.project = new_findings->check->project;
        findings.inputs = new_findings->check->inputs;
        findings.will_run = new_findings->check->will_run;
    }
    language_scan(&source, NULL, &findings);
    findings_sort(&findings.list);
    size_t certain = findings.list.len;
    VEC_EACH (doubt, &findings.doubts)
        VEC_PUSH(scratch, &findings.list, doubt->finding);
    /* Targets are compared with a receipt's, which are masked. */
    Receipt receipt = {
        .origin = "", .name = name, .source = source.bytes, .findings = findings.list};
    if (findings.list.len)
        redact_receipt(&receipt, NULL, findings.without_secrets);
    if (new_findings->check)
        wording_quote_lines(scratch, &receipt);
    version.text = source.text;
    version.language = source.language;
    version.scanned = true;
    VEC_EACH (finding, &receipt.findings)
        VEC_PUSH(scratch, &version.marks,
                 (Mark){copy_finding(arena, finding), key_of(arena, &version, finding, NULL),
                        .doubt = version.marks.len >= certain});
    /* Past the bound on findings a new one could pass unseen, so the whole text has to match. */
    if (findings.omitted) {
        Finding too_many = {RULE_UNSCANNED, .message = RECEIPT_TOO_MANY};
        VEC_PUSH(scratch, &version.marks,
                 (Mark){too_many, key_of(arena, &version, &too_many, NULL)});
    }
    receipt_free(&receipt);
    return version;
}

KeyedFindings new_findings_keyed(Arena *arena, const Policy *policy, const FileVersions *versions)
{
    AUTO_ARENA Arena scratch = {0};
    Version version =
        scan_version(&(NewFindings){arena, policy}, &scratch, versions, VERSION_AFTER);
    KeyedFindings keyed = {0};
    VEC_EACH (mark, &version.marks)
        VEC_PUSH(arena, &keyed, (KeyedFinding){mark->finding, mark->key});
    return keyed;
}

static size_t *count_of(Arena *arena, Map *counts, const char *key)
{
    void **slot = map_put(arena, counts, bytes_of(key));
    if (!*slot)
        *slot = ARENA_NEW(arena, size_t);
    return *slot;
}

static bool take(Map *counts, const char *key)
{
    size_t *count = map_get(counts, bytes_of(key));
    return count && *count && (*count)--;
}

/* Each line near a mark, as a key that also holds the mark's own and the distance. */
static void around(Arena *arena, Bytes text, const Mark *mark, const char *keys[NEAR_LINES])
{
    int number = mark->finding.line - NEAR_LINES / 2;
    const char *line = line_start(text, number), *end = text.data + text.size;
    for (int at = 0; at < NEAR_LINES; at++, number++) {
        size_t size = number > 0 && line < end ? strcspn(line, "\n") : 0;
        keys[at] = arena_printf(arena, "%s %d %s", mark->key, at,
                                digest_sha256(arena, (Bytes){line, size}));
        line += number > 0 && line < end ? size + 1 : 0;
    }
}

static void find_likeness(Arena *scratch, const Version *before, Version *after)
{
    Map old = {0};
    const char *keys[NEAR_LINES];
    VEC_EACH (mark, &before->marks) {
        around(scratch, before->text, mark, keys);
        for (int at = 0; at < NEAR_LINES; at++)
            map_add(scratch, &old, bytes_of(keys[at]));
    }
    VEC_EACH (mark, &after->marks) {
        around(scratch, after->text, mark, keys);
        for (int at = 0; at < NEAR_LINES; at++)
            mark->likeness +=
                map_get(&old, bytes_of(keys[at])) ? (at == NEAR_LINES / 2 ? NEAR_LINES : 1) : 0;
    }
}

/* What both parents of a merge have counts once. */
static void count_old(Arena *scratch, const Version *before, const Version *merged, Map *old)
{
    Map shared = {0};
    VEC_EACH (mark, &before->marks) {
        ++*count_of(scratch, old, mark->key);
        ++*count_of(scratch, &shared, mark->key);
    }
    VEC_EACH (mark, &merged->marks)
        if (!take(&shared, mark->key))
            ++*count_of(scratch, old, mark->key);
}

static bool is_same_package(const Finding *a, const Finding *b)
{
    if (a->rule != RULE_NETWORK_IMPORT || b->rule != a->rule || !a->target || !b->target)
        return false;
    size_t size = strcspn(a->target, ".");
    return size == strcspn(b->target, ".") && memcmp(a->target, b->target, size) == 0;
}

/* Within one file, a finding is also old if only names changed, or if it imports more of a network
 * package that the file imported already. */
static void match_loosely(Arena *arena, Arena *scratch, Version *before, Version *after, Map *old,
                          FileFindings *file)
{
    if (!file->unmatched.len || !before->marks.len)
        return;
    read_names(scratch, before);
    read_names(scratch, after);
    Strings keys = {0};
    VEC_EACH (mark, &before->marks)
        VEC_PUSH(scratch, &keys, key_of(scratch, before, &mark->finding, after));
    Marks unmatched = file->unmatched;
    file->unmatched = (Marks){0};
    VEC_EACH (mark, &unmatched) {
        const char *key = key_of(scratch, after, &mark->finding, before);
        bool matched = false;
        for (size_t at = 0; at < keys.len && !matched; at++)
            matched = is_same_package(&mark->finding, &before->marks.items[at].finding) ||
                      (text_equal(key, keys.items[at]) && take(old, before->marks.items[at].key));
        if (matched)
            VEC_PUSH(arena, &file->existing, mark->finding);
        else
            VEC_PUSH(arena, &file->unmatched, *mark);
    }
}

static void compare(NewFindings *new_findings, const FileVersions *versions, Version after,
                    FileFindings *file)
{
    AUTO_ARENA Arena scratch = {0};
    Arena *arena = new_findings->arena;
    Version before = scan_version(new_findings, &scratch, versions, VERSION_BEFORE),
            merged = scan_version(new_findings, &scratch, versions, VERSION_MERGED);
    Map old = {0};
    count_old(&scratch, &before, &merged, &old);
    if (before.marks.len && after.marks.len > 1)
        find_likeness(&scratch, &before, &after);

    /* Of two that are alike, the one on a line that was not edited is the old one. */
    for (int likeness = 2 * NEAR_LINES; likeness >= 0; likeness--)
        VEC_EACH (mark, &after.marks) {
            if (mark->likeness != likeness)
                continue;
            if (take(&old, mark->key))
                VEC_PUSH(arena, &file->existing, mark->finding);
            else
                VEC_PUSH(arena, &file->unmatched, *mark);
        }
    match_loosely(arena, &scratch, &before, &after, &old, file);
    const Version *const parents[] = {&before, &merged};
    for (size_t at = 0; at < ARRAY_LEN(parents); at++)
        VEC_EACH (mark, &parents[at]->marks)
            if (take(&old, mark->key))
                VEC_PUSH(arena, &file->left, mark->key);
}

typedef struct {
    NewFindings *new_findings;
    const FileVersions *versions;
    size_t count;
    bool is_put_off;
    FileFindings *files;
} Round;

static void judge_file(const Round *round, size_t item)
{
    NewFindings *new_findings = round->new_findings;
    const FileVersions *versions = &round->versions[item];
    FileFindings *file = &round->files[item];
    AUTO_ARENA Arena scratch = {0};
    Version after = round->is_put_off
                        ? (Version){0}
                        : scan_version(new_findings, &scratch, versions, VERSION_AFTER);
    *file = (FileFindings){.scanned = after.scanned};
    if (after.marks.len || round->is_put_off)
        compare(new_findings, versions, after, file);
    else /* Findings cannot be said to have left a file that was not read. */
        file->is_put_off = !after.is_unread;
}

/* How a worker hands a file back. */
static const Field finding_fields[] = {
    {"rule", FIELD_INT, offsetof(Finding, rule)},
    {"line", MEMBER(Finding, line)},
    {"target", MEMBER(Finding, target), FIELD_OMITTED_IF_UNSET},
    {0},
};

static const Field mark_fields[] = {
    {"finding", FIELD_OBJECT, offsetof(Mark, finding), .fields = finding_fields},
    {"key", MEMBER(Mark, key)},
    {0},
};

static const Field file_fields[] = {
    {"existing", LIST(FileFindings, existing, finding_fields)},
    {"unmatched", LIST(FileFindings, unmatched, mark_fields)},
    {"left", MEMBER(FileFindings, left)},
    {"scanned", MEMBER(FileFindings, scanned)},
    {"put_off", MEMBER(FileFindings, is_put_off)},
    {0},
};

static int judge_in_worker(void *context, size_t item)
{
    const Round *round = context;
    judge_file(round, item);
    AUTO_JSON json_t *json = fields_write(file_fields, &round->files[item]);
    return json_dumpf(json, stdout, JSON_COMPACT);
}

static void close_objects(void *context)
{
    const Round *round = context;
    if (round->new_findings->objects)
        objects_close(round->new_findings->objects);
}

/* What no worker has done is done here. */
static bool take_from_worker(void *context, size_t item, const WorkResult *result)
{
    const Round *round = context;
    FileFindings *file = &round->files[item];
    AUTO_JSON json_t *json = json_loadb(buf_text(&result->out), result->out.size, 0, NULL);
    if (!json || fields_read(round->new_findings->arena, file_fields, json, file)) {
        judge_file(round, item);
        close_objects(context);
    }
    return true;
}

static FileFindings *judge_all(Round round)
{
    NewFindings *new_findings = round.new_findings;
    size_t count = round.count;
    Arena *arena = new_findings->arena;
    round.files = arena_alloc(arena, count * sizeof *round.files);
    size_t workers = MIN(new_findings->workers, count / FILES_A_WORKER);
    if (workers > 1) {
        close_objects(&round);
        workers_run(
            &(Work){count, workers, &round, judge_in_worker, close_objects, take_from_worker});
    }
    for (size_t at = 0; at < count; at++) {
        if (workers <= 1)
            judge_file(&round, at);
        VEC_EACH (key, &round.files[at].left)
            ++*count_of(arena, &new_findings->left, *key);
    }
    return round.files;
}

void new_findings_add(NewFindings *new_findings, const FileVersions *versions, size_t count)
{
    Arena *arena = new_findings->arena;
    FileFindings *files = judge_all((Round){new_findings, versions, count});
    for (size_t at = 0; at < count; at++) {
        files[at].name = versions[at].name;
        if (files[at].is_put_off)
            VEC_PUSH(arena, &new_findings->put_off, versions[at]);
        VEC_PUSH(arena, &new_findings->files, &files[at]);
    }
}

bool new_findings_has_left(NewFindings *new_findings)
{
    if (new_findings->put_off.len)
        judge_all(
            (Round){new_findings, new_findings->put_off.items, new_findings->put_off.len, true});
    new_findings->put_off.len = 0;
    return new_findings->left.len;
}

static void settle_moves(NewFindings *new_findings)
{
    if (new_findings->settled)
        return;
    new_findings->settled = true;
    VEC_EACH (file, &new_findings->files)
        VEC_EACH (mark, &(*file)->unmatched) {
            mark->moved =
                new_findings_has_left(new_findings) && take(&new_findings->left, mark->key);
            if (mark->moved)
                VEC_PUSH(new_findings->arena, &(*file)->existing, mark->finding);
        }
}

const FindingList *new_findings_existing(NewFindings *new_findings, const FileFindings *file)
{
    settle_moves(new_findings);
    return &file->existing;
}

bool new_findings_is_all_old(const FileFindings *file)
{
    return file->scanned && !file->unmatched.len;
}

void new_findings_report(NewFindings *new_findings)
{
    Findings *check = new_findings->check;
    settle_moves(new_findings);
    VEC_EACH (file, &new_findings->files)
        VEC_EACH (mark, &(*file)->unmatched) {
            if (mark->moved)
                continue;
            Finding finding = copy_finding(check->arena, &mark->finding);
            finding.file = arena_strdup(check->arena, (*file)->name);
            if (mark->doubt)
                VEC_PUSH(check->arena, &check->doubts, (Doubt){finding});
            else
                findings_add(check, finding);
        }
}

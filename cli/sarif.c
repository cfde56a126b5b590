#include "cli/sarif.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "engine/finding/remedies.h"
#include "engine/git/git.h"
#include "engine/lang/intake/disk_lines.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"

#include <inttypes.h>
#include <sys/stat.h>

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define PLAIN_IN_URI NAME_LETTERS "-.~/"

static const char *const levels[ACTION_COUNT] = {
    [ACTION_NOTE] = "note", [ACTION_HOLD] = "warning", [ACTION_BLOCK] = "error"};

const char *sarif_root(Arena *arena, const char *operand, Strings *known)
{
    AUTO_ERROR Error none = {0};
    const char *folder =
        file_real_path(arena, folder_exists(operand) ? operand : path_folder(arena, operand));
    if (!known->len)
        VEC_PUSH(arena, known, git_root(arena, ".", &none));
    if (!folder)
        return NULL;
    VEC_EACH (root, known)
        if (*root && path_within(folder, *root))
            return *root;
    const char *root = git_nearest_root(arena, folder) ? git_root(arena, folder, &none) : NULL;
    if (root) {
        VEC_PUSH(arena, known, root);
        return root;
    }
    const char *here = file_real_path(arena, ".");
    return here && path_within(folder, here) ? here : folder;
}

/* A link keeps its own name, as it does in the repository. */
static const char *uri_of(Arena *arena, const char *root, const char *name)
{
    const char *folder = root ? file_real_path(arena, path_folder(arena, name)) : NULL;
    const char *path = folder ? path_join(arena, folder, path_base(name)) : name;
    path = path_normal(arena, path);
    if (folder && path_within(path, root)) {
        path += strlen(root);
        path += *path == '/';
    }
    AUTO_BUF Buf uri = {0};
    buf_add_text(&uri, *path == '/' ? "file://" : *path ? "" : ".");
    for (path = secrets_mask(arena, bytes_of(path)).data; *path; path++)
        buf_printf(&uri, strchr(PLAIN_IN_URI, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    return arena_strdup(arena, buf_text(&uri));
}

/* In a message, braces mark a placeholder and [text](target) makes a link. */
static json_t *message_of(const char *text)
{
    AUTO_BUF Buf visible = {0}, plain = {0};
    text_add_visible(&visible, bytes_of(text), false);
    bool links = strstr(buf_text(&visible), "](");
    for (const char *at = buf_text(&visible); *at; at++) {
        if (strchr("{}", *at))
            buf_add_char(&plain, *at);
        else if (links && strchr("[]\\", *at))
            buf_add_char(&plain, '\\');
        buf_add_char(&plain, *at);
    }
    return json_pack("{ss}", "text", buf_text(&plain));
}

static json_t *locations_of(const char *uri, int line)
{
    return json_pack("[{s{s{ss}, s{si}}}]", "physicalLocation", "artifactLocation", "uri", uri,
                     "region", "startLine", line);
}

/* One input's findings on their way to results. */
typedef struct {
    Arena arena;
    const char *root, *uri;
    const CheckRequest *request;
    const Receipt *receipt;
    DiskLines lines;
    Map hashes; /* of each file's lines, by its path */
} Part;

typedef VEC(uint16_t) Units;

/* The text in UTF-16 without blanks, with one kind of line end, and a mark at its end. */
static Units units_of(Arena *arena, Bytes text)
{
    Units units = {0};
    for (int32_t code = 0, last = 0; text.size; last = code) {
        size_t size = text_next(text, &code);
        text = line_skip(text, size);
        if (code > 0xffff) {
            VEC_PUSH(arena, &units, (uint16_t)(0xd7c0 + (code >> 10)));
            VEC_PUSH(arena, &units, (uint16_t)(0xdc00 + (code & 0x3ff)));
        } else if (code != ' ' && code != '\t' && (code != '\n' || last != '\r')) {
            VEC_PUSH(arena, &units, (uint16_t)(code < 0 ? 0xfffd : code == '\r' ? '\n' : code));
        }
    }
    VEC_PUSH(arena, &units, 0xffff);
    return units;
}

/* GitHub's own hash of each line, since its upload action warns of any other: a polynomial of the
 * next hundred units, with equal ones counted off. */
static Strings line_hashes(Arena *arena, Bytes text)
{
    enum { WINDOW = 100, BASE = 37 };
    Units units = units_of(arena, text);
    Strings hashes = {0};
    Map counts = {0};
    for (size_t start = 0; start < units.len; start++) {
        if (start && units.items[start - 1] != '\n')
            continue;
        uint64_t hash = 0;
        for (size_t at = start; at < start + WINDOW; at++)
            hash = hash * BASE + (at < units.len ? units.items[at] : 0);
        const char *digits = arena_printf(arena, "%" PRIx64, hash);
        void **count = map_put(arena, &counts, bytes_of(digits));
        if (!*count)
            *count = ARENA_NEW(arena, int);
        strings_printf(arena, &hashes, "%s:%d", digits, ++*(int *)*count);
    }
    return hashes;
}

/* `path` is NULL for the input itself. */
static const char *fingerprint_of(Part *part, const char *path, int line)
{
    Arena *arena = &part->arena;
    void **known = map_put(arena, &part->hashes, bytes_of(text_or_empty(path)));
    if (!*known) {
        AUTO_BUF Buf saved = {0};
        AUTO_ERROR Error gone = {0};
        if (path)
            (void)file_read(path, INTAKE_LIMIT, &saved, &gone);
        *known = ARENA_NEW(arena, Strings);
        *(Strings *)*known = line_hashes(arena, path ? buf_bytes(&saved) : part->request->input);
    }
    const Strings *hashes = *known;
    /* A module may have been cut short since it ran. */
    return hashes->items && (size_t)line <= hashes->len ? hashes->items[line - 1] : "0:1";
}

/* An input is known only by its name in the cage, which may be another file's name out here. */
static bool input_is_at_its_name(const Inputs *inputs, const char *name)
{
    AUTO_BUF Buf saved = {0};
    AUTO_ERROR Error absent = {0};
    struct stat info;
    const InputFile *file = inputs_find(inputs, name);
    return file && stat(name, &info) == 0 && S_ISREG(info.st_mode) &&
           file_read(name, file->content.size, &saved, &absent) &&
           bytes_equal(buf_bytes(&saved), file->content);
}

static json_t *result_of(Part *part, const WordedFinding *worded)
{
    Arena *arena = &part->arena;
    const Finding *finding = worded->finding;
    const char *uri = part->uri, *text = worded->why, *path = NULL;
    int line = disk_lines_at(&part->lines, finding->file ? 0 : finding->line);
    if (finding->target)
        text = arena_printf(arena, "%s Target: %s", text, finding->target);
    if (finding->file && input_is_at_its_name(&part->request->inputs, finding->file))
        path = finding->file;
    else if (finding->file && part->request->project &&
             !inputs_find(&part->request->inputs, finding->file))
        path = path_join(arena, part->request->project, finding->file);
    if (path) {
        uri = uri_of(arena, part->root, path);
        line = finding->line ? finding->line : 1;
    } else if (finding->file) {
        text =
            arena_printf(arena, "In %s: %s", worded->place ? worded->place : finding->file, text);
    }
    return mem_require(json_pack("{ss, si, ss, so, so, s{ss}, s{ss, ss, ss*}}", "ruleId",
                                 rule_get(finding->rule)->id, "ruleIndex", (int)finding->rule,
                                 "level", levels[finding->action], "message", message_of(text),
                                 "locations", locations_of(uri, line), "partialFingerprints",
                                 "primaryLocationLineHash", fingerprint_of(part, path, line),
                                 "properties", "verdict", verdict_name(part->receipt->verdict),
                                 "seenBy", worded->seen_by, "receipt", part->receipt->id));
}

json_t *sarif_part(const char *root, const CheckRequest *request, const Receipt *receipt)
{
    Part part = {.root = root, .request = request, .receipt = receipt};
    WordedFindings findings = wording_findings(&part.arena, receipt, remedy_flags);
    json_t *results = mem_require(json_array());
    if (findings.len) {
        part.uri = uri_of(&part.arena, root, request->name);
        part.lines = disk_lines_find(&part.arena, request->name, request->input, request->as_saved);
    }
    VEC_EACH (finding, &findings)
        json_array_append_new(results, result_of(&part, finding));
    json_t *notes = mem_require(json_array());
    size_t omitted = receipt->findings_omitted;
    if (omitted) {
        const char *text = arena_printf(
            &part.arena, "At least %zu more findings under the same rules are not listed.",
            omitted);
        json_array_append_new(
            notes, json_pack("{ss, so, so, s{sI}}", "level", "warning", "message", message_of(text),
                             "locations", locations_of(uri_of(&part.arena, root, request->name), 1),
                             "properties", "findingsOmitted", (json_int_t)omitted));
    }
    arena_free(&part.arena);
    return mem_require(json_pack("{so, s[], so}", "results", results, "failures", "notes", notes));
}

json_t *sarif_failed_part(const char *root, const char *name, const char *message)
{
    AUTO_ARENA Arena arena = {0};
    return mem_require(json_pack("{s[], s[], s[{ss, so, so}]}", "results", "notes", "failures",
                                 "level", "error", "message",
                                 message_of(secrets_mask_text(&arena, message)), "locations",
                                 locations_of(uri_of(&arena, root, name), 1)));
}

json_t *sarif_log(void)
{
    AUTO_ARENA Arena arena = {0};
    json_t *rules = mem_require(json_array());
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        const Rule *rule = rule_get(id);
        json_array_append_new(
            rules, mem_require(json_pack("{ss, s{ss}, s{ss}, s{ss}, s{ss}}", "id", rule->id,
                                         "shortDescription", "text", rule->message,
                                         "fullDescription", "text", rule->explanation, "help",
                                         "text", rule_alternative(&arena, rule, remedy_flags),
                                         "defaultConfiguration", "level", levels[rule->action])));
    }
    return mem_require(json_pack("{ss, ss, s[{s{s{ss, ss, so}}, s[{sb, s[]}], s[]}]}", "$schema",
                                 SCHEMA, "version", "2.1.0", "runs", "tool", "driver", "name",
                                 "CageCheck", "semanticVersion", CAGECHECK_VERSION, "rules", rules,
                                 "invocations", "executionSuccessful", true,
                                 "toolExecutionNotifications", "results"));
}

bool sarif_add(json_t *log, json_t *part)
{
    json_t *run = json_array_get(json_object_get(log, "runs"), 0);
    json_t *invocation = json_array_get(json_object_get(run, "invocations"), 0);
    json_t *said = json_object_get(invocation, "toolExecutionNotifications");
    json_t *failures = json_object_get(part, "failures");
    bool added =
        json_array_extend(json_object_get(run, "results"), json_object_get(part, "results")) == 0 &&
        json_array_extend(said, failures) == 0 &&
        json_array_extend(said, json_object_get(part, "notes")) == 0;
    if (json_array_size(failures))
        json_object_set_new(invocation, "executionSuccessful", json_false());
    json_decref(part);
    return added;
}

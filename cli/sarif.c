#include "cli/sarif.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "engine/finding/remedies.h"
#include "engine/git/git.h"
#include "engine/lang/intake/disk_lines.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"

#include <sys/stat.h>

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define PLAIN_IN_URI "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/"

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
    const char *root = git_root(arena, folder, &none);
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
    Map fingerprints;
} Part;

/* No line number goes in, so that an alert follows its code. Equal findings are counted off. */
static const char *fingerprint_of(Part *part, const char *uri, const WordedFinding *worded)
{
    Arena *arena = &part->arena;
    const Finding *finding = worded->finding;
    const char *hash = digest_sha256(
        arena, bytes_of(arena_printf(arena, "%s\n%s\n%s\n%s", uri, rule_get(finding->rule)->id,
                                     text_or_empty(worded->code), text_or_empty(finding->target))));
    void **count = map_put(arena, &part->fingerprints, bytes_of(hash));
    if (!*count)
        *count = ARENA_NEW(arena, int);
    return arena_printf(arena, "%.32s:%d", hash, ++*(int *)*count);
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
    const char *uri = part->uri, *text = worded->why;
    int line = disk_lines_at(&part->lines, finding->file ? 0 : finding->line);
    if (finding->target)
        text = arena_printf(arena, "%s Target: %s", text, finding->target);
    if (finding->file && input_is_at_its_name(&part->request->inputs, finding->file)) {
        uri = uri_of(arena, part->root, finding->file);
        line = finding->line ? finding->line : 1;
    } else if (finding->file && part->request->project &&
               !inputs_find(&part->request->inputs, finding->file)) {
        uri = uri_of(arena, part->root, path_join(arena, part->request->project, finding->file));
        line = finding->line ? finding->line : 1;
    } else if (finding->file) {
        text =
            arena_printf(arena, "In %s: %s", worded->place ? worded->place : finding->file, text);
    }
    return mem_require(json_pack("{ss, si, ss, so, so, s{ss}, s{ss, ss, ss*}}", "ruleId",
                                 rule_get(finding->rule)->id, "ruleIndex", (int)finding->rule,
                                 "level", levels[finding->action], "message", message_of(text),
                                 "locations", locations_of(uri, line), "partialFingerprints",
                                 "primaryLocationLineHash", fingerprint_of(part, uri, worded),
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

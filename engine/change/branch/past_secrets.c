#include "engine/change/branch/past_secrets.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/git/objects.h"

enum { LARGEST = 32 << 20, MOST_BYTES = 1 << 30, MOST_FOUND = 1000 };

typedef struct {
    const char *value;
    Finding finding;
} Found;

typedef struct {
    Arena *arena;
    VEC(Found) found;
    Map values;
    const char *commit; /* that brought what is being read */
} PastSearch;

/* `path` is NULL for a commit. A key counts by its first line. */
static void search_object(PastSearch *search, Bytes bytes, const char *path)
{
    AUTO_ARENA Arena scratch = {0};
    Arena *arena = search->arena;
    SecretList secrets = secrets_find_sure(&scratch, bytes);
    VEC_EACH (secret, &secrets) {
        Bytes rest = secrets_value(bytes, secret), value = {0};
        while (!value.size && line_next(&rest, &value))
            continue;
        if (secret->part == SECRET_KEY_LINE || !value.size || map_get(&search->values, value) ||
            search->found.len > MOST_FOUND)
            continue;
        value = arena_bytes(arena, value);
        map_add(arena, &search->values, value);
        Finding finding = {RULE_HARDCODED_SECRET, .line = (int)line_number_at(bytes, secret->start),
                           .target = secret->kind,
                           .file = arena_printf(arena, "commit %.8s%s%s", search->commit,
                                                path ? ": " : "", text_or_empty(path)),
                           .message = "A merge would put this credential in your history. Rewrite "
                                      "the branch without it."};
        VEC_PUSH(arena, &search->found, (Found){value.data, finding});
    }
}

/* What stands before or after the merge, or stood where the branch parted, is not history's alone.
 */
static void report(PastSearch *search, const GitCall *git, const ReviewedBranch *branch,
                   Findings *findings)
{
    AUTO_BUF Buf values = {0};
    AUTO_ERROR Error none_stands = {0};
    VEC_EACH (each, &search->found)
        line_add(&values, bytes_of(each->value));
    const char *parted =
        branch->onto ? objects_base(search->arena, git, branch->onto, branch->commit, &none_stands)
                     : NULL;
    Bytes found =
        git_call_fed(search->arena, git,
                     GIT_WORDS("grep", "-ahoF", "-f", "-", branch->before, branch->after, parted),
                     buf_bytes(&values), &none_stands);
    Strings elsewhere = text_split(search->arena, found, '\n');
    VEC_EACH (each, &search->found)
        if (!strings_contain(&elsewhere, each->value))
            findings_add(findings, each->finding);
}

bool past_secrets_judge(const Changes *changes, const ReviewedBranch *branch, Findings *findings,
                        Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_OBJECTS ObjectReader reader = {&changes->git};
    PastSearch search = {&arena, .commit = branch->commit};
    Strings lines, paths = {0};
    Map results = {0};
    VEC_EACH (change, &changes->list)
        if (change->after.place == CONTENT_IN_GIT)
            map_add(&arena, &results, bytes_of(change->after.blob));
    if (!git_call_lines(&arena, reader.git,
                        GIT_WORDS("rev-list", "--objects", "--in-commit-order", "--reverse",
                                  branch->commit, "--not", branch->onto, branch->since_commit),
                        &lines, error))
        return false;
    VEC_EACH (line, &lines) {
        char *path = (char *)*line;
        const char *id = strsep(&path, " ");
        if (!map_get(&results, bytes_of(id))) {
            VEC_PUSH(&arena, &reader.names, id);
            VEC_PUSH(&arena, &paths, path && !*path ? "a file's name" : path);
        }
    }
    size_t read = 0;
    bool is_whole = true;
    GitObject object;
    VEC_EACH (path, &paths) {
        if (read > MOST_BYTES)
            break;
        if (!objects_next(&reader, LARGEST, &object) || !object.type)
            return error_set(error, "git lacks some of its files; fetch them");
        search.commit = *path ? search.commit : object.name;
        search_object(&search, object.bytes, *path);
        read += object.bytes.size;
        is_whole &= object.size <= LARGEST;
    }
    if (search.found.len)
        report(&search, reader.git, branch, findings);
    if (!is_whole || read > MOST_BYTES || search.found.len > MOST_FOUND)
        findings_add_within(
            findings,
            (Finding){RULE_UNSCANNED,
                      .message =
                          "Its earlier commits hold more than can be searched for credentials."},
            ACTION_HOLD, ACTION_BLOCK);
    return true;
}

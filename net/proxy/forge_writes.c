#include "net/proxy/forge_writes.h"

#include "engine/base/json.h"
#include "engine/base/text.h"
#include "net/proxy/graphql.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_BODY = 1024 * 1024, LONGEST_FIELD = 64 };

#define COMMAND_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct {
    const char *name;   /* a path under the repository's, or a mutation */
    const char *fields; /* all that it may be given; a dot parts an object from its member */
    const char *head;   /* the field that must be the agent's branch, if any */
    bool review;        /* its event must be a comment */
} Write;

#define LINE_FIELDS " body commit_id path position line side start_line start_side "

static const Write posts[] = {
    {"pulls", " title body head base draft maintainer_can_modify ", "head"},
    {"issues/+([0-9])/comments", " body "},
    {"pulls/+([0-9])/comments", LINE_FIELDS "in_reply_to subject_type "},
    {"pulls/+([0-9])/comments/+([0-9])/replies", " body "},
    {"commits/+([0-9a-f])/comments", LINE_FIELDS},
    {"pulls/+([0-9])/reviews", " body event commit_id comments ", .review = true},
    {"pulls/+([0-9])/reviews/+([0-9])/events", " body event ", .review = true},
};

static const Write gitlab_posts[] = {
    {"merge_requests",
     " title description source_branch target_branch remove_source_branch squash ",
     "source_branch"},
    {"@(merge_requests|issues)/+([0-9])/notes", " body "},
    {"merge_requests/+([0-9])/discussions", " body "},
    {"merge_requests/+([0-9])/discussions/+([0-9a-f])/notes", " body "},
};

static const Write bitbucket_posts[] = {
    {"pullrequests",
     " title description source.branch.name destination.branch.name close_source_branch draft ",
     "source.branch.name"},
    {"pullrequests/+([0-9])/comments", " content.raw parent.id "},
};

static const Write mutations[] = {
    {"createPullRequest",
     " clientMutationId repositoryId title body headRefName baseRefName draft maintainerCanModify ",
     "headRefName"},
    {"addComment", " clientMutationId subjectId body "},
    {"addPullRequestReview",
     " clientMutationId pullRequestId commitOID body event comments threads ", .review = true},
    {"addPullRequestReviewThreadReply", " clientMutationId pullRequestReviewThreadId body "},
};

static const char unreadable[] =
    "The body must be one JSON object of at most 1 MB, not compressed, with no key twice.";
static const char unreadable_graphql[] =
    "This GraphQL cannot be read with certainty. Send a query and an object of variables, and "
    "write "
    "each mutation as NAME(input: ...), with every variable given and no fragment around it.";

static bool has_only(json_t *object, const char *fields)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!text_is_among(key, fields))
            return false;
    return json_is_object(object);
}

/* BRANCH, or OWNER:BRANCH. */
static bool is_own_branch(const ForgeScope *scope, const char *head)
{
    size_t owner = scope->repo ? strcspn(scope->repo, "/") : 0;
    if (head && owner && strncasecmp(head, scope->repo, owner) == 0 && head[owner] == ':')
        head += owner + 1;
    return head && text_equal(head, scope->branch);
}

static const char *write_refusal(const ForgeScope *scope, const Write *write, json_t *input)
{
    if (!has_only(input, write->fields))
        return "The request has a field that a plain pull request or comment does not need.";
    if (write->head && !is_own_branch(scope, json_text_at(input, write->head)))
        return "An agent may open a pull request only from its own branch.";
    if (write->review && !text_equal(json_text_at(input, "event"), "COMMENT"))
        return "An agent's review must have the event COMMENT. Approving is for a person.";
    return NULL;
}

/* jansson also refuses a NUL, and text that is not UTF-8. */
static json_t *read_body(Bytes body)
{
    bool fits = body.size && body.size <= LARGEST_BODY;
    return fits ? json_loadb(body.data, body.size, JSON_REJECT_DUPLICATES, NULL) : NULL;
}

/* `rest` follows the repository in the path. */
static const Write *find_write(const Write *writes, size_t count, const char *rest)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(writes[i].name, rest, FNM_PATHNAME | FNM_EXTMATCH) == 0)
            return &writes[i];
    return NULL;
}

/* Takes the first `count` parts off the path. What is left is "" if it has no more. */
static const char *take_parts(Arena *arena, const char **path, int count)
{
    const char *start = *path, *end = start;
    for (; count; count--) {
        end = strchrnul(*path, '/');
        *path = end + (*end == '/');
    }
    return arena_copy(arena, start, (size_t)(end - start));
}

static const char *post_refusal(const ForgeScope *scope, const Write *write, bool is_own,
                                json_t *input)
{
    if (!write)
        return FORGE_ONLY;
    if (!is_own)
        return "An agent may open a pull request or comment only in its own repository.";
    return json_is_object(input) ? write_refusal(scope, write, input) : unreadable;
}

static bool is_own_repo(const ForgeScope *scope, const char *repo)
{
    return !scope->repo || strcasecmp(repo, scope->repo) == 0;
}

const char *forge_writes_github(const ForgeScope *scope, const char *path, Bytes body)
{
    AUTO_ARENA Arena arena = {0};
    if (!text_equal(take_parts(&arena, &path, 2), "/repos"))
        return FORGE_ONLY;
    bool is_own = is_own_repo(scope, take_parts(&arena, &path, 2));
    AUTO_JSON json_t *input = read_body(body);
    return post_refusal(scope, find_write(posts, ARRAY_LEN(posts), path), is_own, input);
}

/* GitLab obeys a line such as /merge in a comment or a description, and drops each CR first. */
static bool has_quick_action(Arena *arena, const char *text)
{
    Strings lines =
        text_split(arena, text_replace(arena, bytes_of(text), bytes_of("\r"), ""), '\n');
    VEC_EACH (line, &lines) {
        const char *start = *line + strspn(*line, " \t");
        size_t size = *start == '/' ? strspn(start + 1, COMMAND_LETTERS) : 0;
        if (size && start[1 + size] != '/')
            return true;
    }
    return false;
}

/* False for a list, or a name with a dot of its own. jansson has bounded the depth. */
static bool flatten(Arena *arena, const char *prefix, json_t *object, json_t *flat)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const char *name = arena_printf(arena, "%s%s", prefix, key);
        if (strchr(key, '.') || json_is_array(value) || strlen(name) > LONGEST_FIELD ||
            (json_object_size(value)
                 ? !flatten(arena, arena_printf(arena, "%s.", name), value, flat)
                 : json_object_set(flat, name, value) != 0))
            return false;
    }
    return json_is_object(object);
}

/* GitLab also names a project by a number, which could be any. */
const char *forge_writes_other(const ForgeScope *scope, const char *path, Bytes body)
{
    AUTO_ARENA Arena arena = {0};
    bool gitlab = text_starts(path, "/api/v4/projects/");
    if (!gitlab && !text_starts(path, "/2.0/repositories/"))
        return FORGE_ONLY;
    take_parts(&arena, &path, gitlab ? 4 : 3);
    const char *repo = take_parts(&arena, &path, gitlab ? 1 : 2);
    repo = text_replace(&arena, bytes_of(repo), bytes_of("%2f"), "/").data;
    const Write *write = gitlab ? find_write(gitlab_posts, ARRAY_LEN(gitlab_posts), path)
                                : find_write(bitbucket_posts, ARRAY_LEN(bitbucket_posts), path);
    AUTO_JSON json_t *input = read_body(body);
    AUTO_JSON json_t *flat = mem_require(json_object());
    const char *refusal =
        post_refusal(scope, write, is_own_repo(scope, repo) || text_is_made_of(repo, "0123456789"),
                     flatten(&arena, "", input, flat) ? flat : NULL);
    const char *key;
    json_t *value;
    json_object_foreach (flat, key, value)
        if (!refusal && gitlab && has_quick_action(&arena, text_or_empty(json_string_value(value))))
            return "No line may begin with a slash and a word, which GitLab would obey as a "
                   "command.";
    return refusal;
}

static const char *mutation_refusal(const ForgeScope *scope, json_t *mutation)
{
    const char *name = json_text_at(mutation, "name");
    for (size_t i = 0; i < ARRAY_LEN(mutations); i++)
        if (text_equal(name, mutations[i].name))
            return write_refusal(scope, &mutations[i], json_object_get(mutation, "input"));
    return FORGE_ONLY;
}

/* Every operation in the document is judged, whichever is named to run. */
static const char *operation_refusal(const ForgeScope *scope, json_t *operation)
{
    AUTO_ARENA Arena arena = {0};
    const char *document = json_text_at(operation, "query");
    json_t *variables = json_object_get(operation, "variables"), *mutation;
    Graphql read;
    if (!document || !has_only(operation, " query variables operationName ") ||
        !graphql_read(&arena, document, variables, &read))
        return unreadable_graphql;
    const char *refusal = NULL;
    VEC_EACH (name, &read.names)
        if (text_is_among(*name, " gist gists gistComments Gist GistComment deployKeys "))
            refusal = FORGE_SECRETS;
    size_t index;
    json_array_foreach (read.mutations, index, mutation)
        refusal = refusal ? refusal : mutation_refusal(scope, mutation);
    json_decref(read.mutations);
    return refusal;
}

const char *forge_writes_graphql(const ForgeScope *scope, Bytes body)
{
    AUTO_JSON json_t *json = read_body(body);
    if (!json_is_array(json))
        return json ? operation_refusal(scope, json) : unreadable;
    const char *refusal = NULL;
    for (size_t i = 0; !refusal && i < json_array_size(json); i++)
        refusal = operation_refusal(scope, json_array_get(json, i));
    return refusal;
}

#include "net/proxy/forge_writes.h"

#include "engine/base/json.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "net/proxy/graphql.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_BODY = 1024 * 1024, LONGEST_FIELD = 64 };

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
    {"updatePullRequest", " clientMutationId pullRequestId labelIds "},
    {"addComment", " clientMutationId subjectId body "},
    {"addPullRequestReview",
     " clientMutationId pullRequestId commitOID body event comments threads ", .review = true},
    {"addPullRequestReviewThreadReply", " clientMutationId pullRequestReviewThreadId body "},
};

static const char unreadable[] =
    "The body must be one JSON object of at most 1 MB, not compressed, with no key twice.";
static const char unreadable_graphql[] =
    "This GraphQL cannot be read with certainty. Send a query and an object of variables, and "
    "write each mutation as NAME(input: ...), with every variable given and no fragment around it.";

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

static const Write *find_write(const Write *writes, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(writes[i].name, name, FNM_PATHNAME | FNM_EXTMATCH) == 0)
            return &writes[i];
    return NULL;
}

/* Takes the path's start off, if that is as the pattern has it, and gives the repository in it. */
static const char *take_repo(Arena *arena, Pattern *start, const char **path)
{
    Bytes rest = bytes_of(*path);
    PatternMatch match;
    if (!pattern_take(start, &rest, &match))
        return NULL;
    *path = rest.data;
    return text_replace(arena, arena_bytes(arena, match.group[1]), bytes_of("%2f"), "/").data;
}

static const char *post_refusal(const ForgeScope *scope, const Write *write, const char *repo,
                                json_t *input)
{
    if (!repo || !write)
        return FORGE_ONLY;
    /* GitLab also names a project by a number, which could be any. */
    if (scope->repo && strcasecmp(repo, scope->repo) != 0 && !text_is_made_of(repo, "0123456789"))
        return "An agent may open a pull request or comment only in its own repository.";
    return json_is_object(input) ? write_refusal(scope, write, input) : unreadable;
}

const char *forge_writes_github(const ForgeScope *scope, const char *path, Bytes body)
{
    static Pattern start = {"^/repos/([^/]*/[^/]*)/"};
    AUTO_ARENA Arena arena = {0};
    AUTO_JSON json_t *input = read_body(body);
    const char *repo = take_repo(&arena, &start, &path);
    return post_refusal(scope, find_write(posts, ARRAY_LEN(posts), path), repo, input);
}

/* GitLab obeys a line such as /merge in a comment or a description, and drops each CR first. */
static bool has_quick_action(Arena *arena, const char *text)
{
    static Pattern action = {"(^|\n)[ \t]*+/[A-Za-z_]++(?!/)"};
    return pattern_may_find(&action, text_replace(arena, bytes_of(text), bytes_of("\r"), ""));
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

const char *forge_writes_other(const ForgeScope *scope, const char *path, Bytes body)
{
    static Pattern start = {"^(?|/api/v4/projects/([^/]*)|/2\\.0/repositories/([^/]*/[^/]*))/"};
    AUTO_ARENA Arena arena = {0};
    bool gitlab = text_starts(path, "/api/");
    const char *repo = take_repo(&arena, &start, &path);
    const Write *write = gitlab ? find_write(gitlab_posts, ARRAY_LEN(gitlab_posts), path)
                                : find_write(bitbucket_posts, ARRAY_LEN(bitbucket_posts), path);
    AUTO_JSON json_t *input = read_body(body);
    AUTO_JSON json_t *flat = mem_require(json_object());
    const char *refusal =
        post_refusal(scope, write, repo, flatten(&arena, "", input, flat) ? flat : NULL);
    const char *key;
    json_t *value;
    json_object_foreach (flat, key, value)
        if (!refusal && gitlab && has_quick_action(&arena, text_or_empty(json_string_value(value))))
            return "No line may begin with a slash and a word, which GitLab would obey as a "
                   "command.";
    return refusal;
}

bool forge_writes_is_download(const char *path, Bytes body)
{
    AUTO_JSON json_t *input = text_ends(path, "/info/lfs/objects/batch") ? read_body(body) : NULL;
    return has_only(input, " operation transfers ref objects hash_algo ") &&
           text_equal(json_text_at(input, "operation"), "download");
}

/* Every operation in the document is judged, whichever is named to run. */
static const char *operation_refusal(const ForgeScope *scope, json_t *operation)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_JSON json_t *fields = mem_require(json_array());
    const char *document = json_text_at(operation, "query"), *refusal = NULL;
    Graphql read = {json_object_get(operation, "variables"), fields};
    if (!document || !has_only(operation, " query variables operationName ") ||
        !graphql_read(&arena, document, &read))
        return unreadable_graphql;
    VEC_EACH (token, &read.tokens)
        if (text_is_among(*token, " gist gists gistComments Gist GistComment deployKeys "))
            return FORGE_SECRETS;
    for (size_t i = 0; !refusal && i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i);
        const Write *write =
            find_write(mutations, ARRAY_LEN(mutations), json_text_at(field, "name"));
        refusal = write ? write_refusal(scope, write, json_object_get(field, "input")) : FORGE_ONLY;
    }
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

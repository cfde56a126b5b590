#include "net/proxy/github_writes.h"

#include "engine/base/json.h"
#include "engine/base/text.h"
#include "net/proxy/graphql.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_BODY = 1024 * 1024 };

typedef struct {
    const char *name;   /* a path under /repos/OWNER/NAME/, or a mutation */
    const char *fields; /* all that it may be given */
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
static bool is_own_branch(const GithubScope *scope, const char *head)
{
    size_t owner = scope->repo ? strcspn(scope->repo, "/") : 0;
    if (head && owner && strncasecmp(head, scope->repo, owner) == 0 && head[owner] == ':')
        head += owner + 1;
    return head && text_equal(head, scope->branch);
}

static const char *write_refusal(const GithubScope *scope, const Write *write, json_t *input)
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

const char *github_post_refusal(const GithubScope *scope, const char *path, Bytes body)
{
    if (fnmatch("/repos/*/*/*", path, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
        return GITHUB_ONLY;
    const char *repo = path + strlen("/repos/"), *rest = strchr(strchr(repo, '/') + 1, '/') + 1;
    const Write *write = posts;
    while (fnmatch(write->name, rest, FNM_PATHNAME | FNM_EXTMATCH) != 0)
        if (++write == posts + ARRAY_LEN(posts))
            return GITHUB_ONLY;
    size_t size = (size_t)(rest - 1 - repo);
    if (scope->repo && (strlen(scope->repo) != size || strncasecmp(repo, scope->repo, size) != 0))
        return "An agent may open a pull request or comment only in its own repository.";
    AUTO_JSON json_t *input = read_body(body);
    return json_is_object(input) ? write_refusal(scope, write, input) : unreadable;
}

static const char *mutation_refusal(const GithubScope *scope, json_t *mutation)
{
    const char *name = json_text_at(mutation, "name");
    for (size_t i = 0; i < ARRAY_LEN(mutations); i++)
        if (text_equal(name, mutations[i].name))
            return write_refusal(scope, &mutations[i], json_object_get(mutation, "input"));
    return GITHUB_ONLY;
}

/* Every operation in the document is judged, whichever is named to run. */
static const char *operation_refusal(const GithubScope *scope, json_t *operation)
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
            refusal = GITHUB_SECRETS;
    size_t index;
    json_array_foreach (read.mutations, index, mutation)
        refusal = refusal ? refusal : mutation_refusal(scope, mutation);
    json_decref(read.mutations);
    return refusal;
}

const char *github_graphql_refusal(const GithubScope *scope, Bytes body)
{
    AUTO_JSON json_t *json = read_body(body);
    if (!json_is_array(json))
        return json ? operation_refusal(scope, json) : unreadable;
    const char *refusal = NULL;
    for (size_t i = 0; !refusal && i < json_array_size(json); i++)
        refusal = operation_refusal(scope, json_array_get(json, i));
    return refusal;
}

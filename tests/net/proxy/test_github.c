#include "engine/base/text.h"
#include "net/proxy/github.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <ctype.h>
#include <jansson.h>

#define REPO "/repos/acme/shop"
#define PULL "{\"title\":\"T\",\"base\":\"main\",\"head\":\"agent/x\"}"
#define COMMENT "addComment(input: {subjectId: \"I\", body: \"hi\"}) { clientMutationId }"
#define MERGE "mergePullRequest(input: {pullRequestId: \"P\"}) { clientMutationId }"

static const ForgeScope api = {"", "Acme/shop", "agent/x"}, site = {NULL, "Acme/shop", "agent/x"},
                        enterprise = {"/api/v3", "Acme/shop", "agent/x"},
                        unknown = {"", NULL, "agent/x"};

typedef struct {
    const char *refusal; /* a part of it; NULL for a request that may go */
    const char *method, *target, *body;
    const ForgeScope *scope;
    const char *header, *type;
} Case;

static void expect(Case row)
{
    AUTO_BUF Buf body = {0};
    buf_add_text(&body, text_or_empty(row.body));
    Header headers[] = {{"Content-Type", row.type ? row.type : "application/json"},
                        {row.header ? row.header : "X-GitHub-Api-Version", "1"}};
    Request request = {
        .method = row.method, row.target, {headers, ARRAY_LEN(headers)}, .body = body};
    const char *refusal = github_refusal(row.scope ? row.scope : &api, &request);
    if (row.refusal ? !refusal || !strstr(refusal, row.refusal) : refusal != NULL)
        fail_msg("%s %s %s: %s", row.method, row.target, request.body.data,
                 refusal ? refusal : "allowed");
}

#define EXPECT_ALL(...)                                                                            \
    const Case rows[] = {__VA_ARGS__};                                                             \
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)                                                   \
    expect(rows[i])

TEST(reading_a_pull_request_and_comments_pass)
{
    EXPECT_ALL({NULL, "GET", "/"}, {NULL, "HEAD", REPO "/pulls/1/merge"},
               {NULL, "GET", REPO "/contents/k8s/secrets/a%20b.yml?ref=agent%2Fx"},
               {NULL, "GET", REPO "/compare/main...agent/x"},
               {NULL, "GET", "/repos/secrets/hooks/issues/"},
               {NULL, "GET", "/repos/acme/.github/actions/runs"},
               {NULL, "GET", "/search/code?q=payment_method+100%"},
               {NULL, "POST", REPO "/pulls", PULL},
               {NULL, "POST", REPO "/pulls", "{\"head\":\"acme:agent/x\",\"draft\":true}"},
               {NULL, "POST", REPO "/pulls", PULL, .type = "application/x-www-form-urlencoded"},
               {NULL, "POST", "/repos/any/where/pulls", PULL, &unknown},
               {NULL, "POST", "/api/v3" REPO "/pulls", PULL, &enterprise},
               {NULL, "POST", "/api/graphql", "{\"query\":\"{viewer{login}}\"}", &enterprise},
               {NULL, "POST", REPO "/issues/12/comments", "{\"body\":\"?a=1&b=2\"}"},
               {NULL, "POST", REPO "/pulls/1/comments/2/replies", "{\"body\":\"b\"}"},
               {NULL, "POST", REPO "/pulls/1/reviews", "{\"event\":\"COMMENT\",\"body\":\"b\"}"});
}

TEST(every_other_change_is_refused)
{
    static const char *const paths[] = {REPO "/pulls/1/merge",
                                        REPO "/merges",
                                        REPO "/git/refs",
                                        REPO "/git/refs/heads/main",
                                        REPO "/contents/a.py",
                                        REPO,
                                        REPO "/collaborators/x",
                                        REPO "/branches/main/protection",
                                        REPO "/hooks",
                                        REPO "/actions/secrets/A",
                                        REPO "/pulls/1",
                                        REPO "/pulls/1/update-branch",
                                        REPO "/statuses/abc",
                                        REPO "/dispatches",
                                        REPO "/issues/comments/1",
                                        "/gists",
                                        "/user/keys",
                                        "/repositories/7/pulls/1/merge",
                                        "/repositories/7/pulls",
                                        "/acme/shop/git-upload-pack"};
    static const char *const methods[] = {"POST", "PUT", "PATCH", "DELETE", "put", "get"};
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        for (size_t m = 0; m < ARRAY_LEN(methods); m++)
            expect((Case){"may only", methods[m], paths[i], "{\"body\":\"b\"}"});
}

TEST(a_pull_request_is_from_the_agents_branch_in_its_repository)
{
    EXPECT_ALL({"own branch", "POST", REPO "/pulls", "{\"head\":\"main\"}"},
               {"own branch", "POST", REPO "/pulls", "{\"head\":\"other:agent/x\"}"},
               {"own branch", "POST", REPO "/pulls", "{\"head\":[\"agent/x\"]}"},
               {"own branch", "POST", REPO "/pulls", "{}"},
               {"field", "POST", REPO "/pulls", "{\"head\":\"agent/x\",\"head_repo\":\"o/r\"}"},
               {"own repository", "POST", REPO "2/pulls", PULL},
               {"own repository", "POST", "/repos/acme/sho/issues/1/comments", "{}"},
               {"may only", "POST", REPO "/pulls?head=main", PULL});
}

TEST(a_review_is_only_ever_a_comment)
{
    const char *path = REPO "/pulls/1/reviews";
    EXPECT_ALL({"COMMENT", "POST", path, "{\"event\":\"APPROVE\"}"},
               {"COMMENT", "POST", path, "{\"\\u0065vent\":\"\\u0041PPROVE\"}"},
               {"COMMENT", "POST", path, "{}"},
               {"COMMENT", "POST", REPO "/pulls/1/reviews/2/events", "{\"event\":\"APPROVE\"}"},
               {"twice", "POST", path, "{\"event\":\"APPROVE\",\"event\":\"COMMENT\"}"},
               {"twice", "POST", path, "{\"event\":\"COMMENT\"}{\"event\":\"APPROVE\"}"},
               {"twice", "POST", path, "event=APPROVE"},
               {"field", "POST", path, "{\"event\":\"COMMENT\",\"Event\":\"APPROVE\"}"},
               {"Content-Type", "POST", path,
                "{\"event\":\"COMMENT\",\"body\":\"&event=APPROVE&\"}",
                .type = "application/x-www-form-urlencoded"});
}

TEST(a_method_or_path_cannot_be_overridden)
{
    const char *merge = REPO "/pulls/1/merge";
    EXPECT_ALL({"override", "GET", merge, .header = "X-HTTP-Method-Override"},
               {"override", "GET", merge, .header = "x_http_method"},
               {"override", "GET", "/", .header = "X-Original-URL"},
               {"override", "POST", REPO "/pulls", PULL, .header = "content-type"},
               {"override", "GET", REPO "/pulls/1/merge?a=1&%5FMethod=PUT"},
               {"body", "GET", merge, "_method=PUT"},
               {"field", "POST", REPO "/issues/1/comments", "{\"_method\":\"DELETE\"}"},
               {"spelled", "POST", "/repos/../../pulls", PULL, &unknown},
               {"spelled", "GET", REPO "/contents/%2e%2E/actions/secrets"},
               {"spelled", "GET", REPO "/contents/..;/actions/secrets"},
               {"spelled", "GET", REPO "/actions/secrets%00"});
}

TEST(secrets_cannot_be_read_in_any_spelling)
{
    static const char *const paths[] = {REPO "/actions/secrets",
                                        REPO "/environments/live/secrets/A",
                                        REPO "/secret-scanning/alerts",
                                        "/repositories/7/dependabot/secrets",
                                        "/orgs/acme/actions/variables",
                                        REPO "/hooks",
                                        "/user/codespaces/secrets",
                                        "/gists",
                                        "/users/me/gists"};
    static const char *const endings[] = {"", "/", ".json", ";a", "?page=2"};
    for (size_t round = 0; round < 2000; round++) {
        AUTO_BUF Buf target = {0};
        bool prefixed = seeded_below(2);
        AUTO_FREE char *path =
            mem_printf("%s%s", prefixed ? "/api/v3" : "", paths[seeded_below(ARRAY_LEN(paths))]);
        for (const char *letter = path; *letter; letter++) {
            size_t choice = letter == path ? 9 : seeded_below(10);
            if (choice < 2)
                buf_printf(&target, choice ? "%%%02x" : "%%25%02X", *letter);
            else if (choice == 2)
                buf_printf(&target, *letter == '/' ? "/%c" : "%c", toupper(*letter));
            else
                buf_add_char(&target, *letter);
        }
        buf_add_text(&target, endings[seeded_below(ARRAY_LEN(endings))]);
        expect((Case){"secrets", "GET", target.data, .scope = prefixed ? &enterprise : &api});
    }
}

TEST(other_hosts_are_for_reading_and_fetching)
{
    EXPECT_ALL({NULL, "GET", "/acme/shop/raw/main/secrets.py", .scope = &site},
               {NULL, "GET", "/a/b.git/info/refs?service=git-upload-pack", .scope = &site},
               {NULL, "POST", "/a/b.git/git-upload-pack", "0000", &site},
               {NULL, "POST", "/a/b.git/git-upload-pack", "0000", &enterprise},
               {"Push with", "GET", "/a/b/info/refs?service=git%2Dreceive-pack", .scope = &site},
               {"Push with", "POST", "/a/b.git/git-receive-pack", "0000", &site},
               {"Push with", "POST", "/a/b/git-receive-pack?/git-upload-pack", "0000", &site},
               {"Push with", "POST", "/acme/shop/pull/1/merge", "", &enterprise},
               {"Push with", "POST", REPO "/pulls", PULL, &site},
               {"Push with", "PUT", "/a", "", &site});
}

static void expect_graphql(const char *refusal, const char *document, const char *variables)
{
    json_auto_t *operation =
        json_pack("{ss so*}", "query", document, "variables",
                  variables ? json_loads(variables, JSON_DECODE_ANY, NULL) : NULL);
    AUTO_FREE char *body = json_dumps(operation, 0);
    AUTO_FREE char *batch = mem_printf("[{\"query\":\"{a}\"},%s]", body);
    expect((Case){refusal, "POST", "/graphql", body});
    expect((Case){refusal, "POST", "/graphql", batch});
}

TEST(graphql_may_query_open_a_pull_request_and_comment)
{
    static const char create[] = "mutation Create($input: CreatePullRequestInput!) {"
                                 "createPullRequest(input: $input) { pullRequest { id url } } }";
    expect_graphql(NULL, "fragment f on Repository {id} query Q($n: [Int!] = [1]) {r{...f}}", NULL);
    expect_graphql(NULL, "{ search(query: \"mutation \\\" {\") { n } } # mutation { " MERGE,
                   "null");
    expect_graphql(NULL, create, "{\"input\":{\"headRefName\":\"agent/x\",\"title\":\"T\"}}");
    expect_graphql("own branch", create, "{\"input\":{\"headRefName\":\"main\"}}");
    expect_graphql(NULL, "mutation { a: " COMMENT " b: " COMMENT " }", NULL);
    expect_graphql(NULL, "mutation{addComment(input:{body:\"\"\"a\n\"b\" }\"\"\"}){a}}", NULL);
    expect_graphql(NULL, "mutation{addPullRequestReview(input:{event:COMMENT}){a}}", NULL);
    expect_graphql("gists", "{viewer{gists(privacy: SECRET){nodes{name}}}}", NULL);
}

TEST(graphql_cannot_hide_another_mutation)
{
    static const char review[] =
        "mutation($e: E = APPROVE){addPullRequestReview(input:{event:$e}){a}}";
    expect_graphql("may only", "mutation{" MERGE "}", NULL);
    expect_graphql("may only", "mutation{enablePullRequestAutoMerge(input:{}){a}}", NULL);
    expect_graphql("may only", "mutation{addComment: " MERGE "}", NULL);
    expect_graphql("may only", "mutation{" COMMENT "," MERGE "}", NULL);
    expect_graphql("may only", "query A {a} # \"\n,mutation B {" MERGE "}", NULL);
    expect_graphql("may only", "{a(b:\"\\\\\")} mutation {" MERGE "}", NULL);
    expect_graphql("certainty", "mutation{...m} fragment m on Mutation{" MERGE "}", NULL);
    expect_graphql("certainty", "mutation{... on Mutation{" MERGE "}}", NULL);
    expect_graphql("certainty", "{a} #\rmutation{" MERGE "}", NULL);
    expect_graphql("certainty", "{a(b:\"\"\"\\\"\"\")} mutation{" MERGE "} #\"\"\")}", NULL);
    expect_graphql("certainty", "{a(} mutation{" MERGE "})}", NULL);
    expect_graphql("certainty", "subscription{a}", NULL);
    expect_graphql("certainty",
                   "mutation{addPullRequestReview(input:{event:APPROVE event:COMMENT})}", NULL);
    expect_graphql("certainty", review, "{}");
    expect_graphql("certainty", review, "\"{\\\"e\\\":\\\"APPROVE\\\"}\"");
    expect_graphql("COMMENT", review, "{\"e\":\"APPROVE\"}");
    EXPECT_ALL({"certainty", "POST", "/graphql", "{\"query\":\"{a}\",\"extensions\":{}}"},
               {"twice", "POST", "/graphql", "{\"query\":\"mutation{a}\",\"query\":\"{a}\"}"},
               {"may only", "POST", "/graphql?query=mutation", "{\"query\":\"{a}\"}"},
               {"POST", "GET", "/graphql?query=mutation"});
}

TEST(no_document_that_ends_in_a_merge_passes)
{
    static const char *const pieces[] = {"{",  "}",   "(", ")", "\"",    "\"\"\"",   "#",
                                         "\\", "\n",  "a", ":", "query", "mutation", "{a}",
                                         "$",  "...", " ", "1", COMMENT};
    for (size_t round = 0; round < 3000; round++) {
        AUTO_ARENA Arena arena = {0};
        const char *start = seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 8);
        expect_graphql("", arena_printf(&arena, "%s\nmutation{" MERGE "}", start), NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_a_pull_request_and_comments_pass),
        cmocka_unit_test(every_other_change_is_refused),
        cmocka_unit_test(a_pull_request_is_from_the_agents_branch_in_its_repository),
        cmocka_unit_test(a_review_is_only_ever_a_comment),
        cmocka_unit_test(a_method_or_path_cannot_be_overridden),
        cmocka_unit_test(secrets_cannot_be_read_in_any_spelling),
        cmocka_unit_test(other_hosts_are_for_reading_and_fetching),
        cmocka_unit_test(graphql_may_query_open_a_pull_request_and_comment),
        cmocka_unit_test(graphql_cannot_hide_another_mutation),
        cmocka_unit_test(no_document_that_ends_in_a_merge_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

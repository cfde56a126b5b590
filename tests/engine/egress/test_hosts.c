#include "engine/base/text.h"
#include "engine/egress/hosts.h"
#include "engine/workspace/forge.h"
#include "tests/engine/temporary_home.h"

#include <string.h>
#include <sys/stat.h>

static Arena arena;
static Policy policy;
static Hosts hosts;

/* The error's message, or "". */
static const char *try_open(const char *lines)
{
    AUTO_ERROR Error error = {0};
    policy_free(&policy);
    bool good = policy_parse(arena_printf(&arena, "[egress]\n%s", lines), NULL, &policy, &error) &&
                hosts_open(&arena, &policy, &hosts, &error);
    return good ? "" : arena_strdup(&arena, error.message);
}

static void open_hosts(const char *lines)
{
    assert_string_equal(try_open(lines), "");
}

static Host host_of(const char *text)
{
    Host host = {0};
    assert_true(host_read(&arena, text, &host));
    host.port = host.port ? host.port : 443;
    return host;
}

/* The verdict as letters: Allowed, Denied or Unlisted, then exact, registry and github. */
static void expect(const char *host, const char *letters)
{
    HostVerdict verdict = hosts_judge(&hosts, host_of(host));
    const char *got =
        arena_printf(&arena, "%s %c%s%s%s", host, "UDA"[verdict.access], verdict.exact ? "e" : "",
                     verdict.registry ? "r" : "", verdict.github ? "g" : "");
    assert_string_equal(got, arena_printf(&arena, "%s %s", host, letters));
}

static void expect_error(const char *lines, const char *part)
{
    const char *message = try_open(lines);
    if (!strstr(message, part))
        fail_msg("%s: %s", lines, message);
}

TEST(a_host_has_one_spelling)
{
    static const char *const same[][2] = {{"API.Example.COM.:0443", "api.example.com:443"},
                                          {"0x7f.1", "127.0.0.1"},
                                          {"2130706433:80", "127.0.0.1:80"},
                                          {"0177.0.0.01.", "127.0.0.1"},
                                          {"[::FFFF:7f00:1]", "127.0.0.1"},
                                          {"[0:0::1]:8", "[::1]:8"},
                                          {"::1", "[::1]"},
                                          {"0xample.1a", "0xample.1a"}};
    static const char *const unreadable[] = {"",
                                             ".",
                                             "a..b",
                                             "a.com..",
                                             ".a",
                                             "a b",
                                             "u@a.com",
                                             "a/b",
                                             "a%2eb",
                                             "p\xc3\xa4ste.ee",
                                             "1.2.3.256",
                                             "a.1",
                                             "a:",
                                             "a:0",
                                             "a:65536",
                                             "a:4294967376",
                                             "a:+80",
                                             "[::1",
                                             "[::1]x",
                                             "[a.com]",
                                             "[fe80::1%eth0]",
                                             "*"};
    Host host;
    for (size_t i = 0; i < ARRAY_LEN(same); i++) {
        assert_true(host_read(&arena, same[i][0], &host));
        assert_string_equal(host_spell(&arena, host), same[i][1]);
    }
    for (size_t i = 0; i < ARRAY_LEN(unreadable); i++)
        if (host_read(&arena, unreadable[i], &host))
            fail_msg("read %s", unreadable[i]);
}

TEST(only_what_is_listed_is_allowed)
{
    open_hosts("");
    expect("example.com", "U");
    open_hosts("allow = Example.com\nallow = *.example.org\nallow = 127.1:8080\n");
    expect("example.com.", "Ae");
    expect("example.com:80", "Ae");
    expect("example.com:22", "U");
    expect("www.example.com", "U");
    expect("a.b.example.org", "A");
    expect("example.org", "U");
    expect("badexample.org", "U");
    expect("127.0.0.1:8080", "Ae");
    expect("127.0.0.1", "U");
}

TEST(a_denial_beats_any_allowance)
{
    open_hosts("allow = *\nallow = pastebin.com\nallow = a.example.net\ndeny = example.net\n"
               "deny = 192.0.2.1\n");
    expect("PasteBin.com.", "D");
    expect("x.0x0.st:80", "D");
    expect("gist.github.com", "D");
    expect("a.example.net", "D");
    expect("[::ffff:192.0.2.1]", "D");
    expect("profile.io", "A");
    expect("example.com:22", "U");
}

static bool token_goes(const char *variable, const char *host)
{
    VEC_EACH (token, &hosts.tokens)
        if (text_equal(token->variable, variable))
            return hosts_token_goes(token, host_of(host));
    return false;
}

TEST(a_token_goes_only_to_its_own_hosts)
{
    open_hosts(
        "allow = @Models\nallow = @github\ntoken = GH_TOKEN git.example.com:8443 b.example\n");
    expect("api.anthropic.com", "A");
    expect("api.anthropic.com:80", "U");
    expect("b.example", "U");
    assert_true(token_goes("ANTHROPIC_API_KEY", "api.anthropic.com"));
    assert_false(token_goes("ANTHROPIC_API_KEY", "api.openai.com"));
    assert_true(token_goes("GH_TOKEN", "api.github.com"));
    assert_true(token_goes("GH_TOKEN", "git.example.com:8443"));
    assert_false(token_goes("GH_TOKEN", "git.example.com"));
    assert_false(token_goes("GH_TOKEN", "b.example:80"));
    assert_false(token_goes("GH_TOKEN", "raw.githubusercontent.com"));
}

TEST(github_is_judged_however_it_came_to_be_allowed)
{
    open_hosts("allow = *\nallow = api.github.com:8\ngithub_api = git.example.com/api/v3/\n");
    expect("API.github.com.:8", "Aeg");
    expect("uploads.github.com", "Ag");
    expect("notgithub.com", "A");
    assert_string_equal(hosts_judge(&hosts, host_of("api.github.com")).api_prefix, "");
    assert_string_equal(hosts_judge(&hosts, host_of("git.example.com:80")).api_prefix, "/api/v3");
    assert_null(hosts_judge(&hosts, host_of("github.com")).api_prefix);
}

TEST(a_bad_line_is_named_with_the_way_out)
{
    expect_error("\nallow = https://example.com", "line 3: allow cannot be");
    expect_error("allow = a*.example.com", "*.DOMAIN");
    expect_error("allow = b\xc3\xbc.example", "xn--");
    expect_error("allow = @nothing", "@anthropic");
    expect_error("deny = example.com:80", "no port");
    expect_error("token = ACME_TOKEN", "the hosts that get");
    expect_error("token = ACME_TOKEN *.example.com", "no wildcard");
    expect_error("github_api = example.com/a/../b", "/PREFIX");
    expect_error("trust = ca.pem", "begins with /");
    expect_error("[agent]\nenv = NPM_TOKEN", "token = NPM_TOKEN HOST");
    expect_error("[agent]\nrewrite = yes", "never or allow");
}

TEST(the_policy_as_shown_means_the_same)
{
    AUTO_BUF Buf first = {0}, second = {0};
    AUTO_ERROR Error error = {0};
    open_hosts("allow = [::1]:80\nallow = *:8\ntoken = T  A.example b.example:1\n[agent]\nrewrite "
               "= allow");
    policy_write(&policy, &first);
    assert_non_null(strstr(first.data, "\ntoken = T a.example b.example:1\n"));
    policy_free(&policy);
    assert_true(policy_parse(first.data, NULL, &policy, &error));
    assert_true(policy.agent_rewrite);
    policy_write(&policy, &second);
    assert_string_equal(first.data, second.data);
}

TEST(a_registry_takes_nothing_that_publishes)
{
    assert_true(hosts_registry_takes("GET", "/left-pad"));
    assert_true(hosts_registry_takes("POST", "/mirror/-/npm/v1/security/advisories/bulk"));
    assert_false(hosts_registry_takes("PUT", "/left-pad"));
    assert_false(hosts_registry_takes("POST", "/legacy/"));
    assert_false(hosts_registry_takes("POST", "/legacy/?/-/npm/v1/security/advisories/bulk"));
}

/* Go is too large to install for this, and `go env` prints one value a line. */
TEST(go_is_asked_from_the_root_folder)
{
    const char *path = arena_strdup(&arena, getenv("PATH"));
    home_write("bin/go", bytes_of("#!/bin/sh\n[ \"$(pwd)\" = / ] || exit 1\n"
                                  "echo 'https://me:pw@go.example/x|b.example,direct'\n"
                                  "echo sums.example+abc\n"));
    assert_int_equal(chmod("bin/go", 0700), 0);
    setenv("PATH", arena_printf(&arena, "%s/bin:%s", getenv("HOME"), path), 1);
    open_hosts("allow = @go\nallow = *\n");
    expect("go.example", "Aer");
    expect("sums.example", "Aer");
    assert_true(strings_contain(&hosts.registries.environment,
                                "GOPROXY=https://go.example/x,https://b.example,direct"));
    home_write("bin/timeout", bytes_of("#!/bin/sh\nshift; exec \"$@\"\n"));
    assert_int_equal(chmod("bin/timeout", 0700), 0);
    setenv("PATH", arena_printf(&arena, "%s/bin", getenv("HOME")), 1);
    expect_error("allow = @npm", "@npm, but npm is not on PATH; install it, or allow");
    setenv("PATH", path, 1);
}

TEST(cargo_uses_its_mirror_or_what_it_has_used)
{
    unsetenv("CARGO_HOME");
    expect_error("allow = @cargo", "cargo fetch");
    home_write(".cargo/registry/index/a-b.example-1f/config.json",
               bytes_of("{\"dl\": \"https://files.example/{crate}\"}"));
    open_hosts("allow = @cargo");
    expect("a-b.example", "Ar");
    expect("files.example", "Ar");
    home_write(
        ".cargo/config.toml",
        bytes_of("[source.own]\nregistry = \"sparse+http://u:p@localhost:81/i/\" # ours\n"
                 "[build]\nflags = [\n  \"-C\",\n]\n[source.usual]\nreplace-with = 'own'\n"));
    open_hosts("allow = @cargo");
    expect("localhost:81", "Aer");
    expect("files.example", "U");
    assert_string_equal(hosts.registries.environment.items[0],
                        "CARGO_REGISTRIES_MIRROR_INDEX=sparse+http://localhost:81/i/");
}

TEST(a_remote_names_its_repository)
{
    static const char *const named[] = {"git@github.com:acme/shop.git",
                                        "https://github.com/acme/shop/",
                                        "ssh://git@git.example.com:22/acme/shop.git"};
    static const char *const unnamed[] = {"/srv/acme/shop", "acme/shop", "file:///acme/shop",
                                          "https://example.com/a/b/c", "https://example.com"};
    for (size_t i = 0; i < ARRAY_LEN(named); i++)
        assert_string_equal(forge_repo_of(&arena, named[i]), "acme/shop");
    for (size_t i = 0; i < ARRAY_LEN(unnamed); i++)
        assert_null(forge_repo_of(&arena, unnamed[i]));
}

TEST(a_remote_names_its_web_server)
{
    static const char *const remotes[][2] = {
        {"git@Code.example:a/b.git", "code.example:443"},
        {"ssh://git@code.example:22/a/b", "code.example:443"},
        {"https://code.example:8443/a/b/c", "code.example:8443"},
        {"http://code.example/a/b", "code.example:80"}};
    for (size_t i = 0; i < ARRAY_LEN(remotes); i++)
        assert_string_equal(host_spell(&arena, forge_host_of(&arena, remotes[i][0])),
                            remotes[i][1]);
    assert_null(forge_host_of(&arena, "/srv/a:b").name);
    assert_null(forge_host_of(&arena, "file:///srv/a").name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_HOME(a_host_has_one_spelling),
        IN_HOME(only_what_is_listed_is_allowed),
        IN_HOME(a_denial_beats_any_allowance),
        IN_HOME(a_token_goes_only_to_its_own_hosts),
        IN_HOME(a_remote_names_its_web_server),
        IN_HOME(github_is_judged_however_it_came_to_be_allowed),
        IN_HOME(a_bad_line_is_named_with_the_way_out),
        IN_HOME(the_policy_as_shown_means_the_same),
        IN_HOME(a_registry_takes_nothing_that_publishes),
        IN_HOME(go_is_asked_from_the_root_folder),
        IN_HOME(cargo_uses_its_mirror_or_what_it_has_used),
        IN_HOME(a_remote_names_its_repository),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

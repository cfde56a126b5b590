#include "engine/policy/variables.h"
#include "tests/unit.h"

TEST(a_urls_password_is_a_secret_whatever_it_looks_like)
{
    static const char *const secret[] = {"https_proxy=http://u:pw12345@127.0.0.1:9",
                                         "ALL_PROXY=u:pass@proxy:3128", "CACHE=redis://:test@h",
                                         "MIRRORS=https://a https://me@corp:admin@b"};
    static const char *const plain[] = {"https_proxy=http://proxy:3128", "http_proxy=http://me@h:1",
                                        "REMOTE=ssh://git@h:22/a", "A=https://h:8/@b", "B=a:b@c"};
    for (size_t i = 0; i < ARRAY_LEN(secret); i++)
        assert_true(variables_is_secret(secret[i]));
    for (size_t i = 0; i < ARRAY_LEN(plain); i++)
        assert_false(variables_is_secret(plain[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_urls_password_is_a_secret_whatever_it_looks_like),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

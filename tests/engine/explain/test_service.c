#include "engine/explain/service.h"
#include "tests/unit.h"

#include <stdlib.h>

#define HOST "api.vultrinference.com"

TEST(only_vultrs_own_host_over_https_is_vultr)
{
    static const char *const own[] = {"https://" HOST, "https://" HOST "/v1",
                                      "https://" HOST ":443/v2",
                                      "https://API.VultrInference.com/v1"};
    static const char *const others[] = {
        "http://" HOST "/v1",           "https://" HOST ".example/v1", "https://" HOST ":8443/v1",
        "https://" HOST "@example.com", "https://" HOST ":443@a.test", "https://example.com/" HOST,
        "https://my" HOST "/v1",        "http://localhost:11434/v1",   "https://127.0.0.1/v1"};
    for (size_t i = 0; i < ARRAY_LEN(own); i++)
        assert_int_equal(service_kind(own[i]), SERVICE_VULTR);
    for (size_t i = 0; i < ARRAY_LEN(others); i++)
        assert_int_equal(service_kind(others[i]), SERVICE_OTHER);
}

TEST(vultr_is_the_default_for_its_own_key_alone)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Service service;
    clearenv();
    setenv("CMOCKA_MESSAGE_OUTPUT", "TAP", 1);
    setenv(SERVICE_OTHER_KEY, "another", 1);
    assert_true(service_find(&arena, NULL, &service, &error));
    assert_null(service.address);
    setenv(SERVICE_VULTR_KEY, "vultrs", 1);
    assert_true(service_find(&arena, NULL, &service, &error));
    ServiceKeys keys;
    assert_true(service_keys(&arena, &keys, &error));
    assert_string_equal(keys.of[service_kind(service.address)], "vultrs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_vultrs_own_host_over_https_is_vultr),
        cmocka_unit_test(vultr_is_the_default_for_its_own_key_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

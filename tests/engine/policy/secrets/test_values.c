#include "engine/base/text.h"
#include "engine/lang/python/syntax/parse.h"
#include "engine/policy/secrets/secrets.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#define HEX "0123456789abcdef"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define ALNUM UPPER "abcdefghijklmnopqrstuvwxyz"

static char *fill(Arena *arena, const char *form, const char *value)
{
    AUTO_BUF Buf out = {0};
    for (; *form; form++)
        *form == '^' ? buf_add_text(&out, value) : buf_add_char(&out, *form);
    return arena_strdup(arena, out.data);
}

static const char *assert_hidden(Arena *arena, const char *text, const char *value)
{
    const char *masked = secrets_mask_text(arena, text);
    if (strstr(masked, value))
        fail_msg("still shown: %s", masked);
    assert_int_equal(secrets_find(arena, bytes_of(masked)).len, 0);
    assert_int_equal(py_is_valid(bytes_of(masked)), py_is_valid(bytes_of(text)));
    return masked;
}

TEST(each_providers_credential_is_masked_wherever_it_stands)
{
    static const struct {
        const char *form, *alphabet;
        size_t size;
    } shapes[] = {
        {"ghp_^", ALNUM, 36},
        {"gho_^", ALNUM, 36},
        {"ghu_^", ALNUM, 36},
        {"ghs_^", ALNUM, 36},
        {"ghr_^", ALNUM, 36},
        {"github_pat_^", ALNUM, 82},
        {"glpat-^", ALNUM, 20},
        {"AKIA^", UPPER, 16},
        {"ASIA^7", UPPER, 15},
        {"sk-^", ALNUM, 48},
        {"sk-^", HEX, 32},
        {"sk-proj-^", ALNUM "_-", 120},
        {"sk-ant-api03-^", ALNUM "_-", 95},
        {"sk-or-v1-^", HEX, 64},
        {"sk_live_^", ALNUM, 24},
        {"sk_test_^", ALNUM, 24},
        {"rk_live_^", ALNUM, 24},
        {"whsec_^", ALNUM, 32},
        {"AIza^", ALNUM "_-", 35},
        {"GOCSPX-^", ALNUM, 28},
        {"ya29.^", ALNUM, 90},
        {"xoxb-51-^", ALNUM, 24},
        {"xapp-1-^", ALNUM, 40},
        {"slack.com/services/T0A1B2C3D/B0A1B2C3D/^", ALNUM, 24},
        {"/api/webhooks/905173846205917384/^", ALNUM, 68},
        {"905173846:AA^", ALNUM, 33},
        {"hf_^", ALNUM, 34},
        {"gsk_^", ALNUM, 52},
        {"xai-^", ALNUM, 80},
        {"pplx-^", ALNUM, 48},
        {"r8_^", ALNUM, 37},
        {"npm_^", ALNUM, 36},
        {"pypi-AgE^", ALNUM, 90},
        {"dckr_pat_^", ALNUM, 27},
        {"SG.^.^^", ALNUM, 22},
        {"dop_v1_^", HEX, 64},
        {"shpat_^", HEX, 32},
        {"dapi^", HEX, 32},
        {"hvs.^", ALNUM, 24},
        {"lin_api_^", ALNUM, 40},
        {"ATATT3^", ALNUM, 180},
        {"AGE-SECRET-KEY-1^", UPPER, 58},
        {"eyJ^.eyJ^.^", ALNUM, 30},
        {"Bearer ^", ALNUM, 40},
        {"postgres://app:^@db/main", ALNUM, 12},
        {"redis://:p@^@[::1]", ALNUM, 12},
    };
    static const char *const places[] = {"x = '^'\n", "# ^", "print('a\\n^')", "'/tmp/^.txt'",
                                         "'?q=a%20^&b'"};
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(shapes); i++) {
        for (size_t j = 0; j < ARRAY_LEN(places); j++) {
            const char *value = seeded_word(&arena, shapes[i].alphabet, shapes[i].size);
            char *text = fill(&arena, places[j], fill(&arena, shapes[i].form, value));
            const char *masked = assert_hidden(&arena, text, value);
            assert_memory_equal(masked, places[j], strcspn(places[j], "^"));
            assert_true(text_ends(masked, strchr(places[j], '^') + 1) ||
                        text_ends(masked, "TOKEN'") /* some tokens may hold a dot */);
        }
    }
}

TEST(a_random_value_is_masked_only_under_a_secret_name)
{
    static const char *const forms[] = {"api_key = '^'",           "PASSWORD: str = \"^\"",
                                        "f(client_secret=b'^')",   "{'authToken': '^'}",
                                        "env['DB_PASS'] = '^'",    "getenv('A_KEY', '^')",
                                        "AWS_SECRET_ACCESS_KEY=^", "password: ^",
                                        "token = (\n    '^'\n)",   "'{\\\"token\\\": \\\"^\\\"}'",
                                        "'/v1?api_key=^&a=1'",     "aws_secret_access_key = ^\n"};
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        const char *value = arena_printf(&arena, "q%s", seeded_word(&arena, ALNUM, 39));
        assert_hidden(&arena, fill(&arena, forms[i], value), value);
        char *harmless = fill(&arena, "data = '^'; cache_key = '^'; password_hash = '^'", value);
        assert_string_equal(secrets_mask_text(&arena, harmless), harmless);
    }
}

TEST(a_password_is_masked_in_a_command_line_or_a_connection_string)
{
    static const char *const forms[] = {
        "'tool --password ^ a'", "['tool', '--password', '^']", "'tool --passwd=^'",
        "'PGPASSWORD=^ psql'",   "'host=db password=^ user=a'", "'Uid=a;Pwd=^;'",
        "'sshpass -p ^ ssh a'",  "'mysql -u root -p^ shop'",    "['curl', '-s', '-u', 'bob:^']",
        "'tool --api-key ^^'",   "['tool', '--token', '^^']",   "{'Authorization': 'Basic ^^=='}"};
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        assert_hidden(&arena, fill(&arena, forms[i], "Vq7xT2mZk9Lw"), "Vq7xT2mZk9Lw");
    assert_hidden(&arena, fill(&arena, forms[0], "Autumn1987!"), "Autumn1987!");
    assert_hidden(&arena, arena_printf(&arena, "mysql a \\\n%190s -pVq7xT2mZk9Lw", "b"),
                  "Vq7xT2mZk9Lw");
}

TEST(stand_ins_and_ordinary_code_are_left_alone)
{
    AUTO_ARENA Arena arena = {0};
    const char *const texts[] = {
        "api_key = 'put-your-real-key-in-here'",
        fill(&arena, "ghp_^", seeded_word(&arena, "x", 36)),
        fill(&arena, "AKIA^EXAMPLE", seeded_word(&arena, UPPER, 9)),
        fill(&arena, "key = '^'", seeded_word(&arena, HEX, 64)),
        "token = '3f2b8c1e-9d4a-4e6b-8a7c-1b5d9e0f2a6c'",
        "password = 'MySecurePassword123!'",
        "secret = 'correct-horse-battery-staple'",
        "key = 'QWERTYUIOPASDFGHJKLZXCVBNM'",
        "key=compute_sha256_of_utf8_text",
        "token = base64UrlEncode2x4(data)",
        "sk-learn-is-a-machine-learning-library-for-python3",
        "postgres://user:password@localhost mysql://shop:shop@db f'a://{u}:{password}@h'",
        "<assembly publicKeyToken=\"7c5e0b9d3a41f862\"/>, PublicKeyToken=7c5e0b9d3a41f862",
        "key=\"&#228;&#252;&#223;&amp;&gt;\" key='a%C3%A4%C3%BC%C3%9F'",
        "add_argument('--password', required=True); '--password required'; '--password PASSWORD'",
        "connect(password=user2Password, pwd=args.sha256_pw1\n); password=base64Text(a)",
        "mysql -u root -p shop2024db; curl -u user:password; PWD=/home/Dev2/a OLDPWD=~/Dev2/abc",
        "f'--password={Secret2}' 'PGPASSWORD=$Secret2024' 'password=Password123'",
        "{'Authorization': 'Basic dXNlcm5hbWU6cGFzc3dvcmQ='}",
        "http://localhost:8080/users/@me",
        "['TokenSession', 'TokenSmartCardPINAuthOperation']",
        "'Bearer ' + token_from_the_environment",
        fill(&arena, "if t.startswith('-----BEGIN ^ KEY-----'):\n    load_pem_private_key(t)",
             "PRIVATE"),
        fill(&arena, "-----BEGIN CERTIFICATE-----\n^\n", seeded_word(&arena, ALNUM, 64)),
    };
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        assert_string_equal(secrets_mask_text(&arena, texts[i]), texts[i]);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(a_private_key_is_masked_however_it_is_wrapped_or_cut)
{
    static const char *const joints[] = {
        "\n", "\r\n", "\\n", " ", "\\n'''\n   b'''", "\n# ", "\\n''' +\n    '''"};
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(joints) * 2; i++) {
        const char *full = seeded_word(&arena, ALNUM "+/", 64), *last = "k9Qz7Lm2";
        const char *form = arena_printf(
            &arena, "(b'''-----BEGIN RSA %s KEY-----^Proc-Type: 4,ENCRYPTED^%s^%s^%s%s", "PRIVATE",
            full, full, last, i % 2 ? "" : "^-----END RSA KEY-----''')\nprint(1)\n");
        const char *text = fill(&arena, form, joints[i / 2]);
        assert_int_equal(secrets_find(&arena, bytes_of(text)).len, 1);
        const char *masked = assert_hidden(&arena, text, full);
        assert_null(strstr(masked, last));
        assert_int_equal(count_lines(masked), count_lines(text));
        assert_true(i % 2 || text_ends(masked, "print(1)\n"));
    }
}

TEST(masking_keeps_other_bytes_even_nul)
{
    AUTO_ARENA Arena arena = {0};
    char *text = fill(&arena, "\xff ghp_^\xfe", seeded_word(&arena, ALNUM, 36));
    size_t size = strlen(text);
    text[1] = '\0';
    Bytes masked = secrets_mask(&arena, (Bytes){text, size});
    assert_int_equal(masked.size, 22);
    assert_memory_equal(masked.data, "\xff\0MASKED_GITHUB_TOKEN\xfe", 22);
    assert_null(secrets_mask_text(&arena, NULL));
}

TEST(any_mixture_gives_ordered_spans_and_masks_once_for_all)
{
    AUTO_ARENA Arena words = {0};
    const char *const pieces[] = {"ghp_",
                                  "sk-",
                                  "AKIA",
                                  "eyJ",
                                  ".",
                                  "://",
                                  "a:",
                                  "@",
                                  "token",
                                  "=",
                                  "'",
                                  "\n",
                                  "\\n",
                                  " ",
                                  "\xff",
                                  "Bearer ",
                                  "-----END",
                                  fill(&words, "-----BEGIN ^ KEY-----", "PRIVATE"),
                                  seeded_word(&words, ALNUM, 40),
                                  seeded_word(&words, UPPER, 16),
                                  "token='",
                                  "api_key="};
    size_t found = 0;
    for (int round = 0; round < 30000; round++) {
        AUTO_ARENA Arena arena = {0};
        Bytes text = bytes_of(seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 14));
        SecretList secrets = secrets_find(&arena, text);
        size_t end = 0;
        VEC_EACH (secret, &secrets) {
            assert_true(secret->start >= end && secret->size > 0);
            end = secret->start + secret->size;
        }
        assert_true(end <= text.size);
        found += secrets.len;
        Bytes masked = secrets_mask(&arena, text);
        assert_string_equal(secrets_mask(&arena, masked).data, masked.data);
        assert_int_equal(count_lines(masked.data), count_lines(text.data));
    }
    assert_true(found > 1000);
}

TEST(a_credential_is_found_at_any_offset)
{
    AUTO_ARENA Arena arena = {0};
    for (int before = 0; before < 40; before++) {
        const char *text = arena_printf(&arena, "%*s%s", before, "",
                                        "ghp_"
                                        "q7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Pe5Hs0Ja7Uf2G");
        SecretList found = secrets_find(&arena, bytes_of(text));
        assert_int_equal(found.len, 1);
        assert_int_equal(found.items[0].start, before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_providers_credential_is_masked_wherever_it_stands),
        cmocka_unit_test(a_random_value_is_masked_only_under_a_secret_name),
        cmocka_unit_test(a_password_is_masked_in_a_command_line_or_a_connection_string),
        cmocka_unit_test(stand_ins_and_ordinary_code_are_left_alone),
        cmocka_unit_test(a_private_key_is_masked_however_it_is_wrapped_or_cut),
        cmocka_unit_test(masking_keeps_other_bytes_even_nul),
        cmocka_unit_test(any_mixture_gives_ordered_spans_and_masks_once_for_all),
        cmocka_unit_test(a_credential_is_found_at_any_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

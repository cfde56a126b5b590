#include "engine/base/text.h"
#include "engine/egress/vault.h"
#include "tests/engine/seeded.h"
#include "tests/engine/temporary_home.h"

#include <ctype.h>
#include <pthread.h>
#include <sodium.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define ZLIB_CONST
#include <zlib.h>

#define ALNUM "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define TEXT(...) arena_printf(&arena, __VA_ARGS__)

static Arena arena;
static Vault *vault;

/* From these variables alone, and the temporary home with a repository in it. */
static void gather(const char *policy_text, const char *const *variables)
{
    AUTO_ERROR Error error = {0};
    Policy policy;
    assert_true(policy_parse(policy_text, NULL, &policy, &error));
    char **own = environ;
    environ = (char **)variables;
    vault_free(vault);
    vault = vault_gather(&policy, TEXT("%s/repo", policy.places.home));
    environ = own;
    policy_free(&policy);
}

#define GATHER(policy_text, ...) gather(policy_text, (const char *const[]){__VA_ARGS__, NULL})

static const char *word(size_t size)
{
    return TEXT("q7R%s", seeded_word(&arena, ALNUM, size - 3));
}

static const char *github_token(void)
{
    return TEXT("gh%s_%s", "p", word(36));
}

static Bytes noise(size_t size)
{
    char *bytes = arena_alloc(&arena, size + 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)seeded_below(256);
    return (Bytes){bytes, size};
}

static Bytes joined(Bytes a, Bytes b, Bytes c)
{
    AUTO_BUF Buf all = {0};
    buf_add(&all, a.data, a.size);
    buf_add(&all, b.data, b.size);
    buf_add(&all, c.data, c.size);
    return arena_bytes(&arena, buf_bytes(&all));
}

static Bytes base64(Bytes bytes, int variant)
{
    size_t size = sodium_base64_encoded_len(bytes.size, variant);
    return bytes_of(sodium_bin2base64(arena_alloc(&arena, size), size, (const void *)bytes.data,
                                      bytes.size, variant));
}

static Bytes packed(Bytes bytes, int window_bits)
{
    z_stream z = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.size};
    assert_int_equal(deflateInit2(&z, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    z.avail_out = (uInt)deflateBound(&z, bytes.size);
    char *out = arena_alloc(&arena, z.avail_out);
    z.next_out = (Bytef *)out;
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (Bytes){out, z.total_out};
}

/* Spells each byte that is no letter or digit, and one in `rarity` of those that are. */
static Bytes escaped(Bytes bytes, bool json, size_t rarity)
{
    AUTO_BUF Buf out = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (isalnum(byte) && seeded_below(rarity))
            buf_add_char(&out, (char)byte);
        else if (json && byte && strchr("\"/\\\n", byte))
            buf_printf(&out, "\\%c", byte == '\n' ? 'n' : byte);
        else
            buf_printf(&out, json ? "\\u%04x" : "%%%02X", byte);
    }
    return arena_bytes(&arena, buf_bytes(&out));
}

static Bytes wrapped(Bytes text, size_t width, const char *gap)
{
    AUTO_BUF Buf out = {0};
    for (size_t at = 0; at < text.size; at += width)
        buf_printf(&out, "%.*s%s", (int)width, text.data + at, gap);
    return arena_bytes(&arena, buf_bytes(&out));
}

static Bytes hex(Bytes bytes)
{
    size_t size = bytes.size * 2 + 1;
    return bytes_of(
        sodium_bin2hex(arena_alloc(&arena, size), size, (const void *)bytes.data, bytes.size));
}

enum { BASE64, URL_SAFE, WRAPPED, HEX, PERCENT, JSON, GZIP, ZLIB, RAW, ENCODINGS };

/* Deflate has no mark, so nothing may stand before it. */
static Bytes encoded_after(Bytes bytes, size_t encoding, size_t most_before)
{
    Bytes before = bytes_of(seeded_word(&arena, "af/", seeded_below(most_before + 1)));
    Bytes after = bytes_of("\" x");
    switch (encoding) {
    case BASE64:
        return joined(before, base64(bytes, sodium_base64_VARIANT_ORIGINAL), after);
    case URL_SAFE:
        return joined(before, base64(bytes, sodium_base64_VARIANT_URLSAFE_NO_PADDING), after);
    case WRAPPED:
        return wrapped(base64(bytes, sodium_base64_VARIANT_ORIGINAL), 1 + seeded_below(76),
                       "\r\n  ");
    case HEX:
        return joined(before, wrapped(hex(bytes), 2 + seeded_below(60), "\n"), after);
    case PERCENT:
    case JSON:
        return joined(before, escaped(bytes, encoding == JSON, 1 + seeded_below(30)), after);
    case GZIP:
        return joined(before, packed(bytes, 31), after);
    default:
        return packed(bytes, encoding == ZLIB ? 15 : -15);
    }
}

static Bytes encoded(Bytes bytes, size_t encoding)
{
    return encoded_after(bytes, encoding, 4);
}

static Leak expect_bytes(const char *rule, Bytes bytes)
{
    Leak leak = vault_search(vault, &arena, bytes);
    if (!text_equal(rule, leak.rule))
        fail_msg("%s under %s in %.200s", leak.what, leak.under, text_valid(&arena, bytes));
    return leak;
}

static Leak expect(const char *rule, const char *text)
{
    return expect_bytes(rule, bytes_of(TEXT("one\n%s two", text)));
}

TEST(a_secret_in_utf16_is_found_at_its_place_in_either_byte_order)
{
    const char *secrets[] = {word(24), github_token()};
    GATHER("", TEXT("ACME_TOKEN=%s", secrets[0]));
    for (size_t round = 0; round < 200; round++) {
        size_t which = round % 2, order = round / 2 % 2, before = 3 + seeded_below(20);
        const char *text =
            TEXT("%s\xe9 %s%s", word(before), secrets[which], round % 3 ? "" : "\r\n");
        char *wide = arena_alloc(&arena, 2 * strlen(text));
        for (size_t at = 0; text[at]; at++)
            wide[2 * at + order] = text[at];
        Leak leak =
            expect_bytes(which ? "secret_shape" : "secret_value", (Bytes){wide, 2 * strlen(text)});
        assert_string_equal(leak.under, "UTF-16");
        assert_int_equal(leak.at, 2 * (before + 2) + order);
    }
}

static Bytes converted(const char *text, const char *charset)
{
    AUTO_BUF Buf wide = {0};
    assert_int_equal(text_convert(&wide, charset, bytes_of(text), "UTF-8"), strlen(text));
    return arena_bytes(&arena, buf_bytes(&wide));
}

/* U+724C ends in the byte of "L", and U+4E4B in that of "K". */
TEST(half_of_a_neighbouring_character_does_not_hide_a_shape_in_utf16)
{
    GATHER("", "A=b");
    const char *key = TEXT("AK%s%s", "IA", "Q7RZ3XK5M2WD6TBN");
    const char *text = TEXT("\u724c%s\u4e4b", key);
    expect_bytes("secret_shape", bytes_of(text));
    assert_int_equal(expect_bytes("secret_shape", converted(text, "UTF-16LE")).at, 2);
    assert_int_equal(expect_bytes("secret_shape", converted(text, "UTF-16BE")).at, 3);
    expect_bytes(NULL, converted(TEXT(" L%sK ", key), "UTF-16LE"));
    expect_bytes(NULL, converted(TEXT(" L%sK ", key), "UTF-16BE"));
}

TEST(a_value_that_is_not_ascii_is_found_in_utf16)
{
    const char *letters[] = {"\u00e4", "\u5bc6", "\U0001f511"};
    for (size_t at = 0; at < ARRAY_LEN(letters); at++) {
        const char *value = TEXT("%s%s%s", word(10), letters[at], word(10));
        GATHER("", TEXT("ACME_PASSWORD=%s", value));
        expect("secret_value", value);
        expect_bytes("secret_value", converted(value, "UTF-16LE"));
        expect_bytes("secret_value", encoded(converted(value, "UTF-16BE"), ZLIB));
    }
}

TEST(a_secret_is_found_under_any_nest_of_encodings)
{
    const char *secrets[] = {word(24), "p%41ss \"w\\n/rd+9Zk", github_token()};
    GATHER("", TEXT("ACME_TOKEN=%s", secrets[0]), TEXT("DB_PASSWORD=%s", secrets[1]));
    for (size_t round = 0; round < 3000; round++) {
        size_t which = round % 3, last = BASE64;
        Bytes bytes =
            bytes_of(TEXT("%s %s %s", word(3 + seeded_below(6)), secrets[which], word(4)));
        for (size_t depth = seeded_below(5), most_before = 4; depth; depth--) {
            size_t next = seeded_below(ENCODINGS);
            most_before = last > GZIP ? 0 : most_before;
            last = last >= GZIP && next == JSON ? BASE64 : next; /* JSON holds only text */
            bytes = encoded_after(bytes, last, most_before);
        }
        expect_bytes(which == 2 ? "secret_shape" : "secret_value", bytes);
    }
}

TEST(a_find_says_what_and_where_but_never_the_value)
{
    const char *value = word(20);
    GATHER("", TEXT("ACME_TOKEN=%s", value), "DB_PASSWORD=four plain w\xc3\xb6rds here");
    Bytes nest = base64(packed(bytes_of(value), 31), sodium_base64_VARIANT_ORIGINAL);
    Leak leak = expect("secret_value", TEXT("\\n\\n.%s", nest.data));
    assert_string_equal(leak.what, "the value of $ACME_TOKEN");
    assert_string_equal(leak.under, "gzip in base64");
    assert_int_equal(leak.at, strlen("one\n\\n\\n."));
    assert_string_equal(expect("secret_value", "a=four+plain+w%C3%B6rds+here").under,
                        "URL encoding");
    expect("secret_value", "four plain w\\u00f6rds here");
    assert_string_equal(expect("secret_shape", TEXT("/a/b/%s", github_token())).what,
                        "a GitHub token");
}

TEST(a_zip_member_and_a_cut_stream_are_read)
{
    static const char header[] = "PK\3\4\24\0\0\0\10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0a";
    GATHER("", NULL);
    Bytes text = bytes_of(TEXT("%s and so on", github_token())), stream = packed(text, 31);
    expect_bytes("secret_shape", joined(bytes_of("--part\r\n"), (Bytes){header, sizeof header - 1},
                                        packed(text, -15)));
    expect_bytes("secret_shape", (Bytes){stream.data, stream.size - 9});
}

TEST(what_cannot_be_searched_is_refused)
{
    enum { SIZE = 12 << 20 };
    GATHER("", NULL);
    Bytes third = packed((Bytes){arena_alloc(&arena, SIZE), SIZE}, 31);
    assert_non_null(strstr(expect_bytes("unscannable", joined(third, third, third)).what, "32 MB"));
    Bytes deep = bytes_of("nothing secret");
    for (int depth = 1; depth <= 13; depth++) {
        deep = base64(deep, sodium_base64_VARIANT_ORIGINAL);
        if (depth <= 10)
            expect_bytes(NULL, deep);
    }
    expect_bytes("unscannable", deep);
}

TEST(ordinary_traffic_passes)
{
    const char *placeholder = github_token();
    GATHER("", "DB_PASSWORD=postgres", "API_KEY=your-api-key-here",
           "SSH_AUTH_SOCK=/run/user/1000/ssh.1x",
           "DATABASE_URL=postgres://app:app@localhost:5432/app", "HOSTNAME=q7Rk2Zp9Lm4Xw8Tb");
    expect("secret_shape", placeholder);
    vault_excuse(vault, placeholder);
    expect(NULL, TEXT("Basic %s", encoded(bytes_of(TEXT("x:%s", placeholder)), BASE64).data));
    expect("secret_shape", TEXT("%s %s", placeholder, github_token()));
    expect(NULL, "password = \"example\" postgres your-api-key-here /run/user/1000/ssh.1x "
                 "postgres://app:app@localhost:5432/app q7Rk2Zp9Lm4Xw8Tb");
    expect(NULL, TEXT("token = \"%s\"\nAuthorization: Bearer %s", word(32), word(32)));
    const char *id = TEXT("AK%s", "IAQ7R2ZP9LM4XW8TB3");
    expect("secret_shape", id);
    expect(NULL, TEXT("?X-Amz-Credential=%s%%2F2026", id));
    for (size_t encoding = 0; encoding < ENCODINGS; encoding++)
        if (encoding != JSON)
            expect_bytes(NULL, encoded(noise(200000), encoding));
}

TEST(repeats_that_unpack_by_chance_pass)
{
    GATHER("", NULL);
    for (size_t round = 0; round < 20000; round++) {
        const char *digits = round % 2 ? "0123456789" : ALNUM;
        const char *start = seeded_word(&arena, digits, 8),
                   *unit = seeded_word(&arena, digits, 1 + seeded_below(4));
        AUTO_BUF Buf text = {0};
        buf_add_text(&text, start);
        for (int count = 0; count < 16; count++)
            buf_add_text(&text, unit);
        expect_bytes(NULL, buf_bytes(&text));
    }
    Bytes stream = packed(bytes_of(TEXT("%s and so on, %s", github_token(), word(40))), -15);
    expect_bytes("secret_shape", (Bytes){stream.data, stream.size - 9});
}

TEST(the_name_of_a_secrets_file_is_no_secret)
{
    home_write("repo/.env", bytes_of("GOOGLE_APPLICATION_CREDENTIALS=service-account.json\n"
                                     "PRIVATE_KEY=certs/localhost-2048.pem\n"));
    GATHER("", "SIGNING_KEY=../keys/release_ed25519");
    expect(NULL, "service-account.json certs/localhost-2048.pem ../keys/release_ed25519");
}

TEST(a_setting_about_a_secret_is_no_secret)
{
    const char *generated = word(32);
    home_write(".aws/config", bytes_of("credential_source = Ec2InstanceMetadata\n"));
    home_write("repo/.env", bytes_of("GITHUB_TOKEN=$GITHUB_PERSONAL_TOKEN\n"
                                     "DATABASE_URL=file:./development.sqlite3\n"));
    GATHER("", "API_KEY_HEADER=X-Application-Api-Key", TEXT("TOKEN_HEADER=%s", generated));
    expect(NULL, "Ec2InstanceMetadata $GITHUB_PERSONAL_TOKEN file:./development.sqlite3 "
                 "X-Application-Api-Key");
    expect("secret_value", generated);
}

static const char *numbered_key(const char *first, const char *second)
{
    return TEXT("1\t-----BEGIN %s KEY-----\n2\t%s\n3\t%s\n4\t-----END", "PRIVATE", first, second);
}

TEST(only_what_a_not_secret_file_holds_is_excused)
{
    const char *first = word(64), *second = word(64), *token = github_token(), *value = word(20);
    home_write("repo/keys/a/test.pem", bytes_of(TEXT("%s\n%s\n", first, second)));
    home_write("repo/compose.yml", bytes_of(TEXT("a: %s\nb: %s\n", token, value)));
    const char *texts[] = {numbered_key(first, second), token, value};
    const char *policies[] = {
        "", "[egress]\nnot_secret = ~/repo/keys\nnot_secret = ~/repo/compose.yml"};
    for (size_t named = 0; named < ARRAY_LEN(policies); named++) {
        GATHER(policies[named], TEXT("DB_PASSWORD=%s", value));
        for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
            const char *rule = named ? NULL : texts[i] == value ? "secret_value" : "secret_shape";
            expect(rule, texts[i]);
            expect(rule, escaped(bytes_of(texts[i]), true, 50).data);
        }
    }
    expect("secret_shape", numbered_key(first, word(64)));
    expect("secret_shape", TEXT("%s %s", token, github_token()));
}

TEST(a_prefix_that_turns_up_in_long_base64_is_chance)
{
    GATHER("", NULL);
    const char *blob = base64(noise(300), sodium_base64_VARIANT_URLSAFE).data;
    expect(NULL, TEXT("%s-sk-%s-%s", blob, word(30), blob));
    expect("secret_shape", TEXT("%s sk-%s %s", blob, word(30), blob));
}

TEST(each_kind_of_credential_file_gives_its_values)
{
    static const char *const files[][3] = {
        {".netrc", "machine a login me password ", " machine b"},
        {".git-credentials", "https://me:", "@git.example.com\n"},
        {".npmrc", "fund=false\n//npm.example.com/:_authToken=", "\n"},
        {".pypirc", "[own]\nusername = me\npassword = ", "\r\n"},
        {".aws/credentials", "[default]\naws_secret_access_key = ", "\n"},
        {".config/gh/hosts.yml", "github.com:\n    oauth_token: ", "\n"},
        {".kube/config", "users:\n- user:\n    token: '", "'\n"},
        {".claude/.credentials.json", "{\"a\":[{\"refreshToken\":\"", "\"}]}"},
        {".pgpass", "db:5432:*:me:", "\n"},
        {".vault-token", "", "\n"},
        {"repo/.env", "export SESSION_SECRET=", " # ours\n"},
        {"repo/web/.env.local", "A=1\nSTRIPE_KEY=\"", "\"\n"},
        {"repo/ops/safe/a.json", "{\"any\": \"", "\"}"},
        {"private/x/a.txt", "any = ", "\n"},
    };
    const char *values[ARRAY_LEN(files)], *docker = word(12), *line = word(64);
    for (size_t i = 0; i < ARRAY_LEN(files); i++) {
        values[i] = word(i % 2 ? 18 : 40);
        home_write(files[i][0], bytes_of(TEXT("%s%s%s", files[i][1], values[i], files[i][2])));
    }
    Bytes login = base64(bytes_of(TEXT("me:%s", docker)), sodium_base64_VARIANT_ORIGINAL);
    home_write(".docker/config.json",
               bytes_of(TEXT("{\"auths\":{\"a\":{\"auth\":\"%s\"}}}", login.data)));
    home_write(".ssh/work", bytes_of(TEXT("-----BEGIN %s KEY-----\n%s\n%s\n-----END", "PRIVATE",
                                          word(64), line)));
    assert_int_equal(mkfifo("repo/.env.pipe", 0600), 0);
    GATHER("[secrets]\npath = safe/*.json\npath = ~/private", NULL);
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        assert_string_equal(expect("secret_value", values[i]).what,
                            TEXT("a secret from ~/%s", files[i][0]));
    expect("secret_value", docker);
    expect("secret_value", line);
}

TEST(no_size_count_or_coding_hides_a_value)
{
    const char *values[] = {word(24), word(24), word(24), word(24), word(24), word(24)};
    AUTO_BUF Buf many = {0};
    for (int i = 0; i < 20000; i++)
        buf_printf(&many, "TOKEN=alike-in-front-%s\n", word(16));
    home_write(".env", bytes_of(TEXT("%sTOKEN=%s\n", many.data, values[0])));
    home_write(".claude.json",
               bytes_of(TEXT("{\"a\":\"%5000000s\",\"apiKey\":\"%s\"}", "", values[1])));
    home_write("repo/.env", converted(TEXT("\ufeffTOKEN=%s\r\n", values[2]), "UTF-16LE"));
    home_write("private/a/b.key", joined((Bytes){"a\0\0", 3}, bytes_of(values[3]), (Bytes){"", 1}));
    home_write("repo/full/deep/.env", bytes_of(TEXT("TOKEN=%s", values[4])));
    for (int i = 0; i < 5100; i++)
        assert_int_equal(link("repo/.env", TEXT("repo/%d", i)), 0);
    home_write("second", bytes_of(TEXT("token: %s", values[5])));
    GATHER("[secrets]\npath = ~/priv*/*/*.key", "KUBECONFIG=first:second");
    for (size_t i = 0; i < ARRAY_LEN(values); i++)
        expect("secret_value", values[i]);
    expect(NULL, TEXT("alike-in-front-%s", word(16)));
}

TEST(a_value_is_found_behind_a_linked_folder_and_in_any_case)
{
    const char *value = word(24);
    home_write("shared/deep/.env", bytes_of(TEXT("TOKEN=%s", value)));
    home_write("repo/public/a", bytes_of(""));
    assert_int_equal(symlink("../shared", "repo/settings") | symlink("..", "shared/deep/loop") |
                         symlink("/", "repo/all") | symlink("../../shared", "repo/public/more"),
                     0);
    GATHER("[egress]\nnot_secret = ~/repo/public", NULL);
    expect("secret_value", value);
    expect("secret_value", text_lower(&arena, bytes_of(value)));
    expect("secret_value", TEXT("Q%s", value + 1));
    expect(NULL, word(24));
}

TEST(a_file_too_large_to_read_is_a_gap_until_it_is_excused)
{
    home_write("private/dump", bytes_of(""));
    assert_int_equal(truncate("private/dump", 65 << 20), 0);
    GATHER("[secrets]\npath = ~/private", NULL);
    assert_non_null(strstr(expect("unscannable", "anything").what, "~/private/dump"));
    GATHER("[secrets]\npath = ~/private\n[egress]\nnot_secret = ~/private/dump", NULL);
    expect(NULL, "anything");
}

TEST(with_few_descriptors_a_value_is_found_or_there_is_a_gap)
{
    const char *value = word(24);
    home_write("repo/a/.env", bytes_of(TEXT("TOKEN=%s", value)));
    struct rlimit usual;
    int lowest = dup(0);
    assert_int_equal(close(lowest) | getrlimit(RLIMIT_NOFILE, &usual), 0);
    for (int spare = 0; spare < 3; spare++) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)(lowest + spare), usual.rlim_max});
        GATHER("", NULL);
        setrlimit(RLIMIT_NOFILE, &usual);
        expect(spare < 2 ? "unscannable" : "secret_value", value);
    }
}

TEST(a_variable_counts_by_its_name_the_policy_or_its_look)
{
    const char *named = word(16), *password = word(10), *public = word(20);
    home_write("repo/.env", bytes_of(TEXT("SECRET_KEY=%s\n", public)));
    home_write("repo/.env.example", bytes_of(TEXT("SECRET_KEY=%s\n", public)));
    GATHER("[egress]\ntoken = ACME a.example", TEXT("ACME=%s\n", named),
           TEXT("MIRROR=https://me:%s%%21@a.example/", password));
    expect("secret_value", named);
    expect("secret_value", TEXT("%s!", password));
    expect(NULL, public);
}

static void *search_often(void *text)
{
    AUTO_ARENA Arena own = {0};
    for (int round = 0; round < 50; round++)
        if (!vault_search(vault, &own, bytes_of(text)).rule)
            return NULL;
    return text;
}

TEST(threads_search_at_once)
{
    pthread_t threads[8];
    GATHER("", NULL);
    char *text = TEXT("%s", encoded(bytes_of(TEXT("gl%s-%s", "pat", word(24))), BASE64).data);
    for (size_t i = 0; i < ARRAY_LEN(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, search_often, text), 0);
    for (size_t i = 0; i < ARRAY_LEN(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_HOME(a_secret_in_utf16_is_found_at_its_place_in_either_byte_order),
        IN_HOME(half_of_a_neighbouring_character_does_not_hide_a_shape_in_utf16),
        IN_HOME(a_value_that_is_not_ascii_is_found_in_utf16),
        IN_HOME(a_secret_is_found_under_any_nest_of_encodings),
        IN_HOME(a_find_says_what_and_where_but_never_the_value),
        IN_HOME(a_zip_member_and_a_cut_stream_are_read),
        IN_HOME(what_cannot_be_searched_is_refused),
        IN_HOME(ordinary_traffic_passes),
        IN_HOME(repeats_that_unpack_by_chance_pass),
        IN_HOME(the_name_of_a_secrets_file_is_no_secret),
        IN_HOME(a_setting_about_a_secret_is_no_secret),
        IN_HOME(only_what_a_not_secret_file_holds_is_excused),
        IN_HOME(a_prefix_that_turns_up_in_long_base64_is_chance),
        IN_HOME(each_kind_of_credential_file_gives_its_values),
        IN_HOME(no_size_count_or_coding_hides_a_value),
        IN_HOME(a_value_is_found_behind_a_linked_folder_and_in_any_case),
        IN_HOME(a_file_too_large_to_read_is_a_gap_until_it_is_excused),
        IN_HOME(with_few_descriptors_a_value_is_found_or_there_is_a_gap),
        IN_HOME(a_variable_counts_by_its_name_the_policy_or_its_look),
        IN_HOME(threads_search_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

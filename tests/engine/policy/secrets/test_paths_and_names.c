#include "engine/policy/secrets/secrets.h"
#include "tests/unit.h"

#include <string.h>

static bool is_path(const char *path)
{
    return secrets_is_path(path, NULL);
}

/* Tries each of the words, which spaces part, and names all that fail. */
static void assert_each(bool (*test)(const char *), bool wanted, const char *words)
{
    AUTO_FREE char *copy = mem_strdup(words);
    size_t wrong = 0;
    for (char *rest = copy, *word; (word = strsep(&rest, " "));) {
        if (test(word) != wanted) {
            print_error("misjudged: %s\n", word);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(credential_stores_are_secret_under_any_home)
{
    assert_each(is_path, true,
                "/home/a/.ssh /root/.ssh/config .ssh/known_hosts /u/.gnupg/x /u/.aws/credentials "
                "/u/.config/gcloud/a.db /u/.kube/config /u/.docker/config.json ../.netrc "
                ".git-credentials .npmrc .pypirc .pgpass /u/.local/share/keyrings/login.keyring "
                "/u/.password-store/a.gpg wallet.dat /u/.claude/.credentials.json "
                "/u/.codex/auth.json .env /srv/.env.local .env.production prod.env .env/production "
                "id_rsa keys/id_ed25519_work server.key privkey.pem aws.pem ca-key.pem a.p12 a.jks "
                "/u/.bash_history /u/.python_history /u/.mozilla/firefox/p/x /proc/1/environ "
                "/proc/self/mem /proc/<?>/environ /proc/7/task/8/environ /etc/shadow "
                "/etc/ssh/ssh_host_rsa_key /run/secrets/db /var/run/secrets/kubernetes.io/x "
                "service-account.json serviceAccountKey.json credentials.json secrets.toml "
                "client_secret_1.json app-firebase-adminsdk-1.json token.json vault.kdbx .dev.vars "
                "/p/.dev.vars.staging .vault_pass");
}

TEST(ordinary_files_are_not_secret)
{
    assert_each(is_path, false,
                ". / secrets.py token.py credentials.py keys.txt tokens.json .env.example "
                ".env.sample example.env .env/lib/python3.12/os.py /p/.env/bin/python "
                ".env/pyvenv.cfg .venv/lib/x environment.yml id_rsa.pub public.pem public.key "
                "cert.pem ca.pem fullchain.pem /etc/ssl/certs/Some_Name.pem server.crt "
                "/v/site-packages/certifi/cacert.pem /usr/share/keyrings/a.gpg /proc/meminfo "
                "/proc/self/status /etc/passwd order_history price_history.csv .sshd /u/.config "
                "/u/.bashrc grid_rsa etc/shadow a.keys notes.pem.txt .dev.vars.example");
}

TEST(a_glob_covers_what_it_matches_and_all_below)
{
    static const struct {
        const char *glob, *path;
        bool secret;
    } cases[] = {
        {"**/vault/*.json", "/a/b/vault/x.json", true},
        {"**/vault/*.json", "vault/.x.json", true},
        {"**/vault/*.json", "/vault/a/x.json", false},
        {"**/vault/*.json", "/myvault/x.json", false},
        {"*.lic", "/a/b.lic", true},
        {"conf/db", "/a/conf/conf/db/x", true},
        {"/srv/k?", "/srv/k1/x", true},
        {"/srv/k?", "/a/srv/k1", false},
        {"/srv/k?", "srv/k1", false},
        {"/srv/**/k", "/srv/k", true},
        {"/srv/**/k", "/srv/a/b/k", true},
        {"/srv/**", "/srv/a", true},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *glob = cases[i].glob;
        if (secrets_is_path(cases[i].path, &(Strings){&glob, 1, 1}) != cases[i].secret)
            fail_msg("%s on %s", glob, cases[i].path);
    }
}

TEST(secret_names_match_by_word)
{
    assert_each(secrets_is_name, true,
                "API_KEY GITHUB_TOKEN DB_PASSWORD PGPASSWORD apiKey APIKey x-api-key DATABASE_URL "
                "AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN OPENAI_KEY MYSQL_PWD "
                "SMTP_PASS GH_PAT client_secret SENTRY_DSN GOOGLE_APPLICATION_CREDENTIALS TOKEN "
                "API_KEY_2 API_KEY_PROD SLACK_WEBHOOK_URL SSH_AUTH_SOCK HF_TOKEN MONGODB_URI "
                "AZURE_STORAGE_CONNECTION_STRING SSHPASS BW_SESSION OP_SESSION_my");
    assert_each(secrets_is_name, false,
                "MAX_TOKENS TOKEN_LIMIT KEYBOARD PWD OLDPWD SORT_KEY TOKENIZERS_PARALLELISM HOME "
                "PATH MONKEY AUTHOR BYPASS PASSWORD_MIN_LENGTH EOS_TOKEN KEY_COLUMN PUBLIC_KEY "
                "API_URL USE_AUTH SECRETARY TOKEN_URL PYTHONHASHSEED FIRST_PASS S3_KEY  _ 1 "
                "SSH_ASKPASS XDG_SESSION_ID DESKTOP_SESSION");
}

TEST(each_word_marks_a_name_with_no_other_beside_it)
{
    assert_each(secrets_is_name, true,
                "PASSWORD PASSWD PASSPHRASE SECRET CREDENTIAL CREDS MNEMONIC SEED_PHRASE PRIVKEY "
                "REFRESH_TOKENS TOKEN A_KEY A_PASS A_PWD A_PW A_PAT KEY PASS AUTH AUTHORIZATION "
                "BEARER JWT COOKIE DSN CONN_STR WEBHOOK AUTH_HEADER DB_URL REDIS_URI");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credential_stores_are_secret_under_any_home),
        cmocka_unit_test(ordinary_files_are_not_secret),
        cmocka_unit_test(a_glob_covers_what_it_matches_and_all_below),
        cmocka_unit_test(secret_names_match_by_word),
        cmocka_unit_test(each_word_marks_a_name_with_no_other_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

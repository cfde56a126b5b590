/* Which paths hold credentials. */
#include "engine/policy/secrets/secrets.h"

#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

#include <fnmatch.h>

// clang-format off
/* Whole parts that count wherever they stand, since code is often written for another home. */
static const char *const hidden_places[] = {
    /* keys */
    ".ssh", ".gnupg", ".pki/nssdb", ".config/sops", ".config/age", ".putty",
    /* clouds and clusters */
    ".aws", ".azure", ".config/gcloud", ".gsutil", ".boto", ".s3cfg", ".passwd-s3fs", ".oci",
    ".aliyun", ".config/doctl", ".config/hcloud", ".config/linode-cli", ".vultr-cli.yaml",
    ".config/openstack", ".config/rclone", ".rclone.conf", ".fly/config.yml", ".wrangler/config",
    ".config/.wrangler", ".config/netlify", ".local/share/com.vercel.cli", ".cloudflared", ".kube",
    ".docker/config.json", ".dockercfg", ".config/containers/auth.json", ".vault-token",
    ".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json",
    ".databrickscfg", ".snowflake", ".snowsql/config", ".dbt/profiles.yml", ".config/stripe",
    /* forges and registries */
    ".netrc", ".authinfo", ".authinfo.gpg", ".git-credentials", ".config/git/credentials",
    ".config/gh", ".config/hub", ".config/glab-cli", ".subversion/auth", ".npmrc", ".yarnrc.yml",
    ".pypirc", ".config/pypoetry/auth.toml", ".cargo/credentials", ".cargo/credentials.toml",
    ".gem/credentials", ".m2/settings.xml", ".m2/settings-security.xml",
    ".gradle/gradle.properties", ".composer/auth.json", ".config/composer/auth.json", ".kaggle",
    ".huggingface/token", ".cache/huggingface/token", ".cache/huggingface/stored_tokens",
    /* databases and servers */
    ".pgpass", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".htpasswd", ".msmtprc",
    ".smbcredentials", ".Xauthority", ".envrc", ".secrets", ".secret.local", ".Renviron",
    ".vault_pass", ".vault_pass.txt", ".vault-password",
    /* keyrings, password stores and wallets */
    ".local/share/keyrings", ".gnome2/keyrings", ".local/share/kwalletd",
    ".local/share/python_keyring", ".password-store", ".local/share/gopass", ".config/op",
    ".config/1Password", ".config/Bitwarden", ".config/Bitwarden CLI", ".lpass", ".bitcoin",
    ".ethereum", ".electrum", ".config/solana", ".config/Exodus", ".foundry/keystores",
    /* coding agents */
    ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
    ".config/github-copilot", ".config/cursor/auth.json", ".local/share/opencode/auth.json",
    ".continue/config.json", ".continue/config.yaml", ".aider.conf.yml", ".config/openai",
    ".config/io.datasette.llm/keys.json",
    /* histories that do not end in _history */
    ".history", ".histfile", ".zhistory", ".dbshell", ".lesshst", ".viminfo", ".Rhistory",
    ".local/share/fish/fish_history", ".local/share/atuin",
    ".ipython/profile_default/history.sqlite",
    /* browser and mail profiles */
    ".mozilla", ".config/mozilla", ".thunderbird", ".librewolf", ".config/google-chrome",
    ".config/google-chrome-beta", ".config/chromium", ".config/BraveSoftware",
    ".config/microsoft-edge", ".config/vivaldi", ".config/opera",
    ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium", NULL,
};

static const char *const plain_places[] = {
    "_netrc", "wallet.dat", "kubeconfig", "Login Data", "key4.db", "logins.json", "cookies.sqlite",
    "terraform.tfstate", "snap/chromium", "Library/Keychains",
    "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox", NULL,
};

static const char *const system_places[] = {
    "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/security/opasswd",
    "/etc/sudoers", "/etc/sudoers.d", "/etc/krb5.keytab", "/etc/ssl/private",
    "/etc/pki/tls/private", "/etc/wireguard", "/etc/NetworkManager/system-connections",
    "/etc/kubernetes", "/etc/rancher/k3s", "/etc/mysql/debian.cnf", "/etc/credstore",
    "/run/secrets", "/var/run/secrets", "/run/credentials", "/proc/kcore", "/dev/mem", NULL,
};

/* Folders of public certificates, and of installed code with its sample keys. */
static const char *const public_folders[] = {
    "/site-packages/", "/dist-packages/", "/lib/python3", "/usr/share/", "/etc/ssl/certs/",
    "/ssl/certs/", "/ca-certificates/", "/ca-trust/", "/pki/tls/certs/", NULL,
};
// clang-format on

/* Names that take a pattern. It is tried only on a path that holds the needle. */
static struct {
    const char *needle; /* two bytes at least */
    bool anywhere;      /* even in a public folder */
    Pattern pattern;
} shapes[] = {
    {"/proc/", true, {"^/proc/(?:[^/]+/task/)?[^/]+/(?:environ|mem)$"}},
    /* What an apply took away, secrets too, lies there under numbers. */
    {"/held", true, {"/cagecheck/rehearsals/[^/]+/held(?:/|$)"}},
    {".env",
     true,
     {"(?:^|/)(?![^/]*(?:example|sample|template|\\.dist$|\\.defaults$|\\.schema$|\\.pyi?$))"
      "(?:\\.env[._-][^/]*+|[^/]*\\.env)$"}},
    {".env/",
     true,
     {"(?:^|/)\\.env/(?!(?:lib|lib64|bin|include|share|etc|ssl|conda-meta)(?:/|$))"
      "(?!pyvenv\\.cfg$|pybuilddir\\.txt$|Modules/)"}},
    {".dev.vars",
     true,
     {"(?:^|/)\\.dev\\.vars(?![^/]*(?:example|sample|template))(?:\\.[^/]*+)?$"}},
    {"_history", true, {"(?:^|/)\\.[^/]*_history$"}},
    {"id_", false, {"(?:^|/)id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\\.(?:pub|py)$)[^/]*+$"}},
    {"ssh_host_", true, {"(?:^|/)ssh_host_[^/]*_key$"}},
    {".pem",
     false,
     {"(?i)(?:^|/)(?=[^/]*\\.pem$)(?![^/]*pub)(?:(?=[^/]*(?:key|priv))|"
      "(?!(?:[^/]*[._-])?ca[._-]|[^/]*(?:cert|crt|chain|bundle|root|csr|crl|dhparam)))"}},
    {".k", false, {"(?i)(?:^|/)(?![^/]*pub)[^/]+\\.(?:key|keystore|keytab|kdbx?)$"}},
    {"ecret",
     false,
     {"(?:^|/)(?:client_secrets?[^/]*\\.json|\\.?secrets?\\.(?:json|ya?ml|toml|ini))$"}},
    {"credentials",
     false,
     {"(?:^|/)(?:(?:[^/]*[._-])?credentials\\.(?:json|ya?ml|toml|ini|csv)|\\.credentials)$"}},
    {"token.", false, {"(?:^|/)token\\.(?:json|pickle)$"}},
    {"ccount", false, {"(?i)(?:^|/)(?=[^/]*\\.json$)[^/]*service[_-]?account[^/]*+$"}},
    {"-adminsdk", false, {"(?:^|/)(?=[^/]*\\.json$)[^/]*firebase-adminsdk[^/]*+$"}},
};

/* Part of a path, never empty, so its second byte exists. */
static bool starts_with_any(const char *part, const char *const *places)
{
    for (size_t i = 0; places[i]; i++)
        if (places[i][1] == part[1] && places[i][0] == part[0] && path_within(part, places[i]))
            return true;
    return false;
}

static const char *next_part(const char *part)
{
    part = strchrnul(part, '/');
    return part + (*part == '/');
}

static bool is_listed(const char *path)
{
    if (path[0] == '/' && starts_with_any(path, system_places))
        return true;
    for (const char *part = path; *part; part = next_part(part))
        if (starts_with_any(part, part[0] == '.' ? hidden_places : plain_places))
            return true;
    return false;
}

enum { PAIRS = 1024 };
#define PAIR_AT(at) (((unsigned char)(at)[0] * 37 + (unsigned char)(at)[1]) % PAIRS)

static bool has_secret_shape(const char *path)
{
    bool holds[PAIRS] = {0};
    for (const char *at = path; *at; at++)
        holds[PAIR_AT(at)] = true;
    for (size_t i = 0; i < ARRAY_LEN(shapes); i++) {
        const char *needle = shapes[i].needle;
        if (holds[PAIR_AT(needle)] && (!needle[2] || holds[PAIR_AT(needle + 1)]) &&
            strstr(path, needle) && (shapes[i].anywhere || !text_has_any(path, public_folders)) &&
            pattern_may_find(&shapes[i].pattern, bytes_of(path)))
            return true;
    }
    const char *dot = strrchr(path, '.');
    return dot && text_is_among(dot + 1, "p12 pfx p8 ppk jks") &&
           !text_has_any(path, public_folders);
}

static bool part_matches(const char *glob, const char *part, Buf *scratch)
{
    size_t glob_size = strcspn(glob, "/");
    buf_resize(scratch, 0);
    buf_add(scratch, glob, glob_size);
    buf_add_char(scratch, '\0');
    buf_add(scratch, part, strcspn(part, "/"));
    return fnmatch(scratch->data, scratch->data + glob_size + 1, 0) == 0;
}

/* A glob that is not absolute may begin at any part, and what lies under a match matches too. Only
 * the latest `**` is ever retried, which is enough and keeps the time polynomial. */
static bool glob_matches(const char *glob, const char *path)
{
    AUTO_BUF Buf scratch = {0};
    const char *retry_glob = glob[0] == '/' ? NULL : glob, *retry_path = path;
    while (*glob) {
        if (path_within(glob, "**")) {
            retry_glob = glob = next_part(glob);
            retry_path = path;
        } else if (*path && part_matches(glob, path, &scratch)) {
            glob = next_part(glob);
            path = next_part(path);
        } else if (retry_glob && *retry_path) {
            glob = retry_glob;
            path = retry_path = next_part(retry_path);
        } else {
            return false;
        }
    }
    return true;
}

const char *secrets_glob_top(Arena *arena, const char *glob, const char **rest)
{
    char *top = arena_alloc(arena, strlen(glob) + 2);
    size_t size = 0, whole = 0;
    *rest = glob;
    for (; *glob && !strchr("*?[", *glob); glob++) {
        glob += *glob == '\\' && glob[1];
        if (*glob == '/') {
            whole = size;
            *rest = glob + 1;
        }
        top[size++] = *glob;
    }
    if (*glob)
        top[whole ? whole : 1] = '\0';
    else
        *rest = glob;
    return top;
}

bool secrets_is_path(const char *path, const Strings *globs)
{
    return is_listed(path) || has_secret_shape(path) || secrets_matches(path, globs);
}

bool secrets_matches(const char *path, const Strings *globs)
{
    for (size_t i = 0; globs && i < globs->len; i++)
        if (glob_matches(globs->items[i], path))
            return true;
    return false;
}

Strings secrets_places(Arena *arena)
{
    Strings places = {0};
    strings_add_words(arena, &places, hidden_places);
    strings_add_words(arena, &places, plain_places);
    strings_add_words(arena, &places, system_places);
    return places;
}

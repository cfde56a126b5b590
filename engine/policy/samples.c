#include "engine/policy/samples.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/git/objects.h"
#include "engine/policy/secrets/secrets.h"

enum { LARGEST = 1024 * 1024 };

static Pattern settings = {
    "/(?:\\.npmrc|\\.yarnrc\\.yml|\\.docker/config\\.json|\\.m2/settings\\.xml|"
    "\\.gradle/gradle\\.properties)$"};
static Pattern git_settings = {"/\\.?git/config$|/\\.gitconfig$"};
/* Such a word with any value but a variable's, or a URL with a user. */
static Pattern credential = {
    "(?im)(?:auth(?:ident)?|token|pass|secret|key|credential)[\\w.-]*+[\"']?"
    "\\s*+[=:>]\\s*+(?![\"']?\\$\\{|\\{|true|false|$)|://[^/\\s]*@"};
static Pattern sample = {"(?i)(?<![a-z])(?:tests?|testing|testdata|e2e|specs?|fixtures?|mocks?|"
                         "examples?|samples?|dummy|fake)(?![a-z])"};

static bool read_small(const char *path, Buf *content)
{
    AUTO_ERROR Error unreadable = {0};
    return file_read(path, LARGEST, content, &unreadable);
}

bool samples_is_plain_settings(const char *path)
{
    static Pattern certificates = {"\\A(?:\\s++|#[^\\n]*+|-----BEGIN CERTIFICATE-----[\\w+/=\\s]++"
                                   "-----END CERTIFICATE-----)++\\z"};
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf content = {0};
    bool is_pem = text_ends(path, ".pem");
    return (is_pem || pattern_may_find(&settings, bytes_of(path))) && read_small(path, &content) &&
           strlen(buf_text(&content)) == content.size &&
           (is_pem ? pattern_finds(&certificates, buf_bytes(&content))
                   : !pattern_may_find(&credential, buf_bytes(&content))) &&
           !secrets_find(&arena, buf_bytes(&content)).len;
}

const char *samples_git_settings(Arena *arena, const char *path)
{
    AUTO_BUF Buf content = {0};
    if (!pattern_may_find(&git_settings, bytes_of(path)) || !read_small(path, &content))
        return NULL;
    AUTO_BUF Buf kept = {0};
    Strings lines = text_split(arena, buf_bytes(&content), '\n');
    bool has_header = false;
    VEC_EACH (line, &lines)
        if (strcasestr(*line, "extraheader"))
            has_header = true;
        else
            buf_printf(&kept, "%s\n", *line);
    Bytes masked = secrets_mask(arena, buf_bytes(&kept));
    return has_header || !bytes_equal(masked, buf_bytes(&kept)) ? arena_strdup(arena, masked.data)
                                                                : NULL;
}

/* A .env is the real one wherever it lies. */
bool samples_is_named_so(const char *path, const char *top)
{
    return path_within(path, top) && !text_equal(path_base(path), ".env") &&
           pattern_may_find(&sample, bytes_of(path + strlen(top)));
}

Strings samples_committed(Arena *arena, const char *top, const Strings *paths)
{
    AUTO_OBJECTS ObjectReader reader = {&(GitCall){top, .as_configured = true, .seconds = 10}};
    Strings same = {0};
    VEC_EACH (path, paths)
        if (samples_is_named_so(*path, top))
            strings_printf(arena, &reader.names, "HEAD:%s", *path + strlen(top) + 1);
    for (GitObject object; objects_next(&reader, LARGEST, &object);) {
        AUTO_BUF Buf content = {0};
        const char *path = path_join(arena, top, object.name + strlen("HEAD:"));
        if (objects_is_whole_blob(&object) && read_small(path, &content) &&
            bytes_equal(buf_bytes(&content), object.bytes))
            VEC_PUSH(arena, &same, path);
    }
    return same;
}

#include "engine/explain/service.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <fcntl.h>
#include <sys/param.h>

enum { USUAL_PATIENCE = 60, LONGEST_NAME = 200, LONGEST_KEY = 8192, AGREED_LIMIT = 1024 * 1024 };

#define VULTR_SITE "https://api.vultrinference.com"

/* Without the blanks, carriage return and quotes that an environment file leaves. NULL if empty. */
static char *setting(Arena *arena, const char *name)
{
    const char *value = text_trim(arena, text_or_empty(getenv(name)));
    size_t size = strlen(value);
    if (size >= 2 && strchr("\"'", *value) && value[size - 1] == *value)
        value++, size -= 2;
    return size ? arena_copy(arena, value, size) : NULL;
}

static bool is_one_word(const char *text, size_t longest)
{
    static Pattern printable = {"^[!-~]+$"};
    return strlen(text) <= longest && pattern_finds(&printable, bytes_of(text));
}

bool service_is_model_name(const char *name)
{
    return is_one_word(name, LONGEST_NAME);
}

const char *service_key_variable(ServiceKind kind)
{
    return kind == SERVICE_VULTR ? SERVICE_VULTR_KEY : SERVICE_OTHER_KEY;
}

bool service_keys(Arena *arena, ServiceKeys *keys, Error *error)
{
    for (ServiceKind kind = 0; kind < SERVICE_KINDS; kind++) {
        const char *value = setting(arena, service_key_variable(kind));
        if (value && !is_one_word(value, LONGEST_KEY))
            return error_set(error,
                             "%s holds a space, a line break or another character that no key "
                             "has; set it to the key alone",
                             service_key_variable(kind));
        keys->of[kind] = value;
    }
    return true;
}

/* By plain spellings alone, which no parser of URLs can take for another host. */
ServiceKind service_kind(const char *address)
{
    AUTO_ARENA Arena arena = {0};
    const char *plain = text_lower(&arena, bytes_of(address));
    return path_within(plain, VULTR_SITE) || path_within(plain, VULTR_SITE ":443") ? SERVICE_VULTR
                                                                                   : SERVICE_OTHER;
}

static bool holds_key(const char *text, const ServiceKeys *keys)
{
    for (ServiceKind kind = 0; kind < SERVICE_KINDS; kind++) {
        const char *key = keys->of[kind];
        if (key && strlen(key) >= SERVICE_SHORTEST_SECRET && strstr(text, key))
            return true;
    }
    return false;
}

const char *service_mask_keys(Arena *arena, const char *text, const ServiceKeys *keys)
{
    enum { TELLING_PART = 16 };
    for (ServiceKind kind = 0; kind < SERVICE_KINDS; kind++) {
        Bytes key = bytes_of(text_or_empty(keys->of[kind]));
        size_t size = strlen(text), window = MIN(key.size, TELLING_PART), hidden_to = 0;
        AUTO_BUF Buf out = {0};
        for (size_t at = 0; at < size; at++) {
            if (window >= SERVICE_SHORTEST_SECRET && size - at >= window &&
                memmem(key.data, key.size, text + at, window)) {
                buf_add_text(&out, at >= hidden_to ? "MASKED_KEY" : "");
                hidden_to = at + window;
            }
            if (at >= hidden_to)
                buf_add_char(&out, text[at]);
        }
        text = arena_strdup(arena, buf_text(&out));
    }
    return text;
}

/* A wrong address is never quoted: it may hold a password, or be the key in the wrong variable. */
static bool read_address(char *address, const ServiceKeys *keys, Error *error)
{
    if (!(text_starts(address, "https://") || text_starts(address, "http://")) ||
        !is_one_word(address, LONGEST_NAME))
        return error_set(error, SERVICE_ADDRESS " is not an address; it starts with https:// or "
                                                "http://, as in http://localhost:11434/v1");
    if (strpbrk(address, "@?#\\") || holds_key(address, keys))
        return error_set(error,
                         SERVICE_ADDRESS " may hold only a host, a port and a path; a key "
                                         "goes in %s",
                         service_key_variable(service_kind(address)));
    while (text_ends(address, "/"))
        address[strlen(address) - 1] = '\0';
    if (text_ends(address, "/chat/completions"))
        address[strlen(address) - strlen("/chat/completions")] = '\0';
    return true;
}

bool service_find(Arena *arena, const char *model, Service *service, Error *error)
{
    ServiceKeys keys = {0};
    char *address = setting(arena, SERVICE_ADDRESS), *unit = NULL;
    const char *patience = setting(arena, SERVICE_PATIENCE);
    const char *name = model ? model : setting(arena, SERVICE_MODEL);
    long seconds = patience ? strtol(patience, &unit, 10) : USUAL_PATIENCE;
    if (!service_keys(arena, &keys, error) || (address && !read_address(address, &keys, error)))
        return false;
    if ((text_or_null(unit) && !text_equal(unit, "s")) || seconds < 1 ||
        seconds > SERVICE_MOST_PATIENCE)
        return error_set(error, SERVICE_PATIENCE " must be a number of seconds, from 1 to %d",
                         SERVICE_MOST_PATIENCE);
    if (name && (!service_is_model_name(name) || holds_key(name, &keys)))
        return error_set(error,
                         "%s is not a model's name, which is one word as the service lists it",
                         model ? "the value of --model" : SERVICE_MODEL);
    *service = (Service){address || !keys.of[SERVICE_VULTR] ? address : VULTR_SITE "/v1", name,
                         (int)seconds};
    return true;
}

static const char *agreed_path(Arena *arena)
{
    return path_join(arena, places_find(arena).config, "model-addresses");
}

bool service_is_agreed(const Service *service)
{
    AUTO_ARENA Arena arena = {0};
    Bytes lines = file_content(&arena, agreed_path(&arena), AGREED_LIMIT);
    Strings agreed = text_words(&arena, text_or_empty(lines.data), " \t\r\n");
    return strings_contain(&agreed, service->address);
}

/* One append, so that two consoles cannot lose each other's line. */
bool service_agree(const Service *service, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = agreed_path(&arena);
    if (!folder_make(path_folder(&arena, path), error))
        return false;
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 &&
            fd_write_all(fd, bytes_of(arena_printf(&arena, "%s\n", service->address)))) ||
           error_set(error, "cannot write %s: %m", path);
}

#include "engine/egress/sign_in.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/placeholders.h"

#include <time.h>

enum { LARGEST_FILE = 1024 * 1024, MS_A_SECOND = 1000 };

bool sign_in_read(Arena *arena, const KnownAgent *agent, const Policy *policy, SignIn *sign_in)
{
    const SignInForm *form = &agent->sign_in;
    const char *folder = known_agent_folder(arena, agent, policy);
    *sign_in = (SignIn){agent, file_real_path(arena, path_join(arena, folder, form->file))};
    Bytes text = sign_in->path ? file_content(arena, sign_in->path, LARGEST_FILE) : (Bytes){0};
    sign_in->file = text.data ? json_load_bounded(text, 0, NULL) : NULL;
    sign_in->tokens = form->object ? json_object_get(sign_in->file, form->object) : sign_in->file;
    sign_in->access = arena_strdup(arena, json_text_at(sign_in->tokens, form->access));
    sign_in->refresh = arena_strdup(arena, json_text_at(sign_in->tokens, form->refresh));
    return text_or_null(sign_in->access) &&
           !text_equal(json_text_at(sign_in->file, "auth_mode"), "apikey");
}

void sign_in_free(SignIn *sign_in)
{
    json_decref(sign_in->file);
    *sign_in = (SignIn){0};
}

const char *sign_in_placeholder(Arena *arena, const KnownAgent *agent, const char *field)
{
    return placeholders_named(arena, arena_printf(arena, "%s %s", agent->command, field));
}

static void put(json_t *object, const char *key, const char *text)
{
    if (key && text)
        json_object_set_new(object, key, json_string(text));
}

static void copy_members(Arena *arena, json_t *to, json_t *from, const char *names)
{
    Strings keys = text_words(arena, text_or_empty(names), " ");
    VEC_EACH (key, &keys)
        json_object_set(to, *key, json_object_get(from, *key));
}

/* Without its signature, it says who the user is and proves nothing. */
static const char *unsigned_identity(Arena *arena, const SignIn *sign_in)
{
    const char *field = sign_in->agent->sign_in.identity;
    const char *token = field ? json_text_at(sign_in->tokens, field) : NULL;
    Strings parts = text_words(arena, text_or_empty(token), ".");
    return parts.len == 3 ? arena_printf(arena, "e30.%s.none", parts.items[1]) : NULL;
}

json_t *sign_in_for_cage(const SignIn *sign_in)
{
    AUTO_ARENA Arena arena = {0};
    const KnownAgent *agent = sign_in->agent;
    const SignInForm *form = &agent->sign_in;
    json_t *tokens = mem_require(json_object());
    put(tokens, form->access, sign_in_placeholder(&arena, agent, form->access));
    put(tokens, form->refresh,
        sign_in->refresh ? sign_in_placeholder(&arena, agent, form->refresh) : NULL);
    put(tokens, form->identity, unsigned_identity(&arena, sign_in));
    copy_members(&arena, tokens, sign_in->tokens, form->plain);
    copy_members(&arena, tokens, sign_in->tokens, form->expiry);
    json_t *file = form->object ? mem_require(json_pack("{so}", form->object, tokens)) : tokens;
    copy_members(&arena, file, sign_in->file, "auth_mode last_refresh");
    return file;
}

json_t *sign_in_renew(SignIn *sign_in, json_t *answer, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const KnownAgent *agent = sign_in->agent;
    const SignInForm *form = &agent->sign_in;
    time_t now = time(NULL);
    uint32_t lasts = (uint32_t)json_integer_value(json_object_get(answer, "expires_in"));
    char date[sizeof "2000-01-01T00:00:00Z"] = "";
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
    put(sign_in->tokens, form->access, json_text_at(answer, "access_token"));
    put(sign_in->tokens, form->refresh, json_text_at(answer, "refresh_token"));
    put(sign_in->tokens, form->identity, json_text_at(answer, "id_token"));
    if (form->expiry)
        json_object_set_new(sign_in->tokens, form->expiry,
                            json_integer(((json_int_t)now + lasts) * MS_A_SECOND));
    else
        put(sign_in->file, "last_refresh", date);
    AUTO_FREE char *text = json_compact(sign_in->file);
    if (!file_save(sign_in->path, bytes_of(text), 0600, true, error))
        return NULL;
    json_t *shown = mem_require(json_object());
    put(shown, "access_token", sign_in_placeholder(&arena, agent, form->access));
    put(shown, "refresh_token", sign_in_placeholder(&arena, agent, form->refresh));
    put(shown, "id_token", unsigned_identity(&arena, sign_in));
    copy_members(&arena, shown, answer, "expires_in scope token_type");
    return shown;
}

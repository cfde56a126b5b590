#include "app/shared/folder.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/policy/shared_files.h"

#include <sys/stat.h>

/* Of approvals of one finding, only so many have their signatures checked. */
enum { MOST_FILES = 1000 * 1000, MOST_OF_ONE = 200, ADDRESS_DIGITS = 24 };

void shared_close(Shared *shared)
{
    arena_free(&shared->arena);
}

static void file_under(Arena *arena, Map *map, const char *name, NamedPart part)
{
    Strings **names = (Strings **)map_put(arena, map, shared_file_name_part(name, part));
    *names = *names ? *names : ARENA_NEW(arena, Strings);
    VEC_PUSH(arena, *names, name);
}

void shared_list(Shared *shared)
{
    if (shared->is_listed)
        return;
    shared->is_listed = true;
    Arena *arena = &shared->arena;
    AUTO_FOLDER DIR *folder = opendir(path_join(arena, shared->root, SHARED_APPROVALS));
    FOLDER_EACH (entry, folder) {
        if (!shared_file_is_name(entry->d_name))
            continue;
        const char *name = arena_strdup(arena, entry->d_name);
        if (text_ends(name, SHARED_REVOKED))
            map_add(arena, &shared->revoked, bytes_of(name));
        else
            VEC_PUSH(arena, &shared->names, name);
        /* Past the bound a revocation could be missed. */
        if (shared->names.len + shared->revoked.len > MOST_FILES) {
            shared->names.len = 0;
            return;
        }
    }
    strings_sort(&shared->names);
    VEC_EACH (name, &shared->names) {
        file_under(arena, &shared->by_finding, *name, NAMED_FINDING);
        file_under(arena, &shared->by_path, *name, NAMED_PATH);
    }
}

/* The same by SSH and by HTTPS, and without a user or password. */
static const char *digest_of_address(Arena *arena, const char *url)
{
    static Pattern parts = {"^(?:[\\w+]+://)?(?:[^/@]*@)?([^/:]*)(?::\\d+(?=/))?[:/]*"
                            "(.*?)(?:/?\\.git)?/*$"};
    PatternMatch match;
    if (!url || !pattern_take(&parts, &(Bytes){url, strlen(url)}, &match))
        return NULL;
    const char *address = text_join(arena, match.group[1], '/', match.group[2]);
    return arena_copy(arena, digest_sha256(arena, bytes_of(address)), ADDRESS_DIGITS);
}

static const char *ask(Shared *shared, const char *const *words)
{
    AUTO_ERROR Error unknown = {0};
    return git_line(&shared->arena, shared->root, words, &unknown);
}

static const char *remote(Shared *shared, const char *name)
{
    return digest_of_address(&shared->arena, ask(shared, GIT_WORDS("remote", "get-url", name)));
}

const char *shared_addresses(Shared *shared)
{
    Arena *arena = &shared->arena;
    return arena_printf(arena, "%s %s %s", text_or_empty(digest_of_address(arena, shared->root)),
                        text_or_empty(remote(shared, "origin")),
                        text_or_empty(remote(shared, "upstream")));
}

/* A subtree that was merged in brings another first commit, which is on no first parent's line. */
static const char *find_first_commit(Shared *shared, Error *error)
{
    Strings first;
    if (git_call_lines(
            &shared->arena, &GIT_AS_USER(shared->root),
            GIT_WORDS("rev-list", "--first-parent", "--max-parents=0", shared->base, "--"), &first,
            error) &&
        first.len == 1)
        return first.items[0];
    error_set(error, "this repository has no commit yet, by which it could be known");
    return NULL;
}

void shared_read_base(Shared *shared)
{
    if (shared->knows_base)
        return;
    shared->knows_base = true;
    Arena *arena = &shared->arena;
    AUTO_ERROR Error error = {0};
    const char *first = find_first_commit(shared, &error);
    Strings paths = {0};
    shared->signers = (Signers){arena, bytes_of("")};
    bool ok = first && git_fields(arena, shared->root,
                                  GIT_WORDS("ls-tree", "-r", "-z", "--name-only", "--full-tree",
                                            shared->base, "--", SHARED_FOLDER),
                                  &paths, &error);
    VEC_EACH (path, &paths) {
        if (text_ends(*path, SHARED_REVOKED))
            map_add(arena, &shared->in_base, bytes_of(path_base(*path)));
        if (!text_equal(*path, SHARED_SIGNERS))
            continue;
        const char *blob = arena_printf(arena, "%s:" SHARED_SIGNERS, shared->base);
        shared->signers.allowed = git_call_text(arena, &GIT_AS_USER(shared->root),
                                                GIT_WORDS("cat-file", "blob", blob), &error);
        ok = shared->signers.allowed.data != NULL;
    }
    shared->repository = ok ? first : NULL;
    shared->fault = arena_strdup(arena, error.message);
}

bool shared_is_shallow(Shared *shared)
{
    if (!shared->knows_depth) {
        shared->is_shallow =
            text_equal(ask(shared, GIT_WORDS("rev-parse", "--is-shallow-repository")), "true");
        shared->origin = shared->is_shallow ? remote(shared, "origin") : NULL;
    }
    shared->knows_depth = true;
    return shared->is_shallow;
}

static bool read_intact(Shared *shared, const char *name, SharedFile *file, Seal *seal)
{
    AUTO_BUF Buf content = {0};
    AUTO_FREE char *path = mem_printf("%s/" SHARED_APPROVALS "/%s", shared->root, name);
    AUTO_CLOSE int fd = file_open_unnoticed(path);
    return fd >= 0 && fd_read_all(fd, SHARED_FILE_LIMIT, &content) &&
           shared_file_read(&shared->arena, &shared->pairs, name, buf_bytes(&content), file, seal);
}

bool shared_read(Shared *shared, const char *name, SharedFile *file)
{
    return read_intact(shared, name, file, &(Seal){0});
}

static bool is_listed(Shared *shared, const char *name)
{
    Strings words = text_words(&shared->arena, shared->signers.allowed.data, "\n\r\t ,\"");
    return strings_contain(&words, name);
}

#define ALTERED "was altered after it was signed"

const char *shared_open(Shared *shared, const char *name, SharedFile *file)
{
    Arena *arena = &shared->arena;
    Seal seal;
    if (!read_intact(shared, name, file, &seal))
        return ALTERED;
    shared_read_base(shared);
    if (!shared->repository)
        return arena_printf(arena, "cannot be checked: %s", shared->fault);
    Signed found = signature_check(&shared->signers, seal.text, seal.signature);
    SignatureState state = found.state;
    if (state == SIGNATURE_UNCHECKED)
        return "cannot be checked: ssh-keygen does not run; install OpenSSH's client";
    if (state == SIGNATURE_WRONG)
        return "is forged, or its signature was altered: the key that it names did not sign it";
    bool is_here = text_equal(file->repository, shared->repository);
    if (!is_here && !shared_is_shallow(shared))
        return "was copied from another repository";
    if (!is_here && !(shared->origin && text_is_among(shared->origin, file->addresses)))
        return "may be from another repository: this clone is shallow, and its origin is not the "
               "signer's; run `git fetch --unshallow`";
    if (state == SIGNATURE_TRUSTED) {
        file->by = found.name;
        return NULL;
    }
    if (is_listed(shared, file->by))
        return arena_printf(arena, "is forged: it names %s, and its key is an untrusted one",
                            file->by);
    return arena_printf(arena, "is untrusted: %s is not in " SHARED_SIGNERS " at the base commit",
                        file->by);
}

const char *shared_revocation(Shared *shared, SharedFile approval)
{
    Arena *arena = &shared->arena;
    shared_list(shared);
    if (!shared->revoked.len &&
        (shared->knows_base ? !shared->in_base.len : !folder_has(shared->root, SHARED_FOLDER)))
        return NULL;
    approval.revokes = true;
    const char *name = shared_file_name(arena, &approval);
    SharedFile file;
    if (map_get(&shared->revoked, bytes_of(name)) && !shared_open(shared, name, &file))
        return arena_printf(arena, "was revoked by %s at %s%s%s", file.by,
                            clock_shown(arena, file.at), file.note ? ": " : "",
                            text_or_empty(file.note));
    shared_read_base(shared);
    return map_get(&shared->in_base, bytes_of(name)) ? "was revoked in the base commit" : NULL;
}

/* Those that are filed under one part of this name, and have another in common with it. */
static Strings named(Shared *shared, const char *like, NamedPart filed, NamedPart other)
{
    const Strings *all = map_get(filed == NAMED_PATH ? &shared->by_path : &shared->by_finding,
                                 shared_file_name_part(like, filed));
    Strings found = {0};
    for (size_t at = 0; all && at < all->len && found.len < MOST_OF_ONE; at++)
        if (bytes_equal(shared_file_name_part(all->items[at], other),
                        shared_file_name_part(like, other)))
            VEC_PUSH(&shared->arena, &found, all->items[at]);
    return found;
}

void shared_prepare(Shared *shared, const char *path)
{
    shared_list(shared);
    if (shared->knows_base || !shared->names.len)
        return;
    const char *digest = digest_sha256(&shared->arena, bytes_of(path));
    const char *like = shared_file_name(
        &shared->arena, &(SharedFile){.path = path, .fingerprint = digest, .source = digest});
    Strings names = named(shared, like, NAMED_PATH, NAMED_PATH);
    if (names.len)
        (void)shared_open(shared, names.items[0], &(SharedFile){0});
}

static bool is_for(Shared *shared, const SharedFile *file, const SharedFile *wanted)
{
    return text_equal(file->fingerprint, wanted->fingerprint) &&
           (text_equal(file->path, wanted->path) ||
            (text_equal(file->source, wanted->source) &&
             lstat(path_join(&shared->arena, shared->root, file->path), &(struct stat){0}) != 0));
}

static void blame(Shared *shared, SharedAnswer *answer, const char *fault, const char *name)
{
    answer->fault = arena_printf(&shared->arena, "its shared approval %s (" SHARED_APPROVALS "/%s)",
                                 fault, name);
}

SharedAnswer shared_find(Shared *shared, const SharedFile *wanted)
{
    Arena *arena = &shared->arena;
    SharedAnswer answer = {0};
    SharedFile file;
    shared_list(shared);
    if (!shared->names.len)
        return answer;
    const char *like = shared_file_name(arena, wanted);
    Strings names = named(shared, like, NAMED_FINDING, NAMED_PATH);
    bool is_own = names.len;
    if (!is_own)
        names = named(shared, like, NAMED_FINDING, NAMED_SOURCE);
    VEC_EACH (name, &names) {
        const char *fault = shared_open(shared, *name, &file);
        if (fault ? !is_own : !is_for(shared, &file, wanted))
            continue;
        const char *revoked = fault ? NULL : shared_revocation(shared, file);
        if (revoked)
            answer.fault = arena_printf(arena, "its shared approval %s", revoked);
        else if (!fault)
            VEC_PUSH(arena, &answer.standing, file);
        else if (!answer.is_revoked)
            blame(shared, &answer, fault, *name);
        answer.is_revoked |= revoked != NULL;
    }
    /* One that was edited to fit this finding still has the name of another in the file. */
    Strings others = names.len ? (Strings){0} : named(shared, like, NAMED_PATH, NAMED_PATH);
    VEC_EACH (name, &others)
        if (!shared_read(shared, *name, &file))
            blame(shared, &answer, ALTERED, *name);
    return answer;
}

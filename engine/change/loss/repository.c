#include "engine/change/loss/repository.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/loss/caged_git.h"
#include "engine/change/loss/commits.h"
#include "engine/git/objects.h"
#include "engine/sandbox/reader.h"

enum { FEW_PATHS = 64, MOST_COMMITTED = 256 << 20 };

typedef struct Repository {
    GitFolders before, after;
    const char *top; /* of its working tree, as the files asked about lie */
    VEC(Restorable *) asked;
    VEC(NewBytes) brought;
    int line;
    bool is_noted, moves_refs, drops_objects, rewrites_objects;
} Repository;

typedef struct {
    CagedGit git;
    const Repository *repository;
    Map kept; /* ids that the repository will reach */
} Inquiry;

static Content entry_of(const Future *future, const char *folder, const char *name)
{
    return future_at(future, path_join(future->arena, folder, name));
}

static GitFolders folders_at(const Future *future, const char *own)
{
    Arena *arena = future->arena;
    if (!own || !entry_of(future, own, "HEAD").place)
        return (GitFolders){0};
    /* What the changes put there could lead anywhere. */
    const char *way = map_get(&future->placed, bytes_of(path_join(arena, own, "commondir")))
                          ? ""
                          : future_text(future, own, "commondir");
    const char *common = path_normal(arena, path_join(arena, own, way));
    return S_ISDIR(entry_of(future, common, "objects").mode) ? (GitFolders){own, common}
                                                             : (GitFolders){0};
}

/* `folder` is one of now, or with `is_after` one of the future. NULL if it is no repository's. */
static Repository *repository_at(Repositories *all, const char *folder, bool is_after)
{
    const Future *future = all->future, now = {future->arena};
    Arena *arena = future->arena;
    Content content = future_at(is_after ? future : &now, folder);
    if (!S_ISDIR(content.mode))
        return NULL;
    GitFolders before = folders_at(&now, content.file);
    const char *key = before.own ? before.own : arena_printf(arena, "+%s", folder);
    Repository *known = map_get(&all->by_key, bytes_of(key));
    /* A folder of the user's files does not become one by getting a HEAD. */
    if (known || (!before.own && (!is_after || (content.file && !text_ends(folder, "/.git")))))
        return known;
    GitFolders after = folders_at(future, before.own ? future_place(future, before.own) : folder);
    if (!before.own && !after.own)
        return NULL;
    known = ARENA_COPY(arena, &(Repository){before, after});
    VEC_PUSH(arena, &all->all, known);
    return *map_put(arena, &all->by_key, bytes_of(key)) = known;
}

typedef struct {
    Repository *repository;
    const char *folder;
} Holder;

typedef enum { AS_WAS, AS_WILL_BE, AS_WORKING_TREE } Holding;

static Repository *repository_held(Repositories *all, const char *folder, Holding holding)
{
    const Future now = {all->future->arena};
    if (holding != AS_WORKING_TREE)
        return text_ends(folder, ".git") || strstr(folder, "/.git/modules/")
                   ? repository_at(all, folder, holding == AS_WILL_BE)
                   : NULL;
    const char *link = future_text(&now, folder, ".git");
    const char *own = text_starts(link, "gitdir: ") ? link + strlen("gitdir: ") : ".git";
    own = path_normal(now.arena, path_join(now.arena, folder, own));
    Repository *repository = repository_at(all, own, false);
    return repository ? repository : repository_at(all, own, true);
}

/* The nearest at or above this folder. */
static Holder holder_of(Repositories *all, const char *folder, Holding holding)
{
    Arena *arena = all->future->arena;
    Bytes key = bytes_of(arena_printf(arena, "%d%s", holding, folder));
    Holder *holder = map_get(&all->by_folder, key);
    if (holder)
        return *holder;
    Holder found = {repository_held(all, folder, holding), folder};
    if (!found.repository && folder[1])
        found = holder_of(all, path_folder(arena, folder), holding);
    *map_put(arena, &all->by_folder, key) = ARENA_COPY(arena, &found);
    return found;
}

static bool note_side(Repositories *all, const Change *change, const char *path, Holding holding)
{
    bool is_folder = S_ISDIR((holding == AS_WAS ? change->before : change->after).mode);
    Holder holder = {0};
    if (strstr(path, ".git"))
        holder = holder_of(all, is_folder ? path : path_folder(all->future->arena, path), holding);
    Repository *repository = holder.repository;
    if (!repository)
        return false;
    const char *name = path + strlen(holder.folder);
    repository->is_noted = true;
    if (change->kind == CHANGE_MODE)
        return true;
    if (holding == AS_WAS && text_starts(name, "/objects/") && !is_folder &&
        !text_starts(name, "/objects/info/")) {
        repository->drops_objects = true;
        repository->rewrites_objects |= change->after.place && !change_keeps_bytes(change);
    }
    if (repository->drops_objects || text_starts(name, "/refs") || text_starts(name, "/reftable") ||
        text_is_among(name, "/HEAD /packed-refs /shallow /logs/refs/stash /objects /commondir")) {
        repository->moves_refs = true;
        repository->line = repository->line ? repository->line : change->line;
    }
    return true;
}

bool repositories_note(Repositories *repositories, const Change *change)
{
    Arena *arena = repositories->future->arena;
    bool was_inside = change->before.place &&
                      note_side(repositories, change, change_old_path(arena, change), AS_WAS);
    bool is_inside = change->after.place &&
                     note_side(repositories, change, change_path(arena, change), AS_WILL_BE);
    return change->before.place ? was_inside : is_inside;
}

void repositories_ask(Repositories *repositories, Restorable *file)
{
    Arena *arena = repositories->future->arena;
    Holder holder = holder_of(repositories, path_folder(arena, file->path), AS_WORKING_TREE);
    Repository *repository = holder.repository;
    if (!repository || strpbrk(file->path, "\r\n") ||
        (repository->top && !text_equal(repository->top, holder.folder)))
        return;
    repository->top = holder.folder;
    VEC_PUSH(arena, &repository->asked, file);
}

void repositories_ask_whence(Repositories *repositories, const char *path, NewBytes bytes)
{
    Arena *arena = repositories->future->arena;
    Holder holder = holder_of(repositories, path_folder(arena, path), AS_WORKING_TREE);
    if (holder.repository && holder.repository->is_noted && holder.repository->before.own &&
        !strpbrk(bytes.file, "\r\n"))
        VEC_PUSH(arena, &holder.repository->brought, bytes);
}

static Bytes name_in_tree(const Repository *repository, const Restorable *file)
{
    return bytes_of(path_from(file->path, repository->top));
}

/* Notes the ids of a listing as kept, and by their paths. For a few files it asks only for those.
 */
static void list_blobs(Inquiry *inquiry, const GitCall *side, const char *const *command,
                       bool wants_all, Map *ids)
{
    Arena *arena = inquiry->git.arena;
    const Repository *repository = inquiry->repository;
    Strings words = {0}, entries;
    strings_add_words(arena, &words, command);
    VEC_EACH (file, &repository->asked)
        if (!wants_all && repository->asked.len <= FEW_PATHS)
            VEC_PUSH(arena, &words, name_in_tree(repository, *file).data);
    VEC_PUSH(arena, &words, NULL);
    (void)caged_git_ask(&inquiry->git, side, words.items, NULL, &entries);
    VEC_EACH (entry, &entries) {
        if (strlen(*entry) < strlen("100644 "))
            continue;
        const char *id = *entry + strlen("100644 "), *path = strchr(*entry, '\t');
        id += text_starts(id, "blob ") ? strlen("blob ") : 0;
        id = text_until(arena, id, " \t");
        map_add(arena, &inquiry->kept, bytes_of(id));
        *map_put(arena, ids, bytes_of(path ? path + 1 : "")) = (void *)id;
    }
}

/* This only reads the files, so it needs no cage. */
static Strings hash_files(CagedGit *git, GitCall side, const Strings *paths)
{
    Strings hashes = {0};
    side.last_step = NULL;
    if (paths->len)
        (void)caged_git_ask(git, &side, GIT_WORDS("hash-object", "--no-filters", "--stdin-paths"),
                            paths, &hashes);
    return hashes;
}

/* Those of the ids that git has. */
static Map find_objects(CagedGit *git, const GitCall *side, const Strings *ids)
{
    GitObjects found = {0};
    Map present = {0};
    (void)objects_find(git->arena, side, ids, &found, &git->error);
    VEC_EACH (object, &found)
        map_add(git->arena, &present, bytes_of(object->name));
    return present;
}

static void answer_whence(CagedGit *git, const Repository *repository)
{
    Strings files = {0};
    VEC_EACH (bytes, &repository->brought)
        VEC_PUSH(git->arena, &files, bytes->file);
    Strings hashes = hash_files(git, git->before, &files);
    Map present = find_objects(git, &git->before, &hashes);
    for (size_t at = 0; hashes.len == files.len && at < hashes.len; at++)
        *repository->brought.items[at].was_in_git = map_get(&present, bytes_of(hashes.items[at]));
}

/* What HEAD had is put in `lasting`. */
static void answer(Inquiry *inquiry, bool keeps_head, Arena *lasting)
{
    CagedGit *git = &inquiry->git;
    const Repository *repository = inquiry->repository;
    const GitCall *after = git->after.git_dir ? &git->after : &git->before;
    Map committed = {0}, staged = {0};
    if (keeps_head && repository->before.own)
        list_blobs(inquiry, &git->before, GIT_WORDS("ls-tree", "-z", "-r", "HEAD", "--"), false,
                   &committed);
    list_blobs(inquiry, after, GIT_WORDS("ls-files", "-z", "-s", "--"), repository->is_noted,
               &staged);
    Strings paths = {0};
    VEC(Restorable *) hashed = {0}, unrestorable = {0};
    VEC_EACH (file, &repository->asked) {
        Bytes name = name_in_tree(repository, *file);
        if (repository->is_noted || map_get(&committed, name) || map_get(&staged, name)) {
            VEC_PUSH(git->arena, &paths, (*file)->path);
            VEC_PUSH(git->arena, &hashed, *file);
        }
    }
    Strings hashes = hash_files(git, *after, &paths);
    /* A changed index may name a blob that is not there. */
    Map present = repository->is_noted ? find_objects(git, after, &hashes) : inquiry->kept;
    AUTO_OBJECTS ObjectReader reader = {after};
    for (size_t at = 0; at < hashes.len && at < hashed.len; at++) {
        Restorable *file = hashed.items[at];
        Bytes hash = bytes_of(hashes.items[at]);
        const char *id = map_get(&committed, name_in_tree(repository, file));
        file->is_restorable = map_get(&inquiry->kept, hash) && map_get(&present, hash);
        if (!file->is_restorable && file->wants_committed && id) {
            VEC_PUSH(git->arena, &reader.names, id);
            VEC_PUSH(git->arena, &unrestorable, file);
        }
    }
    size_t room = MOST_COMMITTED;
    GitObject object;
    VEC_EACH (file, &unrestorable)
        if (objects_next(&reader, room, &object) && objects_is_whole_blob(&object)) {
            (*file)->committed = arena_bytes(lasting, object.bytes);
            room -= object.size;
        }
}

static void inquire(Repositories *all, Repository *repository, Arena *arena,
                    RepositoryImpact *impact)
{
    AUTO_ARENA Arena scratch = {0};
    const Future *future = all->future;
    Inquiry inquiry = {{&scratch}, repository};
    CagedGit *git = &inquiry.git;
    GitFolders before = repository->before, after = repository->after;
    bool is_shared = before.own && !text_equal(before.own, before.common) &&
                     future_alters(future, before.common);
    bool compares = repository->moves_refs || is_shared;
    repository->is_noted |= is_shared;
    if (!compares && !repository->brought.len && (!repository->asked.len || !after.own))
        return;
    Strings faults, new_objects = {0};
    bool shows_after = !before.own || repository->is_noted;
    bool is_read =
        caged_git_open(git, all->policy, future, before, shows_after ? after : (GitFolders){0}) &&
        (!repository->drops_objects || !after.own ||
         caged_git_ask(git, &git->after,
                       GIT_WORDS("fsck", "--no-dangling", "--no-reflogs",
                                 repository->rewrites_objects ? "--full" : "--connectivity-only"),
                       NULL, &faults)) &&
        (!compares ||
         commits_compare(git, arena, impact, repository->asked.len ? &new_objects : NULL));
    VEC_EACH (id, &new_objects)
        map_add(&scratch, &inquiry.kept, bytes_of(*id));
    if (is_read && repository->asked.len && after.own)
        answer(&inquiry, !impact->lost.count, future->arena);
    if (is_read)
        answer_whence(git, repository);
    else if (compares && before.own)
        impact->loss = arena_printf(arena, "may lose commits, since git cannot read it (%s)",
                                    caged_git_cause(git));
    caged_git_close(git);
}

void repositories_judge(Repositories *repositories, Arena *arena, Impacts *impacts)
{
    GitFolders made = {0};
    VEC_EACH (each, &repositories->all)
        made = (*each)->before.own ? made : (*each)->after;
    VEC_EACH (each, &repositories->all) {
        Repository *repository = *each;
        bool is_noted = repository->is_noted;
        const char *path = repository->after.own ? repository->after.own : repository->before.own;
        RepositoryImpact impact = {arena_strdup(arena, path), .line = repository->line};
        /* One that is removed may have been copied or cloned first. */
        repository->after = repository->after.own ? repository->after : made;
        inquire(repositories, repository, arena, &impact);
        if (is_noted)
            VEC_PUSH(arena, &impacts->repositories, impact);
    }
}

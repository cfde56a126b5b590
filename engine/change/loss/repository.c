#include "engine/change/loss/repository.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/change/loss/loaded.h"
#include "engine/git/objects.h"
#include "engine/sandbox/reader.h"

#include <inttypes.h>
#include <unistd.h>

enum { SECONDS = 120, SHORT_ID = 7, FEW_PATHS = 64, MOST_COMMITTED = 256 << 20 };

/* A worktree has a HEAD and an index of its `own`. Both are NULL on a side that has no repository.
 */
typedef struct {
    const char *own, *common;
} GitFolders;

typedef struct Repository {
    GitFolders before, after;
    const char *top; /* of its working tree, as the files asked about lie */
    VEC(Restorable *) asked;
    VEC(NewBytes) brought;
    int line;
    bool is_noted, moves_refs, drops_objects, rewrites_objects;
} Repository;

/* One side of a repository, as git is shown it. */
typedef struct {
    GitCall git;
    Strings refs; /* each an id, a space and a name */
    const char *head;
    bool is_detached;
} GitView;

typedef struct {
    Arena *arena;
    const Future *future;
    Repository *repository;
    Reader reader;
    GitView before, after;
    Map kept; /* ids that the repository will reach */
    Error error;
} Inquiry;

static Content entry_of(const Future *future, const char *folder, const char *name)
{
    return future_at(future, path_join(future->arena, folder, name));
}

/* Without its last line end. "" if it is not there, or is long. */
static const char *text_in(const Future *future, const char *folder, const char *name)
{
    enum { LONGEST = 1 << 20 };
    AUTO_LOADED Loaded file = loaded_of(entry_of(future, folder, name));
    return file.bytes.size > LONGEST
               ? ""
               : text_trim(future->arena, arena_bytes(future->arena, file.bytes).data);
}

static GitFolders folders_at(const Future *future, const char *own)
{
    Arena *arena = future->arena;
    if (!own || !entry_of(future, own, "HEAD").place)
        return (GitFolders){0};
    /* What the changes put there could lead anywhere. */
    const char *way = map_get(&future->placed, bytes_of(path_join(arena, own, "commondir")))
                          ? ""
                          : text_in(future, own, "commondir");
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
    *(known = ARENA_NEW(arena, Repository)) = (Repository){before, after};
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
    const char *link = text_in(&now, folder, ".git");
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
    *(holder = ARENA_NEW(arena, Holder)) = found;
    *map_put(arena, &all->by_folder, key) = holder;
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

typedef struct {
    Inquiry *inquiry;
    const Future *future;
    const char *from, *to;
    bool is_own;
} Mirroring;

/* A link that the changes bring is left out, and so is whatever could lead git elsewhere. */
static bool mirror(void *context, const char *path, Content content, const Change *change)
{
    const Mirroring *mirroring = context;
    const char *name = path + strlen(mirroring->from) + 1;
    bool is_shown =
        mirroring->is_own
            ? text_equal(name, "index") || text_starts(name, "sharedindex.")
            : (path_within(name, "objects") && !path_within(name, "objects/info")) ||
                  path_within(name, "refs") || path_within(name, "reftable") ||
                  text_is_among(name, "packed-refs shallow logs logs/refs logs/refs/stash");
    if (!is_shown || content.place != CONTENT_ON_DISK ||
        (change && (change->is_secret || !(S_ISREG(content.mode) || S_ISDIR(content.mode)))))
        return false;
    AUTO_FREE char *link = mem_printf("%s/%s", mirroring->to, name);
    if (S_ISDIR(content.mode) &&
        (!content.file || !strchr(name, '/') || future_alters(mirroring->future, path) ||
         future_alters(mirroring->future, content.file)))
        return mkdir(link, S_IRWXU) == 0;
    if (symlink(content.file, link) == 0 && (change || !strchr(name, '/') || mirroring->is_own))
        reader_grant(&mirroring->inquiry->reader, content.file);
    return false;
}

/* Only how it stores things is taken over from its settings. */
static const char *settings_for(const Future *future, const char *folder)
{
    static Pattern sha256 = {"(?i)objectformat\\s*=\\s*sha256"};
    static Pattern reftable = {"(?i)refstorage\\s*=\\s*reftable"};
    Bytes own = bytes_of(text_in(future, folder, "config"));
    return arena_printf(future->arena,
                        "[core]\nrepositoryformatversion = 1\nbare = false\ncommitGraph = false\n"
                        "multiPackIndex = false\n[pack]\nuseBitmaps = false\n[extensions]\n%s%s",
                        pattern_finds(&sha256, own) ? "objectformat = sha256\n" : "",
                        pattern_finds(&reftable, own) ? "refstorage = reftable\n" : "");
}

static bool build_view(Inquiry *inquiry, const Future *future, GitFolders folders, GitView *view)
{
    Arena *arena = inquiry->arena;
    const char *folder = path_join(arena, inquiry->reader.scratch.temp,
                                   view == &inquiry->before ? "before" : "after");
    const char *head = text_in(future, folders.own, "HEAD");
    *view = (GitView){{.git_dir = folder,
                       .seconds = SECONDS,
                       .last_step = reader_enter,
                       .context = &inquiry->reader},
                      .is_detached = !text_starts(head, "ref:")};
    VEC_PUSH(arena, &view->git.variables, "GIT_LITERAL_PATHSPECS=1");
    VEC_PUSH(arena, &view->git.variables, "GIT_CONFIG_GLOBAL=/dev/null");
    if (mkdir(folder, S_IRWXU) < 0)
        return error_set(&inquiry->error, "cannot make %s: %m", folder);
    future_walk(future, folders.own, mirror,
                &(Mirroring){inquiry, future, folders.own, folder, true});
    future_walk(future, folders.common, mirror,
                &(Mirroring){inquiry, future, folders.common, folder});
    return file_create(path_join(arena, folder, "HEAD"), bytes_of(head), S_IRUSR,
                       &inquiry->error) &&
           file_create(path_join(arena, folder, "config"),
                       bytes_of(settings_for(future, folders.common)), S_IRUSR, &inquiry->error);
}

/* Its answer's lines, or its fields if the second word is -z. To find nothing is no failure. */
static bool ask(Inquiry *inquiry, const GitCall *git, const char *const *words,
                const Strings *input, Strings *pieces)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    const char *lines = input ? text_join_all(inquiry->arena, input, "\n") : "";
    bool answered = git_call(git, words, bytes_of(lines), GIT_LIST_LIMIT, &answer, &inquiry->error);
    *pieces = text_split(inquiry->arena, buf_bytes(&answer.out),
                         text_equal(words[1], "-z") ? '\0' : '\n');
    return answered || (answer.exit == 1 && !answer.said.size && !answer.out.size);
}

static const char *id_of(Arena *arena, const char *ref)
{
    return arena_copy(arena, ref, strcspn(ref, " "));
}

static const char *name_of(const char *ref)
{
    return ref + strcspn(ref, " ") + (strchr(ref, ' ') != NULL);
}

static bool read_refs(Inquiry *inquiry, GitView *view)
{
    Strings refs, stashes = {0};
    if (view->git.git_dir &&
        !ask(inquiry, &view->git, GIT_WORDS("show-ref", "--head"), NULL, &refs))
        return false;
    for (size_t at = 0; view->git.git_dir && at < refs.len; at++) {
        const char *ref = refs.items[at], *name = name_of(ref);
        view->head = text_equal(name, "HEAD") ? id_of(inquiry->arena, ref) : view->head;
        if (text_equal(name, "refs/stash") &&
            !ask(inquiry, &view->git, GIT_WORDS("rev-list", "-g", name), NULL, &stashes))
            return false;
        if (!text_equal(name, "refs/stash") || !stashes.len)
            VEC_PUSH(inquiry->arena, &view->refs, ref);
    }
    VEC_EACH (id, &stashes)
        VEC_PUSH(inquiry->arena, &view->refs,
                 arena_printf(inquiry->arena, "%s stash@{%td}", *id, id - stashes.items));
    return true;
}

/* What only a remote's branch reaches is safe while that stands, and is no loss when it goes. A
 * detached HEAD keeps nothing but what it alone kept before. */
static void add_tips(const Inquiry *inquiry, const GitView *view, bool excludes, Strings *tips)
{
    VEC_EACH (ref, &view->refs) {
        const char *name = name_of(*ref);
        bool counts = text_equal(name, "HEAD")
                          ? inquiry->before.is_detached || excludes == (view == &inquiry->before)
                      : text_starts(name, "refs/remotes/")
                          ? excludes
                          : text_starts(name, "refs/heads/") || text_starts(name, "refs/tags/") ||
                                text_starts(name, "stash@") || text_equal(name, "refs/stash");
        if (counts)
            VEC_PUSH(inquiry->arena, tips,
                     arena_printf(inquiry->arena, "%s%s", excludes ? "^" : "",
                                  id_of(inquiry->arena, *ref)));
    }
}

/* Those that only `view` reaches. git is lent the objects of both sides for that. */
static bool list_commits(Inquiry *inquiry, const GitView *view, const GitView *other, Arena *arena,
                         Commits *commits)
{
    Strings tips = {0}, lines;
    add_tips(inquiry, view, false, &tips);
    if (!tips.len)
        return true;
    add_tips(inquiry, other, true, &tips);
    GitCall git = view->git;
    git.variables = (Strings){0};
    strings_add_all(inquiry->arena, &git.variables, &view->git.variables);
    if (other->git.git_dir)
        VEC_PUSH(inquiry->arena, &git.variables,
                 arena_printf(inquiry->arena, "GIT_ALTERNATE_OBJECT_DIRECTORIES=\"%s/objects\"",
                              other->git.git_dir));
    if (!ask(inquiry, &git, GIT_WORDS("rev-list", "--count", "--stdin"), &tips, &lines))
        return false;
    commits->count = lines.len ? strtoull(lines.items[0], NULL, 10) : 0;
    const char *most = arena_printf(inquiry->arena, "-%d", IMPACT_COMMITS);
    if (!commits->count)
        return true;
    if (!ask(inquiry, &git, GIT_WORDS("rev-list", "--oneline", most, "--stdin"), &tips, &lines))
        return false;
    VEC_EACH (line, &lines)
        VEC_PUSH(arena, &commits->newest, arena_strdup(arena, *line));
    if (view != &inquiry->after || !inquiry->repository->asked.len)
        return true;
    if (!ask(inquiry, &git, GIT_WORDS("rev-list", "--objects", "--no-object-names", "--stdin"),
             &tips, &lines))
        return false;
    VEC_EACH (id, &lines)
        *map_put(inquiry->arena, &inquiry->kept, bytes_of(*id)) = inquiry;
    return true;
}

static void compare_refs(Inquiry *inquiry, Arena *arena, RepositoryImpact *impact)
{
    Map old = {0};
    VEC_EACH (ref, &inquiry->before.refs)
        *map_put(inquiry->arena, &old, bytes_of(name_of(*ref))) = (void *)*ref;
    VEC_EACH (ref, &inquiry->after.refs) {
        void **was = map_put(inquiry->arena, &old, bytes_of(name_of(*ref)));
        if (!text_equal(*was, *ref))
            VEC_PUSH(arena, &impact->refs,
                     (RefImpact){arena_strdup(arena, name_of(*ref)),
                                 *was ? arena_printf(arena, "%.*s", SHORT_ID, (char *)*was) : NULL,
                                 arena_printf(arena, "%.*s", SHORT_ID, *ref)});
        *was = NULL;
    }
    VEC_EACH (ref, &inquiry->before.refs)
        if (map_get(&old, bytes_of(name_of(*ref))))
            VEC_PUSH(arena, &impact->refs,
                     (RefImpact){arena_strdup(arena, name_of(*ref)),
                                 arena_printf(arena, "%.*s", SHORT_ID, *ref)});
}

static bool compare_history(Inquiry *inquiry, Arena *arena, RepositoryImpact *impact)
{
    const Repository *repository = inquiry->repository;
    Strings faults;
    if (!read_refs(inquiry, &inquiry->before) || !read_refs(inquiry, &inquiry->after) ||
        (repository->drops_objects && repository->after.own &&
         !ask(inquiry, &inquiry->after.git,
              GIT_WORDS("fsck", "--no-dangling", "--no-reflogs",
                        repository->rewrites_objects ? "--full" : "--connectivity-only"),
              NULL, &faults)) ||
        !list_commits(inquiry, &inquiry->before, &inquiry->after, arena, &impact->lost) ||
        !list_commits(inquiry, &inquiry->after, &inquiry->before, arena, &impact->added))
        return false;
    compare_refs(inquiry, arena, impact);
    if (impact->lost.newest.len)
        impact->loss = arena_printf(
            arena, "loses %s that no branch, tag or stash reaches any more: %s%s",
            text_counted(arena, impact->lost.count, "commit", "commits"),
            impact->lost.newest.items[0], impact->lost.count > 1 ? ", and older ones" : "");
    return true;
}

static Bytes name_in_tree(const Repository *repository, const Restorable *file)
{
    return bytes_of(file->path + strlen(repository->top) + (repository->top[1] != '\0'));
}

/* Notes the ids of a listing as kept, and by their paths. For a few files it asks only for those.
 */
static void list_blobs(Inquiry *inquiry, const GitView *view, const char *const *command,
                       bool wants_all, Map *ids)
{
    Arena *arena = inquiry->arena;
    const Repository *repository = inquiry->repository;
    Strings words = {0}, entries;
    strings_add_words(arena, &words, command);
    VEC_EACH (file, &repository->asked)
        if (!wants_all && repository->asked.len <= FEW_PATHS)
            VEC_PUSH(arena, &words, name_in_tree(repository, *file).data);
    VEC_PUSH(arena, &words, NULL);
    (void)ask(inquiry, &view->git, words.items, NULL, &entries);
    VEC_EACH (entry, &entries) {
        const char *id = name_of(*entry), *path = strchr(*entry, '\t');
        id += text_starts(id, "blob ") ? strlen("blob ") : 0;
        id = arena_copy(arena, id, strcspn(id, " \t"));
        *map_put(arena, &inquiry->kept, bytes_of(id)) = inquiry;
        *map_put(arena, ids, bytes_of(path ? path + 1 : "")) = (void *)id;
    }
}

static bool take_committed(const GitObject *object, Bytes bytes, void *context)
{
    Inquiry *inquiry = context;
    Bytes *kept = map_get(&inquiry->kept, bytes_of(object->name));
    *kept = arena_bytes(inquiry->future->arena, bytes);
    return true;
}

/* `ids` has the blob that each question rests on. An index may name one that is not there. */
static void fetch_blobs(Inquiry *inquiry, const GitView *view, const char **ids)
{
    const Repository *repository = inquiry->repository;
    Arena *arena = inquiry->arena;
    Strings names = {0};
    GitObjects found = {0}, wanted = {0};
    for (size_t at = 0; at < repository->asked.len; at++)
        if (ids[at] && (repository->is_noted || !repository->asked.items[at]->is_restorable))
            VEC_PUSH(arena, &names, ids[at]);
    if (!names.len)
        return;
    (void)objects_find(arena, &view->git, &names, &found, &inquiry->error);
    inquiry->kept = (Map){0};
    VEC_EACH (object, &found)
        *map_put(arena, &inquiry->kept, bytes_of(object->name)) = ARENA_NEW(arena, Bytes);
    size_t size = 0, next = 0;
    for (size_t at = 0; at < repository->asked.len; at++) {
        Restorable *file = repository->asked.items[at];
        if (!ids[at] || (!repository->is_noted && file->is_restorable))
            continue;
        const GitObject *object =
            next < found.len && found.items[next].name == ids[at] ? &found.items[next++] : NULL;
        file->is_restorable &= object != NULL;
        if (object && !file->is_restorable && (size += object->size) <= MOST_COMMITTED)
            VEC_PUSH(arena, &wanted, *object);
    }
    (void)objects_read(&view->git, &wanted, take_committed, inquiry, &inquiry->error);
    for (size_t at = 0; at < repository->asked.len; at++) {
        const Bytes *bytes = ids[at] ? map_get(&inquiry->kept, bytes_of(ids[at])) : NULL;
        repository->asked.items[at]->committed = bytes ? *bytes : (Bytes){0};
    }
}

/* This only reads the files, so it needs no cage. */
static Strings hash_files(Inquiry *inquiry, const GitView *view, const Strings *paths)
{
    Strings hashes = {0};
    GitCall uncaged = view->git;
    uncaged.last_step = NULL;
    if (paths->len)
        (void)ask(inquiry, &uncaged, GIT_WORDS("hash-object", "--no-filters", "--stdin-paths"),
                  paths, &hashes);
    return hashes;
}

static void answer_whence(Inquiry *inquiry)
{
    const Repository *repository = inquiry->repository;
    Strings files = {0};
    GitObjects found = {0};
    VEC_EACH (bytes, &repository->brought)
        VEC_PUSH(inquiry->arena, &files, bytes->file);
    Strings hashes = hash_files(inquiry, &inquiry->before, &files);
    if (hashes.len && hashes.len == files.len)
        (void)objects_find(inquiry->arena, &inquiry->before.git, &hashes, &found, &inquiry->error);
    for (size_t at = 0, next = 0; at < hashes.len && next < found.len; at++)
        next += *repository->brought.items[at].was_in_git =
            found.items[next].name == hashes.items[at];
}

static void answer(Inquiry *inquiry, bool keeps_head)
{
    Arena *arena = inquiry->arena;
    const Repository *repository = inquiry->repository;
    const GitView *after = inquiry->after.git.git_dir ? &inquiry->after : &inquiry->before;
    Map committed = {0}, staged = {0};
    if (keeps_head && repository->before.own)
        list_blobs(inquiry, &inquiry->before, GIT_WORDS("ls-tree", "-z", "-r", "HEAD", "--"), false,
                   &committed);
    list_blobs(inquiry, after, GIT_WORDS("ls-files", "-z", "-s", "--"), repository->is_noted,
               &staged);
    Strings paths = {0};
    VEC_EACH (file, &repository->asked) {
        Bytes name = name_in_tree(repository, *file);
        if (repository->is_noted || map_get(&committed, name) || map_get(&staged, name))
            VEC_PUSH(arena, &paths, (*file)->path);
    }
    Strings hashes = hash_files(inquiry, after, &paths);
    const char **ids = arena_alloc(arena, repository->asked.len * sizeof *ids);
    for (size_t at = 0, next = 0;
         at < repository->asked.len && next < hashes.len && next < paths.len; at++) {
        Restorable *file = repository->asked.items[at];
        if (paths.items[next] != file->path)
            continue;
        const char *hash = hashes.items[next++];
        file->is_restorable = map_get(&inquiry->kept, bytes_of(hash));
        ids[at] = file->is_restorable     ? hash
                  : file->wants_committed ? map_get(&committed, name_in_tree(repository, file))
                                          : NULL;
    }
    fetch_blobs(inquiry, after, ids);
}

/* The folders of links mean nothing to the user. */
static const char *cause_of(const Inquiry *inquiry)
{
    Bytes cause = bytes_of(inquiry->error.message);
    const char *views[] = {inquiry->before.git.git_dir, inquiry->after.git.git_dir};
    for (size_t at = 0; at < ARRAY_LEN(views); at++)
        if (views[at])
            cause = text_replace(inquiry->arena, cause, bytes_of(views[at]), ".git");
    return cause.data;
}

static void inquire(Repositories *all, Repository *repository, Arena *arena,
                    RepositoryImpact *impact)
{
    AUTO_ARENA Arena scratch = {0};
    const Future *future = all->future, now = {&scratch};
    Inquiry inquiry = {&scratch, future, repository};
    GitFolders before = repository->before, after = repository->after;
    bool is_shared = before.own && !text_equal(before.own, before.common) &&
                     future_alters(future, before.common);
    bool compares = repository->moves_refs || is_shared;
    repository->is_noted |= is_shared;
    if (!compares && !repository->brought.len && (!repository->asked.len || !after.own))
        return;
    bool is_read = reader_open(&scratch, &inquiry.reader, all->policy, &inquiry.error);
    if (is_read && before.own)
        reader_grant(&inquiry.reader, before.common);
    is_read = is_read && (!before.own || build_view(&inquiry, &now, before, &inquiry.before)) &&
              (!after.own || (before.own && !repository->is_noted) ||
               build_view(&inquiry, future, after, &inquiry.after)) &&
              (!compares || compare_history(&inquiry, arena, impact));
    if (is_read && repository->asked.len && after.own)
        answer(&inquiry, !impact->lost.count);
    if (is_read)
        answer_whence(&inquiry);
    if (!is_read && compares && before.own)
        impact->loss = arena_printf(arena, "may lose commits, since git cannot read it (%s)",
                                    cause_of(&inquiry));
    reader_close(&inquiry.reader);
    error_free(&inquiry.error);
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

/* A rehearsal's plan and its view. */
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/samples.h"
#include "engine/policy/toolchains.h"
#include "engine/policy/variables.h"
#include "engine/rehearsal/state.h"
#include "engine/sandbox/scratch.h"

#include <fcntl.h>
#include <unistd.h>

/* Where tools keep what they can make again. Each is empty at first, and is thrown away. */
static const char caches[] = ".cache .npm .ccache .node-gyp .nv";

static const char *in_home(Rehearsal *rehearsal, const char *name)
{
    return path_join(&rehearsal->arena, rehearsal->policy->real_home, name);
}

static Strings environment(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    Strings secret = variables_find_secret(arena, &(Strings){0});
    VEC_PUSH(arena, &secret, "VISUAL"); /* which would outrank the EDITOR that a script sets */
    Strings all = variables_without(arena, &secret);
    const char *cache = in_home(rehearsal, ".cache");
    const char *own[] = {"IN_CAGE=1", arena_printf(arena, "PWD=%s", rehearsal->request->start),
                         arena_printf(arena, "XDG_CACHE_HOME=%s", cache),
                         arena_printf(arena, "MPLCONFIGDIR=%s/matplotlib", cache), "MPLBACKEND=Agg",
                         "EDITOR=false", /* one would wait for keys until the time limit */
                         /* With an empty cache, each would ask its index for a newer self. */
                         "npm_config_update_notifier=false", "PIP_DISABLE_PIP_VERSION_CHECK=1",
                         "LOCALDOMAIN=."};
    for (size_t at = 0; at < ARRAY_LEN(own); at++)
        process_set_variable(arena, &all, own[at]);
    VEC_EACH (variable, &rehearsal->request->environment)
        process_set_variable(arena, &all, *variable);
    VEC_PUSH(arena, &all, NULL);
    return all;
}

static void add_git_settings(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    const char *config = path_folder(arena, rehearsal->policy->places.config);
    const char *paths[] = {
        in_home(rehearsal, ".gitconfig"),        in_home(rehearsal, ".gitignore"),
        in_home(rehearsal, ".gitignore_global"), path_join(arena, config, "git/config"),
        path_join(arena, config, "git/ignore"),  path_join(arena, config, "git/attributes")};
    for (size_t at = 0; at < ARRAY_LEN(paths); at++) {
        const char *real = file_real_path(arena, paths[at]);
        const char *masked = real ? samples_git_settings(arena, paths[at]) : NULL;
        if (masked)
            VEC_PUSH(arena, &rehearsal->plan.stand_ins, (StandIn){real, masked});
        else if (real && !plan_is_secret(&rehearsal->plan, real))
            VEC_PUSH(arena, &rehearsal->plan.readable, real);
    }
}

/* The kernel is to open nothing in a rehearsed folder for the code, not even a tool there. */
static bool plan_reading(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    const RehearsalRequest *request = rehearsal->request;
    Plan *plan = &rehearsal->plan;
    Toolchains tools;
    Policy widened = *rehearsal->policy;
    widened.readable = (Strings){0};
    strings_add_all(arena, &widened.readable, &rehearsal->policy->readable);
    VEC_EACH (grant, &request->grants)
        if (grant->kind == GRANT_READ)
            VEC_PUSH(arena, &widened.readable, grant->value);
    if (!toolchains_find(arena, &widened, request->start, request->store, &request->argv, &tools,
                         rehearsal->error))
        return false;
    plan->readable = tools.readable;
    plan->closed = tools.closed;
    plan->secrets = tools.secrets;
    strings_add_all(arena, &plan->readable, &request->readable);
    strings_add_all(arena, &plan->readable, &request->packages);
    strings_add_all(arena, &plan->closed, &request->folders);
    add_git_settings(rehearsal);
    VEC_EACH (stand_in, &request->stand_ins)
        VEC_PUSH(arena, &plan->stand_ins, *stand_in);
    Strings all = plan->readable;
    plan->readable.len = 0;
    VEC_EACH (path, &all)
        if (!path_within_any(*path, &request->folders) && !path_within_any(*path, &plan->secrets))
            plan->readable.items[plan->readable.len++] = *path;
    static const char *const plain[] = {"/usr/lib",     "/usr/include",       "/usr/share",
                                        "/usr/libexec", "/usr/local/include", "/lib",
                                        "/lib64",       "/etc/ld.so.cache",   "/etc/ld.so.preload"};
    for (size_t at = 0; at < ARRAY_LEN(plain); at++) {
        const char *real = file_real_path(arena, plain[at]);
        bool is_plain = true;
        VEC_EACH (folder, &plan->closed)
            is_plain &= !real || !(path_within(*folder, real) || path_within(real, *folder));
        if (is_plain)
            VEC_PUSH(arena, &rehearsal->view.plain, plain[at]);
    }
    return true;
}

static void add_cache(Rehearsal *rehearsal, const char *path)
{
    const Strings *kept[] = {&rehearsal->request->folders, &rehearsal->plan.readable};
    for (size_t at = 0; at < ARRAY_LEN(kept); at++)
        VEC_EACH (folder, kept[at])
            if (path_within(*folder, path))
                return;
    tree_add_private(&rehearsal->shadow, path, S_IFDIR | S_IRWXU);
}

/* Some tools come back to the folder that a real run left under a fixed name. */
static void add_temporary_caches(Rehearsal *rehearsal, const char *path)
{
    enum { MOST_NAMES = 10000 };
    AUTO_FOLDER DIR *folder = opendir(path);
    size_t names = 0;
    FOLDER_EACH (entry, folder) {
        if (scratch_is_cache(entry->d_name))
            add_cache(rehearsal, path_join(&rehearsal->arena, path, entry->d_name));
        if (++names == MOST_NAMES)
            break;
    }
}

static void add_private_places(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    const char *temporary[] = {"/tmp", "/var/tmp", "/dev/shm", text_or_empty(getenv("TMPDIR"))};
    for (size_t at = 0; at < ARRAY_LEN(temporary); at++) {
        const char *real = *temporary[at] == '/' ? file_real_path(arena, temporary[at]) : NULL;
        Node *folder = real ? tree_add_way(&rehearsal->shadow, real) : NULL;
        if (folder && folder->is_way && !folder->takes_new) {
            folder->takes_new = folder->shows_own = folder->is_altered = true;
            add_temporary_caches(rehearsal, real);
        }
    }
    Strings names = text_words(arena, caches, " ");
    VEC_EACH (name, &names)
        add_cache(rehearsal, in_home(rehearsal, *name));
}

static Node *find_rehearsed(Rehearsal *rehearsal, const char *path)
{
    return path_within_any(path, &rehearsal->request->folders) ? tree_find(&rehearsal->shadow, path)
                                                               : NULL;
}

static void close_own_files(Rehearsal *rehearsal)
{
    Node *node;
    VEC_EACH (path, &rehearsal->own.ways)
        if ((node = find_rehearsed(rehearsal, *path)))
            node->is_pinned = true;
    VEC_EACH (path, &rehearsal->own.own)
        if ((node = find_rehearsed(rehearsal, *path)))
            tree_close_off(node);
    VEC_EACH (path, &rehearsal->request->packages)
        if ((node = find_rehearsed(rehearsal, *path))) {
            node->is_own = false;
            node->is_supplied = true;
        }
}

/* Those that are missing are made. */
static Node *add_folders(Rehearsal *rehearsal, const char *path)
{
    Node *folder = tree_add_way(&rehearsal->shadow, path);
    if (folder)
        return folder;
    add_folders(rehearsal, path_folder(&rehearsal->arena, path));
    /* What the code wrote there would be missing from the changes. */
    if ((folder = tree_add_private(&rehearsal->shadow, path, S_IFDIR | S_IRWXU)))
        folder->is_supplied = path_within_any(path, &rehearsal->request->folders);
    return folder;
}

static bool supply(Rehearsal *rehearsal, const SuppliedFile *file)
{
    Shadow *shadow = &rehearsal->shadow;
    const Node *known = add_folders(rehearsal, path_folder(&rehearsal->arena, file->name));
    bool was_altered = known && known->is_altered;
    Node *node = tree_add_private(shadow, file->name, S_IFREG | S_IRWXU);
    AUTO_CLOSE int fd = node ? open(node->stored, O_WRONLY | O_CLOEXEC) : -1;
    if (fd < 0 || !fd_write_all(fd, file->content))
        return error_set(rehearsal->error, "cannot supply %s: %m", file->name);
    node->is_supplied = node->folder->shows_own = true;
    node->is_unlisted = file->is_unlisted;
    node->folder->is_altered = was_altered || !file->is_unlisted;
    return true;
}

static bool make_view(Rehearsal *rehearsal)
{
    const RehearsalRequest *request = rehearsal->request;
    Shadow *shadow = &rehearsal->shadow;
    if (!tree_open(shadow, rehearsal->error))
        return false;
    Strings folders = {0};
    strings_add_all(&rehearsal->arena, &folders, &request->folders);
    strings_sort(&folders);
    VEC_EACH (folder, &folders) {
        if (own_files_holds(&rehearsal->own, *folder))
            return error_set(rehearsal->error,
                             "%s is CageCheck's own, which no code may change; name another folder",
                             *folder);
        if (!tree_add_root(shadow, *folder))
            return error_set(rehearsal->error,
                             "cannot rehearse in %s, which is no folder that you can enter",
                             *folder);
    }
    close_own_files(rehearsal);
    add_private_places(rehearsal);
    VEC_EACH (file, &request->supplied)
        if (!supply(rehearsal, file))
            return false;
    return true;
}

bool rehearsal_plan(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    const RehearsalRequest *request = rehearsal->request;
    Strings argv = {0};
    strings_add_all(arena, &argv, &request->argv);
    VEC_PUSH(arena, &argv, NULL);
    *rehearsal->result = (RehearsalResult){.changes = {rehearsal->findings->arena}};
    judges_attend(rehearsal);
    rehearsal->own = own_files_make(arena, rehearsal->policy);
    umask(rehearsal->shadow.umask = umask(0));
    Plan *plan = &rehearsal->plan;
    *plan = (Plan){PLAN_REHEARSAL,
                   .landlock_abi = rehearsal->policy->landlock_abi,
                   .argv = argv.items,
                   .envp = environment(rehearsal).items,
                   .folder = request->start,
                   .limits = {request->limits.file_size},
                   .umask = rehearsal->shadow.umask,
                   .rehearsed = request->folders,
                   .own_processes = true,
                   .own_terminals = true,
                   .network = NETWORK_LOCAL};
    VEC_PUSH(arena, &plan->writable, request->store);
    strings_add_words(arena, &plan->streams,
                      (const char *[]){"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", NULL});
    const char *decoy = arena_printf(arena, "%s.decoy", request->store);
    if (!file_create(decoy, bytes_of(""), S_IRUSR | S_IWUSR, rehearsal->error))
        return false;
    plan->decoy = decoy;
    return plan_reading(rehearsal) && network_plan(rehearsal) && make_view(rehearsal);
}

void rehearsal_close(Rehearsal *rehearsal)
{
    if (rehearsal->plan.decoy)
        unlink(rehearsal->plan.decoy);
    tree_close(&rehearsal->shadow);
    arena_free(&rehearsal->arena);
}

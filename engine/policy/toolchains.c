#include "engine/policy/toolchains.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/own_files.h"
#include "engine/policy/secret_files.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 500 };

// clang-format off
static const char *const system_paths[] = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/sys", "/proc", "/nix/store",
    "/gnu/store", "/snap", "/var/lib/dpkg", "/var/lib/ca-certificates", "/var/cache/fontconfig",
    "/var/cache/man", "/etc/resolv.conf", "/dev/random", "/dev/urandom",
};

/* Version managers, whose programs on PATH only lead on to these. */
static const struct { const char *variable, *usual, *parts; } managers[] = {
    {"PYENV_ROOT", ".pyenv", "libexec plugins pyenv.d shims version versions"},
    {"RBENV_ROOT", ".rbenv", "libexec plugins rbenv.d shims version versions"},
    {"RUSTUP_HOME", ".rustup", "settings.toml toolchains"},
    {"VOLTA_HOME", ".volta", "tools layout.v3 layout.v4"},
    {"ASDF_DATA_DIR", ".asdf", "installs lib plugins shims"},
    {"MISE_DATA_DIR", ".local/share/mise", "installs plugins shims"},
};

/* What lies beside the `bin` of an installed tool. */
static const char prefix_parts[] =
    "bin sbin lib lib64 libexec include share pyvenv.cfg conda-meta Cellar opt conf jmods release";

/* These are Go's own library only beside its VERSION. In ~/go they are the user's projects. */
static const char go_parts[] = "pkg src VERSION go.env";

static const char interpreters[] = "*sh python* node deno bun perl ruby";
// clang-format on

typedef struct {
    Arena *arena;
    const Policy *policy;
    Toolchains *tools;
    OwnFiles guard;
    const char *home, *repo, *scratch;
    size_t links;
    Error *error;
} Finder;

/* No tool is worth a folder that holds the user's own files, or those of other agents. */
static bool is_personal(const Finder *finder, const char *path)
{
    return path_within(finder->home, path) || path_within(finder->repo, path) ||
           path_within(finder->scratch, path) || path_within(path, finder->scratch) ||
           own_files_forbids_allowing(&finder->guard, path) ||
           text_equal(path, path_join(finder->arena, finder->home, ".local/share"));
}

static bool is_open(const Finder *finder, const char *path)
{
    const Toolchains *tools = finder->tools;
    return path_deepest(path, &tools->readable) > path_deepest(path, &tools->closed);
}

/* Installed code is too large to search whole at each start, and is not where people keep keys. */
static bool add_tool(Finder *finder, const char *path)
{
    const char *real = file_real_path(finder->arena, path);
    if (!real || is_open(finder, real) || is_personal(finder, real))
        return true;
    VEC_PUSH(finder->arena, &finder->tools->readable, real);
    return secret_files_find_under(finder->arena, finder->policy, real, 1, &finder->tools->secrets,
                                   finder->error);
}

static bool add_parts(Finder *finder, const char *folder, const char *parts)
{
    Strings names = text_words(finder->arena, parts, " ");
    VEC_EACH (name, &names)
        if (!add_tool(finder, path_join(finder->arena, folder, *name)))
            return false;
    return true;
}

/* A project with a `bin` is no installed tool, and neither is the home. */
static bool add_prefix(Finder *finder, const char *bin)
{
    const char *prefix = path_folder(finder->arena, bin);
    if (!text_equal(path_base(bin), "bin") || path_within(finder->home, prefix) ||
        path_within(finder->repo, prefix))
        return true;
    if (text_ends(prefix, "/.local"))
        return add_parts(finder, prefix, "lib");
    bool is_go = folder_has(prefix, "VERSION") && folder_has(prefix, "pkg/tool");
    return folder_has(prefix, ".git") || (add_parts(finder, prefix, prefix_parts) &&
                                          (!is_go || add_parts(finder, prefix, go_parts)));
}

/* A program is often a link into the place where it was installed. */
static bool add_program(Finder *finder, const char *path)
{
    Arena *arena = finder->arena;
    const char *real = file_real_path(arena, path);
    struct stat info;
    if (!real || is_open(finder, real) || is_personal(finder, real) || stat(real, &info) != 0 ||
        !S_ISREG(info.st_mode))
        return true;
    const char *modules = strstr(real, "/node_modules/"), *folder = path_folder(arena, real);
    if (modules)
        return add_tool(
            finder, arena_copy(arena, real, (size_t)(modules - real) + strlen("/node_modules")));
    const char *python = path_join(arena, folder, "python");
    bool is_venv = folder_has(folder, "../pyvenv.cfg");
    return add_prefix(finder, folder) && add_tool(finder, real) &&
           (!is_venv || add_program(finder, python));
}

static bool add_linked_programs(Finder *finder, const char *folder)
{
    AUTO_FOLDER DIR *listing = opendir(folder);
    FOLDER_EACH (entry, listing) {
        const char *path = path_join(finder->arena, folder, entry->d_name);
        if (entry->d_type == DT_LNK && ++finder->links <= MOST_LINKS && access(path, X_OK) == 0 &&
            !add_program(finder, path))
            return false;
    }
    return true;
}

static bool add_path(Finder *finder)
{
    Arena *arena = finder->arena;
    Toolchains *tools = finder->tools;
    const char *given = getenv("PATH");
    char *rest = arena_strdup(arena, given ? given : "/usr/local/bin:/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *real = *folder == '/' ? file_real_path(arena, folder) : NULL;
        if (!real || is_personal(finder, real))
            continue;
        tools->path = arena_printf(arena, "%s:%s", tools->path, folder);
        /* The system's own folders link to what is in the system, by the thousand. */
        bool is_packaged = text_ends(real, "bin") && text_equal(path_folder(arena, real), "/usr");
        if (!is_packaged && !(add_prefix(finder, real) && add_tool(finder, real) &&
                              add_linked_programs(finder, real)))
            return false;
    }
    return true;
}

static bool add_managers(Finder *finder)
{
    Arena *arena = finder->arena;
    for (size_t at = 0; at < ARRAY_LEN(managers); at++) {
        const char *given = getenv(managers[at].variable);
        const char *folder = path_join(arena, finder->home, given ? given : managers[at].usual);
        if (access(folder, F_OK) != 0)
            continue;
        strings_printf(arena, &finder->tools->environment, "%s=%s", managers[at].variable, folder);
        if (!add_parts(finder, folder, managers[at].parts))
            return false;
    }
    return true;
}

/* The program that the user named by its path, and the script that they gave an interpreter. */
static bool add_command(Finder *finder, const Strings *argv)
{
    bool interprets = path_matches_any(path_base(argv->items[0]), interpreters);
    return (*argv->items[0] != '/' || add_program(finder, argv->items[0])) &&
           (!interprets || argv->len < 2 || *argv->items[1] != '/' ||
            add_program(finder, argv->items[1]));
}

static void close_path(Finder *finder, const char *path)
{
    const char *real = file_real_path(finder->arena, path);
    if (real && !text_equal(real, "/") && !path_within_any(real, &finder->policy->readable))
        VEC_PUSH(finder->arena, &finder->tools->closed, real);
}

static bool add_policy_reads(Finder *finder)
{
    Toolchains *tools = finder->tools;
    VEC_EACH (path, &finder->policy->readable) {
        const char *real = file_real_path(finder->arena, *path);
        if (!real || own_files_holds(&finder->guard, real) || path_within(real, finder->scratch))
            continue;
        VEC_PUSH(finder->arena, &tools->readable, real);
        if (!secret_files_find_under(finder->arena, finder->policy, real, SECRET_FILES_WHOLE,
                                     &tools->secrets, finder->error))
            return error_set(finder->error, "%s; name a smaller folder to `read`",
                             finder->error->message);
    }
    return true;
}

bool toolchains_find(Arena *arena, const Policy *policy, const char *project, const char *scratch,
                     const Strings *argv, Toolchains *tools, Error *error)
{
    *tools = (Toolchains){.path = ""};
    const char *home = policy->real_home;
    OwnFiles guard = own_files_make(arena, policy);
    Finder finder = {arena, policy, tools, guard, home, project, scratch, .error = error};
    for (size_t at = 0; at < ARRAY_LEN(system_paths); at++) {
        const char *real = file_real_path(arena, system_paths[at]);
        if (real && !path_within_any(real, &tools->readable))
            VEC_PUSH(arena, &tools->readable, real);
    }
    /* Any of these may lie in one of the system's folders, or in one that the policy names. */
    close_path(&finder, home);
    close_path(&finder, project);
    VEC_PUSH(arena, &tools->closed, scratch);
    strings_add_all(arena, &tools->closed, &guard.own);
    return secret_files_find_known(arena, policy, &tools->secrets, error) &&
           secret_files_find_under(arena, policy, "/etc", 2, &tools->secrets, error) &&
           add_policy_reads(&finder) && add_path(&finder) && add_managers(&finder) &&
           add_command(&finder, argv);
}

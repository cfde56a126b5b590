#include "engine/packages/environment.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/packages/install.h"
#include "engine/packages/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { NAME_DIGITS = 24, MOST_LISTED = 500, LARGEST_LIST = 1 << 20, DAY_S = 24 * 60 * 60 };

#define DRAFT "draft-"

/* Python reads .pth files only in a folder of its own. */
static const char site_hook[] = "import os, site\nsite.addsitedir(os.path.dirname(__file__))\n";

static const char *name_for(Arena *arena, const PackageRequest *request)
{
    AUTO_BUF Buf key = {0};
    Strings packages = {0};
    VEC_EACH (package, &request->packages)
        strings_add_once(arena, &packages, text_lower(arena, bytes_of(*package)));
    strings_sort(&packages);
    buf_printf(&key, "%s\n%s\n%s\n", request->python.binary, request->python.version,
               text_join_all(arena, &packages, "\t"));
    settings_describe(arena, request->policy->places.home, &key);
    return arena_copy(arena, digest_sha256(arena, buf_bytes(&key)), NAME_DIGITS);
}

static bool read_list(Arena *arena, const char *folder, const char *name, Strings *lines)
{
    const char *text = file_content(arena, path_join(arena, folder, name), LARGEST_LIST).data;
    *lines = text_words(arena, text_or_empty(text), "\n");
    return text;
}

static bool write_list(Arena *arena, const char *folder, const char *name, const Strings *lines,
                       Error *error)
{
    return file_create(path_join(arena, folder, name), bytes_of(text_join_all(arena, lines, "\n")),
                       S_IRUSR | S_IWUSR, error);
}

static bool load(Arena *arena, const char *path, Environment *environment)
{
    *environment = (Environment){path_join(arena, path, INSTALL_TARGET)};
    (void)utimensat(AT_FDCWD, path, NULL, 0);
    return read_list(arena, path, "installed", &environment->installed) &&
           read_list(arena, path, "refused", &environment->refused) &&
           folder_exists(environment->folder);
}

/* It loses its name first, so that no part of it is ever used. */
static void discard(Arena *arena, const char *path)
{
    const char *draft =
        arena_printf(arena, "%s/" DRAFT "%s", path_folder(arena, path), digest_random_id(arena));
    if (rename(path, draft) == 0)
        (void)subtree_erase(draft);
}

/* A draft is locked for as long as its installation lives. */
static void sweep(Arena *arena, const char *base)
{
    Strings all = folder_matching(arena, base, "*");
    VEC_EACH (path, &all) {
        AUTO_CLOSE int folder = open(*path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat info;
        if (folder >= 0 && fstat(folder, &info) == 0 &&
            (text_starts(path_base(*path), DRAFT)
                 ? flock(folder, LOCK_EX | LOCK_NB) == 0
                 : info.st_mtime < time(NULL) - (time_t)ENVIRONMENT_DAYS * DAY_S))
            discard(arena, *path);
    }
}

/* Gives its lock, or -1. The lock of the whole keeps a sweep from taking it meanwhile. */
static int begin_draft(Arena *arena, const char *base, const char *draft)
{
    AUTO_CLOSE int whole = folder_lock(base, LOCK_EX);
    (void)whole;
    sweep(arena, base);
    return mkdir(draft, S_IRWXU) == 0 ? folder_lock(draft, LOCK_EX) : -1;
}

static Strings list_installed(Arena *arena, const char *folder)
{
    Strings records = folder_matching(arena, folder, "*-*.dist-info"), installed = {0};
    strings_sort(&records);
    VEC_EACH (record, &records) {
        const char *name = path_base(*record);
        size_t size = strcspn(name, "-");
        const char *version = name + size + 1;
        if (installed.len < MOST_LISTED && text_is_made_of(name, NAME_LETTERS ".-+!"))
            strings_printf(arena, &installed, "%.*s==%.*s", (int)size, name,
                           (int)(strrchr(version, '.') - version), version);
    }
    return installed;
}

static bool fill(Arena *arena, const PackageRequest *request, const char *draft, Error *error)
{
    const char *folder = path_join(arena, draft, INSTALL_TARGET);
    Strings refused;
    if (!install_packages(arena, request, draft, &refused, error))
        return false;
    AUTO_ERROR Error has_its_own = {0};
    if (folder_matching(arena, folder, "*.pth").len)
        (void)file_create(path_join(arena, folder, "sitecustomize.py"), bytes_of(site_hook),
                          S_IRUSR | S_IWUSR, &has_its_own);
    Strings installed = list_installed(arena, folder);
    return write_list(arena, draft, "refused", &refused, error) &&
           write_list(arena, draft, "installed", &installed, error);
}

/* Of two that make the same one, the first to finish serves both. */
static bool make(Arena *arena, const PackageRequest *request, const char *path,
                 Environment *environment, Error *error)
{
    const char *base = path_folder(arena, path);
    const char *draft = arena_printf(arena, "%s/" DRAFT "%s", base, digest_random_id(arena));
    AUTO_CLOSE int lock = begin_draft(arena, base, draft);
    if (lock < 0)
        return error_set(error, "cannot make a folder in %s: %m", base);
    bool made = fill(arena, request, draft, error) &&
                (syncfs(lock) == 0 || error_set(error, "cannot write in %s: %m", base));
    if (made && !load(arena, path, environment)) {
        discard(arena, path);
        (void)rename(draft, path);
        made = load(arena, path, environment) || error_set(error, "cannot make %s: %m", path);
    }
    (void)subtree_erase(draft);
    return made;
}

bool environment_get(Arena *arena, const PackageRequest *request, Environment *environment,
                     Error *error)
{
    const char *base = path_join(arena, request->policy->places.data, "environments");
    if (!folder_make(base, error))
        return false;
    const char *real = file_real_path(arena, base);
    const char *path = path_join(arena, real ? real : base, name_for(arena, request));
    return load(arena, path, environment) || make(arena, request, path, environment, error) ||
           error_set(error, "cannot install %s, so nothing was run: %s",
                     text_some_of(arena, request->packages, 5), error->message);
}

#include "app/code_files.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/map.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/notebook.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its keys are paths from its root. */
typedef struct {
    const char *root;
    Map ignored;
    Map tracked; /* files and the folders above them; read when first needed */
    bool asked, knows_tracked;
} Repository;

typedef struct {
    const char *path;
    Repository *repository; /* or NULL */
    const char *key;        /* in the repository; "" for its root */
    bool in_environment;
} Place;

typedef struct {
    Arena *arena; /* the caller's */
    Arena scratch;
    CodeFiles *files;
    size_t given;
    const Strings *secret_globs;
    bool only_python;
} Walk;

/* git is asked at the root, since it cannot list from deep inside an ignored folder. */
static void find_repository(Walk *walk, Place *place)
{
    Arena *arena = &walk->scratch;
    AUTO_ERROR Error error = {0};
    const char *real = file_real_path(arena, place->path);
    place->repository = NULL;
    if (!real || !git_nearest_root(arena, real))
        return;
    const char *root = git_root(arena, real, &error);
    Strings ignored = {0};
    if (!root || !path_within(real, root) ||
        !git_fields(arena, root,
                    GIT_WORDS("ls-files", "-z", "--others", "--ignored", "--exclude-standard",
                              "--directory"),
                    &ignored, &error)) {
        strings_printf(walk->arena, &walk->files->warnings,
                       "files that git would ignore in %s are taken too: %s", place->path,
                       error.message ? error.message : "its working tree is elsewhere");
        return;
    }
    place->repository = ARENA_NEW(arena, Repository);
    place->repository->root = root;
    place->key = real + strlen(root) + (real[strlen(root)] == '/');
    strings_sort(&ignored);
    for (size_t at = 0; at < ignored.len; at++) {
        const char *name = ignored.items[at];
        bool folder = text_ends(name, "/");
        /* A folder that is listed with its contents is not ignored itself. */
        if (!folder || at + 1 == ignored.len || !text_starts(ignored.items[at + 1], name))
            map_add(arena, &place->repository->ignored, (Bytes){name, strlen(name) - folder});
    }
}

/* Where git cannot say, everything counts as tracked, and so nothing is hidden. */
static bool is_tracked(Walk *walk, const Place *place)
{
    Repository *repository = place->repository;
    if (!repository)
        return false;
    if (!repository->asked) {
        AUTO_ERROR Error error = {0};
        Strings names = {0};
        repository->asked = true;
        repository->knows_tracked = git_fields(&walk->scratch, repository->root,
                                               GIT_WORDS("ls-files", "-z"), &names, &error);
        VEC_EACH (name, &names)
            for (size_t size = 1; (*name)[size - 1]; size++)
                if (!(*name)[size] || (*name)[size] == '/')
                    map_add(&walk->scratch, &repository->tracked, (Bytes){*name, size});
    }
    return !repository->knows_tracked || map_get(&repository->tracked, bytes_of(place->key));
}

static bool is_environment_part(const char *name)
{
    return text_is_among(name, "bin lib lib64 Lib Scripts");
}

/* Made by venv, uv or virtualenv, or by conda. A marker with no library or programs is a stray. */
static bool is_environment(const char *folder, const Strings *names)
{
    bool has_parts = false;
    VEC_EACH (name, names)
        has_parts |= is_environment_part(*name);
    return has_parts &&
           (strings_contain(names, "pyvenv.cfg") || strings_contain(names, "conda-meta") ||
            folder_has(folder, "bin/activate_this.py"));
}

static void add_entry(Walk *walk, const char *path, const char *cause)
{
    const char *fault = cause ? arena_printf(walk->arena, "cannot read %s: %s", path, cause) : NULL;
    VEC_PUSH(walk->arena, &walk->files->list,
             (CodeFile){arena_strdup(walk->arena, path), fault, walk->given, .from_folder = true});
}

static bool leave_out_notebook(Walk *walk, const char *path)
{
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error said_later = {0};
    const char *why =
        notebook_is_named(path) && file_read(path, INTAKE_FILE_LIMIT, &bytes, &said_later)
            ? codefile_why_left_out(walk->arena, path, buf_bytes(&bytes))
            : NULL;
    if (why)
        VEC_PUSH(walk->arena, &walk->files->warnings, why);
    return why != NULL;
}

static bool is_shell(const char *path, bool can_be_read)
{
    char start[LANGUAGE_START + 1] = {0};
    if (language_of_name(path) == &language_python)
        return false;
    int cause = errno;
    AUTO_CLOSE int fd = can_be_read ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? 0 : read(fd, start, LANGUAGE_START);
    errno = cause;
    return codefile_language(path, (Bytes){start, size < 0 ? 0 : (size_t)size}) == &language_shell;
}

static void add_file(Walk *walk, const char *path, struct stat info)
{
    bool is_link = S_ISLNK(info.st_mode), found = !is_link || stat(path, &info) == 0;
    if (found && S_ISDIR(info.st_mode)) {
        walk->files->folder_links++;
        return;
    }
    const char *cause = found ? NULL : strerror(errno);
    const char *real = found && is_link ? file_real_path(&walk->scratch, path) : NULL;
    if (!codefile_is_named(path) && (!found || !codefile_is_on_disk(path, path, info.st_mode) ||
                                     secrets_is_path(real ? real : path, walk->secret_globs)))
        return;
    if (walk->only_python && is_shell(path, found && S_ISREG(info.st_mode)))
        return;
    if (!found && is_link && errno == ELOOP)
        cause = "it is a link that leads round in a loop";
    else if (!found && is_link && errno == ENOENT)
        cause = "it is a link to nothing";
    else if (found && !S_ISREG(info.st_mode))
        cause = "it is a pipe, a socket or a device, and not a regular file";
    else if (real && secrets_is_path(real, walk->secret_globs))
        cause = "it is a link to a place that holds secrets";
    if (cause || !leave_out_notebook(walk, path))
        add_entry(walk, path, cause);
}

static void add_folder(Walk *walk, Place place, bool named);

static void add_child(Walk *walk, Place place, const char *name)
{
    Arena *arena = &walk->scratch;
    /* By itself, "-" would be taken for standard input. */
    place.path = text_equal(place.path, ".") && !text_equal(name, "-")
                     ? name
                     : arena_printf(arena, "%s%s%s", place.path,
                                    text_ends(place.path, "/") ? "" : "/", name);
    if (place.repository) {
        place.key = *place.key ? path_join(arena, place.key, name) : name;
        if (map_get(&place.repository->ignored, bytes_of(place.key)))
            return;
    }
    if (text_equal(name, ".git") || (place.in_environment && !is_tracked(walk, &place)))
        return;
    struct stat info;
    if (lstat(place.path, &info) < 0)
        add_entry(walk, place.path, strerror(errno));
    else if (S_ISDIR(info.st_mode))
        add_folder(walk, place, false);
    else
        add_file(walk, place.path, info);
}

/* No link is followed, and the system refuses a path that is too long, so the depth is bounded. */
static void add_folder(Walk *walk, Place place, bool named)
{
    Strings names = {0};
    DIR *folder = opendir(place.path);
    FOLDER_EACH (entry, folder)
        VEC_PUSH(&walk->scratch, &names, arena_strdup(&walk->scratch, entry->d_name));
    folder_close(&folder);
    if (errno) {
        add_entry(walk, place.path, strerror(errno));
        return;
    }
    strings_sort(&names);
    bool is_root = strings_contain(&names, ".git");
    if (named || is_root)
        find_repository(walk, &place);
    bool environment = (is_root || !named) && is_environment(place.path, &names);
    walk->files->environments += environment;
    if (environment && !is_root && !is_tracked(walk, &place))
        return;
    /* An environment that shares its folder with a project hides only its own parts. */
    VEC_EACH (name, &names) {
        Place parent = place;
        parent.in_environment |= environment && is_environment_part(*name);
        add_child(walk, parent, *name);
    }
}

static bool is_new(Arena *arena, Map *seen, const char *path)
{
    const char *folder = file_real_path(arena, path_folder(arena, path));
    return map_add(arena, seen,
                   bytes_of(folder ? path_join(arena, folder, path_base(path)) : path));
}

/* A file that is named wins over the same one in a folder. */
static void drop_repeats(CodeFiles *files)
{
    AUTO_ARENA Arena arena = {0};
    Map seen = {0};
    size_t kept = 0;
    VEC_EACH (file, &files->list)
        if (!file->from_folder)
            (void)is_new(&arena, &seen, file->path);
    VEC_EACH (file, &files->list)
        if (!file->from_folder || is_new(&arena, &seen, file->path))
            files->list.items[kept++] = *file;
    files->list.len = kept;
}

CodeFiles code_files_find(Arena *arena, const Strings *paths, const Strings *secret_globs,
                          bool only_python)
{
    CodeFiles files = {0}, empty = {0};
    for (size_t given = 0; given < paths->len; given++) {
        const char *path = paths->items[given];
        if (text_equal(path, "-") || !folder_exists(path)) {
            VEC_PUSH(arena, &files.list, (CodeFile){path, .given = given});
            continue;
        }
        size_t known = files.list.len;
        Walk walk = {arena, .files = &files, given, secret_globs, only_python};
        add_folder(&walk, (Place){path}, true);
        arena_free(&walk.scratch);
        files.has_folder = true;
        if (files.list.len == known)
            VEC_PUSH(arena, &empty.list,
                     (CodeFile){path,
                                arena_printf(arena,
                                             "%s holds no Python file or notebook, outside virtual "
                                             "environments and what git ignores",
                                             path),
                                given});
    }
    /* With no file at all, a clean exit would pass for a clean result. */
    if (!files.list.len) {
        empty.warnings = files.warnings;
        return empty;
    }
    VEC_EACH (folder, &empty.list)
        VEC_PUSH(arena, &files.warnings, folder->fault);
    if (files.has_folder && paths->len > 1)
        drop_repeats(&files);
    return files;
}

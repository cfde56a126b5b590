#include "engine/check/cage/interpreter.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <fcntl.h>
#include <glob.h>
#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDEST_MINOR = 8 };

static bool is_program(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

/* Relative entries of PATH are skipped: the working directory is not to be trusted. */
static const char *find_on_path(Arena *arena, const char *name)
{
    const char *path = getenv("PATH");
    char *rest = arena_strdup(arena, path ? path : "/usr/local/bin:/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *candidate = path_join(arena, folder, name);
        if (folder[0] == '/' && is_program(candidate))
            return path_normal(arena, candidate);
    }
    return NULL;
}

static const char *find_in_project(Arena *arena, const char *project)
{
    static const char *const names[] = {".venv", "venv"};
    for (size_t i = 0; project && i < ARRAY_LEN(names); i++)
        if (access(arena_printf(arena, "%s/%s/pyvenv.cfg", project, names[i]), F_OK) == 0)
            return arena_printf(arena, "%s/%s/bin/python", project, names[i]);
    return NULL;
}

const char *interpreter_with_module(Arena *arena, const char *folder, const char *module)
{
    for (; folder && folder[1] && text_is_made_of(module, NAME_LETTERS);
         folder = path_folder(arena, folder)) {
        const char *python = find_in_project(arena, folder);
        const char *lib = python ? path_normal(arena, path_join(arena, python, "../../lib")) : NULL;
        Strings versions = lib ? folder_matching(arena, lib, "python*") : (Strings){0};
        VEC_EACH (version, &versions) {
            const char *site = path_join(arena, *version, "site-packages");
            if (folder_has(site, module) ||
                folder_matching(arena, site, arena_printf(arena, "%s.*[ps][yo]", module)).len)
                return python;
        }
    }
    return NULL;
}

/* Whether the way to it leads through the project or a caged agent's folders, whose author then
 * chose what it is. */
static bool is_projects(Arena *arena, const char *project, const char *path)
{
    for (; !text_equal(path, "/"); path = path_folder(arena, path)) {
        const char *real = file_real_path(arena, path);
        if (real && ((project && path_within(real, project)) || places_in_workspace(real)))
            return true;
    }
    return false;
}

static bool choose(Arena *arena, const char *choice, const char *home, Interpreter *found,
                   Error *error)
{
    const char *venv = choice ? NULL : getenv("VIRTUAL_ENV");
    if (venv && *venv) {
        found->path = places_absolute(arena, home, path_join(arena, venv, "bin/python"));
        return is_program(found->path) ||
               error_advise(error, REMEDY_PYTHON,
                            "the active virtual environment has no Python at %s; deactivate it, or "
                            "name an interpreter",
                            found->path);
    }
    const char *name = choice ? choice : find_in_project(arena, found->project);
    name = name ? name : "python3";
    found->path =
        strchr(name, '/') ? places_absolute(arena, home, name) : find_on_path(arena, name);
    if (!found->path)
        return error_advise(
            error, REMEDY_PYTHON,
            "there is no %s on PATH; install Python 3.8 or later, or name an interpreter", name);
    return is_program(found->path) ||
           error_advise(
               error, REMEDY_PYTHON,
               "%s is not a program that can be run; give the path of a Python interpreter",
               found->path);
}

/* A version manager's shim is a script, or a link to the manager's own program. */
static bool is_python_itself(const char *binary)
{
    char magic[4] = {0};
    AUTO_CLOSE int fd = open(binary, O_RDONLY | O_CLOEXEC);
    return text_starts(path_base(binary), "python") && fd >= 0 &&
           read(fd, magic, sizeof magic) == sizeof magic && memcmp(magic, "\177ELF", 4) == 0;
}

static bool pass_shim(Arena *arena, Interpreter *found, Error *error)
{
    found->binary = file_real_path(arena, found->path);
    found->chosen_by_project = is_projects(arena, found->project, found->path);
    if (found->binary && is_python_itself(found->binary))
        return true;
    if (found->chosen_by_project)
        return error_advise(error, REMEDY_PYTHON,
                            "%s is not Python itself, and no program of the project is run outside "
                            "the cage, nor any of an agent; name an interpreter",
                            found->path);
    const char *argv[] = {
        found->path, "-I", "-S", "-c", "import sys; sys.stdout.write(sys.executable)", NULL};
    AUTO_BUF Buf answer = {0};
    int status = 0;
    if (!process_run(argv, &answer, PATH_MAX, &status, error))
        return false;
    found->binary =
        status == 0 && buf_text(&answer)[0] == '/' ? file_real_path(arena, answer.data) : NULL;
    if (!found->binary || !is_python_itself(found->binary))
        return error_advise(error, REMEDY_PYTHON,
                            "%s does not lead to CPython 3.8 or later; name an interpreter",
                            found->path);
    found->path = arena_strdup(arena, answer.data);
    found->chosen_by_project = is_projects(arena, found->project, found->path);
    return true;
}

typedef struct {
    Arena *arena;
    const char *home;
} VenvConfig;

static int read_venv_key(void *user, const char *section, const char *name, const char *value)
{
    VenvConfig *config = user;
    if (!*section && text_equal(name, "home"))
        config->home = file_real_path(config->arena, value);
    return 1;
}

/* From the program's name, python3.12, or else from its library's, lib/python3.12. */
static const char *find_version(Arena *arena, const char *binary, const char *prefix)
{
    const char *name = path_base(binary);
    if (!strchr(name, '.')) {
        glob_t found = {0};
        if (glob(path_join(arena, prefix, "lib/python3.*"), GLOB_ONLYDIR, NULL, &found) == 0)
            name = arena_strdup(arena, path_base(found.gl_pathv[found.gl_pathc - 1]));
        globfree(&found);
    }
    name += strlen("python");
    return arena_copy(arena, name, strspn(name, "0123456789."));
}

static void add_readable(Arena *arena, Interpreter *found, const char *folder, const char *name)
{
    const char *path = path_join(arena, folder, name);
    const char *real = access(path, F_OK) == 0 ? file_real_path(arena, path) : NULL;
    if (real && is_projects(arena, found->project, folder)) {
        const char *top = file_real_path(arena, folder);
        if (!top || !path_within(real, top) || text_equal(real, top))
            return;
    }
    if (real)
        strings_add_once(arena, &found->readable, real);
}

/* Never the whole prefix: it may be a project's folder, or ~/.local. */
static void add_prefix(Arena *arena, Interpreter *found, const char *prefix)
{
    add_readable(arena, found, prefix, "lib");
    add_readable(arena, found, prefix, "lib64");
    add_readable(arena, found, prefix, "pyvenv.cfg");
    if (access(path_join(arena, prefix, "conda-meta"), F_OK) < 0)
        return;
    Strings data = text_words(arena, "share fonts etc/fonts ssl/openssl.cnf ssl/cacert.pem", " ");
    VEC_EACH (name, &data)
        add_readable(arena, found, prefix, *name);
}

/* These package managers spread an interpreter and its libraries over one store. */
static void add_store(Arena *arena, Interpreter *found)
{
    static const char *const stores[] = {"/nix/store/", "/gnu/store/", "/Cellar/"};
    for (size_t i = 0; i < ARRAY_LEN(stores); i++) {
        const char *at = strstr(found->binary, stores[i]);
        if (!at)
            continue;
        const char *above = arena_printf(arena, "/%.*s", (int)(at - found->binary), found->binary);
        add_readable(arena, found, above, stores[i] + 1);
        add_readable(arena, found, above, "lib");
    }
}

bool interpreter_find(Arena *arena, const char *choice, const char *home, const char *project,
                      Interpreter *interpreter, Error *error)
{
    Interpreter found = {.project = project};
    if (!choose(arena, choice, home, &found, error) || !pass_shim(arena, &found, error))
        return false;

    const char *prefix = path_folder(arena, path_folder(arena, found.binary));
    found.version = find_version(arena, found.binary, prefix);
    if (!text_starts(found.version, "3.") || strtol(found.version + 2, NULL, 10) < OLDEST_MINOR)
        return error_advise(error, REMEDY_PYTHON,
                            "%s is Python %s, and CageCheck needs 3.8 or later; name another",
                            found.path, *found.version ? found.version : "of no known version");

    VEC_PUSH(arena, &found.readable, found.binary);
    add_prefix(arena, &found, prefix);
    const char *venv = path_folder(arena, path_folder(arena, found.path));
    VenvConfig config = {arena, NULL};
    ini_parse(path_join(arena, venv, "pyvenv.cfg"), read_venv_key, &config);
    if (config.home) {
        add_prefix(arena, &found, venv);
        /* A project's pyvenv.cfg can name any folder. */
        if (!is_projects(arena, project, venv) ||
            is_program(path_join(arena, config.home, "python3")))
            add_prefix(arena, &found, path_folder(arena, config.home));
    }
    add_store(arena, &found);
    /* A free-threaded build keeps its packages apart, and its program need not say what it is. */
    add_readable(arena, &found, home, arena_printf(arena, ".local/lib/python%s", found.version));
    add_readable(arena, &found, home, arena_printf(arena, ".local/lib/python%st", found.version));
    add_readable(arena, &found, "/etc", arena_printf(arena, "python%s", found.version));
    *interpreter = found;
    return true;
}

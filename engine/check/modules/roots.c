#include "engine/check/modules/roots.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"

#include <glob.h>

/* What the run imports from a folder past these is still found. */
enum { MOST_ROOTS = 64, MOST_WORDS = 2000 };

static bool is_folder(const ModuleRoots *roots, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    return !path_climbs(name) && folder_exists(path_join(&arena, roots->project->root, name));
}

static void add(ModuleRoots *roots, const char *folder)
{
    if (roots->list.len < MOST_ROOTS && !strings_contain(&roots->list, folder) &&
        is_folder(roots, folder))
        VEC_PUSH(roots->arena, &roots->list, folder);
}

bool module_roots_is_package(const ModuleRoots *roots, const char *folder)
{
    return folder_has(path_join(roots->arena, roots->project->root, folder), "__init__.py");
}

void module_roots_add_base(ModuleRoots *roots, const char *file)
{
    const char *base = module_files_join(roots->arena, file, "..");
    while (*base && module_roots_is_package(roots, base))
        base = module_files_join(roots->arena, base, "..");
    add(roots, base);
}

void module_roots_add_named(ModuleRoots *roots, const char *file, const Strings *words)
{
    Strings folders = {0};
    for (const char *folder = file; *folder;) {
        folder = module_files_join(roots->arena, folder, "..");
        VEC_PUSH(roots->arena, &folders, folder);
    }
    for (size_t word = 0; word < words->len && word < MOST_WORDS; word++)
        for (size_t at = 0, count = folders.len; at < count && folders.len < MOST_ROOTS; at++) {
            AUTO_ARENA Arena arena = {0};
            const char *below = module_files_join(&arena, folders.items[at], words->items[word]);
            if (!strings_contain(&folders, below) && is_folder(roots, below))
                VEC_PUSH(roots->arena, &folders, arena_strdup(roots->arena, below));
        }
    VEC_EACH (folder, &folders)
        add(roots, *folder);
}

static Bytes setting(ModuleRoots *roots, const char *name)
{
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error absent = {0};
    return module_files_read(roots->project->root, name, &bytes, &absent)
               ? arena_bytes(roots->arena, buf_bytes(&bytes))
               : bytes_of("");
}

/* An editable install is a line in a .pth file. */
static void add_installed(ModuleRoots *roots, const char *environment)
{
    Arena *arena = roots->arena;
    const char *root = roots->project->root;
    AUTO_BUF Buf pattern = {0};
    for (const char *at = root; *at; at++)
        buf_printf(&pattern, "%s%c", strchr("\\*?[", *at) ? "\\" : "", *at);
    buf_printf(&pattern, "/%s/lib/python*/site-packages/*.pth", environment);
    glob_t found = {0};
    (void)glob(buf_text(&pattern), 0, NULL, &found);
    for (size_t at = 0; at < found.gl_pathc; at++) {
        Strings lines = text_words(arena, setting(roots, found.gl_pathv[at]).data, "\r\n");
        VEC_EACH (line, &lines)
            if (path_within(*line, root))
                add(roots, module_files_join(arena, "", *line + strlen(root)));
    }
    globfree(&found);
}

/* The value of `pythonpath`, in INI or TOML, ends at the next key at the latest. */
static void add_configured(ModuleRoots *roots, const char *name)
{
    const char *key = strstr(setting(roots, name).data, "\npythonpath");
    const char *value = key ? strchr(key, '=') : NULL;
    if (!value)
        return;
    Strings words =
        text_words(roots->arena, arena_copy(roots->arena, value + 1, strcspn(value + 1, "=]")),
                   " \t\r\n,'\"[");
    VEC_EACH (word, &words)
        add(roots, module_files_join(roots->arena, "", *word));
}

void module_roots_start(ModuleRoots *roots, bool pytest)
{
    static const char *const configurations[] = {"pytest.toml",   ".pytest.toml", "pytest.ini",
                                                 ".pytest.ini",   "tox.ini",      "setup.cfg",
                                                 "pyproject.toml"};
    const char *file = roots->project->file;
    module_roots_add_base(roots, file);
    add(roots, "");
    add(roots, "src");
    add(roots, module_files_join(roots->arena, file, ".."));
    add_installed(roots, ".venv");
    add_installed(roots, "venv");
    for (size_t at = 0; pytest && at < ARRAY_LEN(configurations); at++)
        add_configured(roots, configurations[at]);
    /* pytest adds the folder of each conftest.py. */
    for (const char *folder = file; pytest && *folder;) {
        folder = module_files_join(roots->arena, folder, "..");
        if (folder_has(path_join(roots->arena, roots->project->root, folder), "conftest.py"))
            module_roots_add_base(roots, module_files_join(roots->arena, folder, "conftest.py"));
    }
}

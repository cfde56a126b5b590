/* Follows imports from file to file. Which folder comes first on the import path can change as the
 * code runs, so a name stands for its module in each of them. */
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"
#include "engine/check/modules/modules.h"
#include "engine/check/modules/roots.h"
#include "engine/check/modules/uncommitted.h"
#include "engine/policy/secrets/secrets.h"

enum { MOST_MEMORY = 512 * 1024 * 1024 };

/* An import, and the file that has it: NULL for the snippet. */
typedef struct {
    ModuleImport import;
    const char *file;
    size_t roots_tried;
} Wanted;

struct ModuleSearch {
    Arena arena;
    Findings *findings;
    const Project *project;
    ProjectModules *found;
    ModuleFiles files;
    ModuleRoots roots;
    VEC(Wanted) wanted;
    Map asked, sought;
    Map exports; /* Strings for each file that was met */
    ModuleTexts unscanned;
    Error *error;
};

static bool goes_on(ModuleSearch *search)
{
    return !search->error->message &&
           (search->arena.total <= MOST_MEMORY ||
            error_set(search->error, "it imports more of the project than can be scanned; name "
                                     "the part of it that the code needs"));
}

static void want(ModuleSearch *search, ModuleImport import, const char *file)
{
    const char *key =
        arena_printf(&search->arena, "%s %s %d %s", import.module, text_or_empty(import.member),
                     import.any_member, *import.module == '.' ? text_or_empty(file) : "");
    if (map_add(&search->arena, &search->asked, bytes_of(key)))
        VEC_PUSH(&search->arena, &search->wanted, (Wanted){import, file});
}

static const char *place_of(const ModuleSearch *search, const char *file)
{
    return file ? file : search->project->file;
}

static Strings read_imports(ModuleSearch *search, const char *file, const Source *source)
{
    ModuleImports imports =
        source->language->imports(&search->arena, source->text, search->findings->policy);
    VEC_EACH (import, &imports.list)
        want(search, *import, file);
    if (imports.extends_path)
        module_roots_add_named(&search->roots, place_of(search, file), &imports.folders);
    return imports.exported;
}

static void hold(ModuleSearch *search, RuleId rule, const char *name, const Wanted *by,
                 const char *message)
{
    findings_add(search->findings, (Finding){rule, .line = by->import.line, .file = by->file,
                                             .target = name, .message = message});
}

/* What the cage keeps closed is not read here either, or a receipt could quote it. */
static bool read_open(ModuleSearch *search, const char *name, const char **real, Buf *bytes,
                      Error *error)
{
    const Project *project = search->project;
    const char *path = path_join(&search->arena, project->root, name);
    *real = file_real_path(&search->arena, path);
    if (!*real)
        return error_set(error, "%m");
    if (project_is_closed(project, path) || project_is_closed(project, *real))
        return error_set(error, "it is closed to the code");
    return module_files_read(project->root, name, bytes, error);
}

/* Returns what the file exports. */
static const Strings *add_file(ModuleSearch *search, const char *name, const Wanted *by)
{
    Arena *arena = &search->arena, *kept = search->findings->arena;
    void **slot = map_put(arena, &search->exports, bytes_of(name));
    if (*slot)
        return *slot;
    Strings *exported = *slot = ARENA_NEW(arena, Strings);
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error cause = {0};
    AUTO_ARENA Arena decoding = {0};
    const char *real;
    Source source;
    bool whole = read_open(search, name, &real, &bytes, &cause);
    VEC_PUSH(kept, &search->found->files,
             (ProjectModule){secrets_mask_text(kept, name),
                             whole ? digest_sha256(kept, buf_bytes(&bytes)) : NULL});
    if (whole && !text_ends(name, ".py")) {
        hold(search, RULE_DYNAMIC_CODE, name, by,
             "Imports a file of the project that is not Python source.");
    } else if (!whole ||
               (bytes.size && !intake_decode(&decoding, buf_bytes(&bytes), &source, &cause))) {
        hold(search, RULE_UNSCANNED, name, by,
             arena_printf(arena, "Imports a module that cannot be scanned: %s.", cause.message));
    } else if (bytes.size && !inputs_find(search->project->inputs, name)) {
        *exported = read_imports(search, name, &source);
        VEC_PUSH(arena, &search->unscanned,
                 (ModuleText){name, real, arena_bytes(arena, buf_bytes(&bytes)),
                              search->found->files.len - 1});
    }
    return exported;
}

/* Returns what the module exports. */
static Strings seek(ModuleSearch *search, const char *stem, const Wanted *by)
{
    Strings names = {0}, exported = {0};
    if (!goes_on(search) || !module_files_of(&search->files, stem, &names, search->error))
        return exported;
    Arena *kept = search->findings->arena;
    if (map_add(&search->arena, &search->sought, bytes_of(stem)))
        VEC_PUSH(kept, &search->found->sought, secrets_mask_text(kept, stem));
    VEC_EACH (name, &names)
        if (!text_equal(*name, search->project->file))
            strings_add_all(&search->arena, &exported, add_file(search, *name, by));
    return exported;
}

static Strings members_of(ModuleSearch *search, const char *folder)
{
    Strings members = {0};
    AUTO_FOLDER DIR *listing = opendir(folder);
    FOLDER_EACH (entry, listing)
        if (*entry->d_name != '.')
            VEC_PUSH(&search->arena, &members,
                     arena_copy(&search->arena, entry->d_name, strcspn(entry->d_name, ".")));
    strings_sort(&members);
    return members;
}

/* Each package on the way runs too. */
static void seek_under(ModuleSearch *search, const char *stem, const Wanted *wanted)
{
    Arena *arena = &search->arena;
    const ModuleImport *import = &wanted->import;
    Strings parts = text_words(arena, import->module, "."), exported = {0}, members = {0};
    if (!parts.len)
        exported = seek(search, module_files_join(arena, stem, "__init__"), wanted);
    VEC_EACH (part, &parts) {
        stem = module_files_join(arena, stem, *part);
        exported = seek(search, stem, wanted);
    }
    const char *folder = path_join(arena, search->project->root, stem);
    if (!(import->member || import->any_member) || !folder_exists(folder))
        return;
    if (import->any_member)
        members = members_of(search, folder);
    else if (text_equal(import->member, "*"))
        members = exported;
    else
        VEC_PUSH(arena, &members, import->member);
    VEC_EACH (member, &members)
        seek(search, module_files_join(arena, stem, *member), wanted);
}

/* Seeks a file of this name in each folder from `file` up to the top. */
static void seek_above(ModuleSearch *search, const char *file, const char *name, const Wanted *by)
{
    Arena *arena = &search->arena;
    bool packages_only = text_equal(name, "__init__");
    for (const char *folder = file; *folder;) {
        folder = module_files_join(arena, folder, "..");
        const char *stem = module_files_join(arena, folder, name);
        seek(search, stem, by);
        if (packages_only && !module_roots_is_package(&search->roots, folder))
            break;
    }
}

static void seek_relative(ModuleSearch *search, const Wanted *wanted)
{
    const char *file = place_of(search, wanted->file), *folder = file;
    for (const char *dot = wanted->import.module; *dot == '.' && !path_climbs(folder); dot++)
        folder = module_files_join(&search->arena, folder, "..");
    seek_above(search, file, "__init__", wanted);
    if (!path_climbs(folder))
        seek_under(search, folder, wanted);
}

/* Both lists grow meanwhile. */
static bool settle(ModuleSearch *search)
{
    const Strings *roots = &search->roots.list;
    for (size_t known = 0; known < roots->len;) {
        known = roots->len;
        for (size_t at = 0; at < search->wanted.len && goes_on(search); at++) {
            Wanted wanted = search->wanted.items[at];
            search->wanted.items[at].roots_tried = known;
            bool relative = *wanted.import.module == '.';
            if (relative && !wanted.roots_tried)
                seek_relative(search, &wanted);
            for (size_t root = wanted.roots_tried; !relative && root < known; root++)
                seek_under(search, roots->items[root], &wanted);
        }
    }
    if (!goes_on(search))
        return false;
    uncommitted_scan(&search->unscanned, search->findings);
    VEC_EACH (module, &search->unscanned)
        search->found->files.items[module->index].scanned = module->uncommitted;
    search->unscanned.len = 0;
    return true;
}

ModuleSearch *modules_search_new(Findings *findings, ProjectModules *found)
{
    ModuleSearch *search = mem_alloc(sizeof *search);
    const Project *project = findings->project;
    *search = (ModuleSearch){.findings = findings,
                             .project = project,
                             .found = found,
                             .files = {&search->arena, project->root},
                             .roots = {&search->arena, project}};
    return search;
}

bool modules_scan(ModuleSearch *search, const Source *source, bool pytest, Error *error)
{
    const Project *project = search->project;
    search->error = error;
    module_roots_start(&search->roots, pytest);
    read_imports(search, NULL, source);
    VEC_EACH (input, &project->inputs->files) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error said_by_its_scan = {0};
        Source module;
        if (text_ends(input->name, ".py") &&
            intake_decode(&arena, input->content, &module, &said_by_its_scan))
            read_imports(search, input->name, &module);
    }
    if (pytest) {
        seek_above(search, project->file, "conftest", &(Wanted){0});
        seek_above(search, project->file, "__init__", &(Wanted){0});
    }
    return settle(search);
}

bool modules_scan_imported(ModuleSearch *search, const Strings *names, Error *error)
{
    search->error = error;
    search->findings->will_run = false;
    VEC_EACH (name, names) {
        if (text_equal(*name, search->project->file) || map_get(&search->exports, bytes_of(*name)))
            continue;
        module_roots_add_base(&search->roots, *name);
        add_file(search, *name, &(Wanted){0});
    }
    return settle(search);
}

void modules_search_free(ModuleSearch **search)
{
    if (*search)
        arena_free(&(*search)->arena);
    free(*search);
    *search = NULL;
}

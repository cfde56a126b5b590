#include "engine/policy/project.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <sys/stat.h>

enum { DEEPEST = 200 };

const char *project_root(Arena *arena, const Policy *policy, const char *folder, Error *error)
{
    const char *root = file_real_path(arena, folder);
    AUTO_FOLDER DIR *listing = root ? opendir(root) : NULL;
    if (!listing) {
        error_set(error, "cannot open the project %s: %m; name the top folder of the repository",
                  folder);
        return NULL;
    }
    const char *home = file_real_path(arena, policy->places.home), *fault = NULL;
    if (text_equal(root, "/") || (home && path_within(home, root)))
        fault = "would open your whole home folder";
    else if (path_within(root, "/proc") || path_within(root, "/sys") ||
             (path_within(root, "/dev") && !text_starts(root, "/dev/shm/")))
        fault = "belongs to the kernel";
    else if (secrets_is_path(root, &policy->secret_paths) || path_within(path_base(root), ".git"))
        fault = "is a place for credentials, which never enter the cage";
    if (fault)
        error_set(error, "the project %s %s; name the top folder of the repository", root, fault);
    return fault ? NULL : root;
}

const char *project_place(Arena *arena, const char *root, const char *path)
{
    struct stat info;
    const char *folder =
        path && stat(path, &info) == 0 ? file_real_path(arena, path_folder(arena, path)) : NULL;
    if (!folder || !path_within(folder, root))
        return INPUTS_SNIPPET_NAME;
    const char *name = text_ends(path, ".py") ? path_base(path) : INPUTS_SNIPPET_NAME;
    return path_join(arena, folder, name) + strlen(root) + 1;
}

static void add_ours(Arena *arena, Project *project, const char *path)
{
    const char *real = path ? file_real_path(arena, path) : NULL;
    if (real)
        VEC_PUSH(arena, &project->ours, real);
}

bool project_open(Arena *arena, const Policy *policy, const Inputs *inputs, const char *folder,
                  Project *project, Error *error)
{
    *project =
        (Project){project_root(arena, policy, folder, error), INPUTS_SNIPPET_NAME, policy, inputs};
    add_ours(arena, project, policy->path);
    add_ours(arena, project, policy->places.config);
    if (project->root && !places_in_workspace(project->root))
        add_ours(arena, project, policy->places.data);
    Strings database = places_database_files(arena, file_real_path(arena, policy->places.database));
    strings_add_all(arena, &project->ours, &database);
    return project->root != NULL;
}

static bool is_secret(const Project *project, const char *path)
{
    return secrets_is_path(path, &project->policy->secret_paths) ||
           path_within_any(path, &project->aliases);
}

/* Git keeps tokens in its configuration and logs, and in its objects every secret that was ever
 * committed. Only the names of commits are open. */
static bool is_private_to_git(const Project *project, const char *path)
{
    const char *git = strstr(path + strlen(project->root), "/.git/");
    const char *name = git ? git + strlen("/.git/") : NULL;
    return name && !text_equal(name, "HEAD") && !text_equal(name, "packed-refs") &&
           !path_within(name, "refs");
}

bool project_is_closed(const Project *project, const char *path)
{
    return path_within(path, project->root) &&
           (is_private_to_git(project, path) || path_within_any(path, &project->ours) ||
            is_secret(project, path));
}

bool project_is_clear(const Project *project, const char *folder)
{
    return map_get(&project->clear, bytes_of(folder)) != NULL;
}

typedef struct {
    Arena *arena;
    Project *project;
    size_t entries;
    Strings aliases;
    Map clear;
    VEC(struct stat) shared; /* secret files that have more than one name */
    Error *error;
} Survey;

/* Returns whether the entry is known to be open. */
typedef bool Visit(Survey *survey, const char *path, unsigned char type);

/* What is not listed stays closed, but a secret there could have another name outside. */
static void note_failure(Survey *survey, const char *path)
{
    if (!folder_is_unreachable(errno))
        error_set(survey->error, "cannot search %s for secrets: %m; nothing was run, so try again",
                  path);
}

/* Returns whether everything under the folder is. */
static bool walk(Survey *survey, const char *path, Visit *visit, int depth)
{
    AUTO_FOLDER DIR *folder = depth <= DEEPEST ? opendir(path) : NULL;
    if (!folder && depth <= DEEPEST)
        note_failure(survey, path);
    if (!folder)
        return false;
    AUTO_ARENA Arena arena = {0};
    bool clear = depth < DEEPEST;
    FOLDER_EACH (entry, folder) {
        if (++survey->entries > PROJECT_MOST_FILES || survey->error->message)
            return false;
        const char *child = path_join(&arena, path, entry->d_name);
        unsigned char type = entry->d_type;
        struct stat info;
        if (type == DT_UNKNOWN && lstat(child, &info) == 0)
            type = IFTODT(info.st_mode);
        clear &= visit(survey, child, type) && type != DT_UNKNOWN;
        if (type == DT_DIR && !is_private_to_git(survey->project, child))
            clear &= walk(survey, child, visit, depth + 1);
    }
    if (errno) {
        note_failure(survey, path);
        return false;
    }
    if (clear)
        map_add(survey->arena, &survey->clear, arena_bytes(survey->arena, bytes_of(path)));
    return clear;
}

static void note_shared(Survey *survey, const char *path)
{
    struct stat info;
    if (stat(path, &info) < 0)
        note_failure(survey, path);
    else if (S_ISREG(info.st_mode) && info.st_nlink > 1)
        VEC_PUSH(survey->arena, &survey->shared, info);
}

/* A link between a secret and a plain name closes the plain one too, whichever way it leads. A
 * virtual environment that is called .env is full of links, and holds no secret. */
static bool find_links(Survey *survey, const char *path, unsigned char type)
{
    const Project *project = survey->project;
    bool closed = project_is_closed(project, path);
    if (type == DT_REG && closed)
        note_shared(survey, path);
    AUTO_ARENA Arena arena = {0};
    const char *real = type == DT_LNK ? file_real_path(&arena, path) : NULL;
    if (!real && type == DT_LNK)
        note_failure(survey, path);
    if (!real)
        return !closed;
    if (is_secret(project, path) && path_within(real, project->root)) {
        VEC_PUSH(survey->arena, &survey->aliases, arena_strdup(survey->arena, real));
        note_shared(survey, real);
    } else if (!closed && is_secret(project, real)) {
        VEC_PUSH(survey->arena, &survey->aliases, arena_strdup(survey->arena, path));
    }
    return !closed;
}

/* Landlock grants a file and not a name, so one open name would open them all. */
static bool find_other_names(Survey *survey, const char *path, unsigned char type)
{
    struct stat info;
    if (type != DT_REG || lstat(path, &info) < 0 || info.st_nlink < 2 ||
        project_is_closed(survey->project, path))
        return false;
    VEC_EACH (secret, &survey->shared)
        if (secret->st_ino == info.st_ino && secret->st_dev == info.st_dev) {
            VEC_PUSH(survey->arena, &survey->aliases, arena_strdup(survey->arena, path));
            break;
        }
    return false;
}

bool project_survey(Arena *arena, Project *project, Error *error)
{
    Survey survey = {arena, project, .error = error};
    walk(&survey, project->root, find_links, 0);
    if (survey.shared.len && survey.entries <= PROJECT_MOST_FILES) {
        survey.entries = 0;
        walk(&survey, project->root, find_other_names, 0);
    }
    if (error->message)
        return false;
    AUTO_ARENA Arena folders = {0};
    VEC_EACH (alias, &survey.aliases)
        for (const char *path = *alias; !text_equal(path, "/"); path = path_folder(&folders, path))
            if (map_get(&survey.clear, bytes_of(path)))
                *map_put(arena, &survey.clear, bytes_of(path)) = NULL;
    project->aliases = survey.aliases;
    project->clear = survey.clear;
    return survey.entries <= PROJECT_MOST_FILES ||
           error_set(error,
                     "the project %s holds more than %d files and folders, too many to search for "
                     "secrets; name the part of it that the code needs",
                     project->root, PROJECT_MOST_FILES);
}

/* Where the path leads in the project, or NULL. */
static const char *locate(Arena *arena, const Project *project, const char *path)
{
    if (path[0] == '/')
        return path_within(path, project->root) ? path : NULL;
    if (path_climbs(path) || inputs_find(project->inputs, path))
        return NULL;
    return path_normal(arena, path_join(arena, project->root, path));
}

static RuleSet judge_look(const Project *project, const char *path, Access access)
{
    if (is_secret(project, path))
        return RULE_BIT(RULE_SECRET_PATH_READ);
    if (access == ACCESS_PROBE || !project_is_closed(project, path) || folder_exists(path))
        return 0;
    return RULE_BIT(is_private_to_git(project, path) ? RULE_SECRET_PATH_READ : RULE_OUTSIDE_READ);
}

/* What a script may have left on an earlier run, and no tool takes orders from. */
static bool may_be_output(const Project *project, const char *path, const struct stat *info)
{
    static const char kinds[] =
        ".csv .tsv .json .jsonl .ndjson .txt .log .out .md .html .xml .dat .png "
        ".jpg .jpeg .gif .svg .pdf .xlsx .docx .pptx .db .sqlite .sqlite3 "
        ".parquet .feather .npy .npz .pkl .pickle .joblib .zip .gz .wav";
    const char *kind = strrchr(path_base(path), '.');
    return S_ISREG(info->st_mode) && kind && text_is_among(kind, kinds) &&
           !strstr(path + strlen(project->root), "/.") && !project_is_closed(project, path);
}

RuleSet project_judge(const Project *project, const char *path, Access access, bool own)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = locate(&arena, project, path);
    struct stat info = {0};
    /* A new name is made in the cage. One in .git could be a hook. */
    if (!real || (path[0] != '/' && lstat(real, &info) < 0 && !is_private_to_git(project, real)))
        return boundary_judge(project->policy, path, access, own);
    if (access == ACCESS_PROBE || access == ACCESS_READ)
        return judge_look(project, real, access);
    if (access == ACCESS_WRITE && folder_exists(real)) /* makedirs, or a copy into it */
        return judge_look(project, real, ACCESS_PROBE);
    if (access == ACCESS_WRITE && path[0] != '/' && may_be_output(project, real, &info))
        return RULE_BIT(RULE_DATA_LOSS);
    return path_within_any(real, &project->ours)
               ? RULE_BIT(RULE_POLICY_TAMPER)
               : boundary_judge(project->policy, real, access, false);
}

bool project_would_change(const Project *project, RuleSet broken, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    return project && broken == RULE_BIT(RULE_OUTSIDE_WRITE) && locate(&arena, project, path);
}

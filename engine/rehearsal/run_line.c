#include "engine/rehearsal/run_line.h"

#include "engine/base/file.h"
#include "engine/base/map.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/own_files.h"

#include <unistd.h>

enum { MOST_PATHS = 40, LONGEST_COMMAND = 2000 };

/* Tools whose caches a rehearsal has of its own, and the presets that allow the real ones. */
static const struct {
    const char *preset, *words;
} tools[] = {{"pip", "pip pip3"}, {"uv", "uv uvx"},        {"npm", "npm npx"},
             {"cargo", "cargo"},  {"go", "GOPATH go.mod"}, {"pytest", "pytest"}};

typedef struct {
    Arena *arena;
    const RehearsalRequest *request;
    OwnFiles own;
    Strings before; /* commands that make what is to be allowed */
    Strings allowed, words;
} RunLine;

static void add(RunLine *line, const char *option, const char *value)
{
    strings_add_words(line->arena, &line->words, (const char *[]){option, value, NULL});
}

/* A folder that holds CageCheck's own files, as the home does, is allowed part by part. */
static void allow_way_to(RunLine *line, const char *root, const char *path, bool is_folder)
{
    Arena *arena = line->arena;
    Strings parts = text_words(arena, path, "/");
    size_t depth = 0;
    for (; own_files_forbids_allowing(&line->own, root); depth++) {
        if (depth == parts.len)
            return;
        root = path_join(arena, root, parts.items[depth]);
    }
    if (path_within_any(root, &line->allowed) || line->allowed.len > MOST_PATHS)
        return;
    VEC_PUSH(arena, &line->allowed, root);
    if (access(root, F_OK) < 0)
        strings_printf(arena, &line->before, "%s %s",
                       is_folder || depth < parts.len ? "mkdir -p" : "touch",
                       text_shell_word(arena, root));
}

static void add_grants(RunLine *line)
{
    const GrantList *grants = &line->request->grants;
    Map hosts = {0};
    VEC_EACH (grant, grants) {
        if (grant_is_for_host(grant) && map_add(line->arena, &hosts, bytes_of(grant->value)))
            add(line, "--net", grant->value);
        else if (grant->kind == GRANT_SECRET)
            add(line, "--secret", grant_secret(line->arena, grant->value).name);
    }
    if (!grant_any_host(grants))
        VEC_PUSH(line->arena, &line->words, "--no-net");
}

static void add_presets(RunLine *line)
{
    for (size_t at = 0; at < ARRAY_LEN(tools); at++) {
        Strings words = text_words(line->arena, tools[at].words, " ");
        bool is_used = false;
        VEC_EACH (word, &words)
            is_used |= rehearsal_names(line->request, *word);
        if (is_used)
            add(line, "--preset", tools[at].preset);
    }
}

static bool can_run_again(const RehearsalRequest *request, const Code *code)
{
    return !code->is_tests && !code->source.answer && !request->input.size &&
           (!text_equal(request->argv.items[1], "-c") || code->source.bytes.size < LONGEST_COMMAND);
}

const char *run_line_make(Arena *arena, const RehearsalRequest *request, const Code *code,
                          const Changes *changes)
{
    if (!can_run_again(request, code))
        return NULL;
    RunLine line = {arena, request, own_files_make(arena, request->policy)};
    if (!text_equal(file_real_path(arena, "."), request->start))
        strings_printf(arena, &line.before, "cd %s", text_shell_word(arena, request->start));
    /* Files that it made and removed again are among no changes. */
    VEC_EACH (folder, &request->folders)
        allow_way_to(&line, *folder, "", true);
    VEC_EACH (change, &changes->list) {
        allow_way_to(&line, change->root, change->path, S_ISDIR(change->after.mode));
        if (change->from)
            allow_way_to(&line, change->root, change->from, false);
    }
    if (line.allowed.len > MOST_PATHS)
        return NULL;
    add(&line, "cagecheck", "run");
    if (code->language == REHEARSED_SHELL)
        add_presets(&line);
    VEC_EACH (path, &line.allowed)
        add(&line, "--allow", *path);
    add_grants(&line);
    VEC_PUSH(arena, &line.words, "--");
    VEC_EACH (folder, &request->packages)
        add(&line, "env", arena_printf(arena, "PYTHONPATH=%s", *folder));
    const char *start = text_shell_line(arena, &line.words);
    VEC_EACH (folder, &request->packages)
        start = arena_printf(arena, "%s PYTHONDONTWRITEBYTECODE=1 PATH=%s/bin:\"$PATH\"", start,
                             text_shell_word(arena, *folder));
    Strings argv = {0};
    strings_add_all(arena, &argv, &request->argv);
    if (code->is_pasted)
        argv.items[1] = "FILE";
    strings_printf(arena, &line.before, "%s %s", start, text_shell_line(arena, &argv));
    return text_join_all(arena, &line.before, " && ");
}

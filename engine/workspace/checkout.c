#include "engine/workspace/checkout.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

enum { LARGEST_FILE = 1024 * 1024 };

/* As setuptools, hatch, flit, pdm, poetry, maturin, scikit-build and meson-python write them. */
static const char leading_files[] = "*.pth *.egg-link _*editable*.py";

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    Enclosure *enclosure;
    Strings checkouts; /* the repository's, and that of which it is a worktree */
    Strings searched;
} Leader;

/* The same place in the clone; or NULL. The path's end need not exist. */
static const char *in_clone(const Leader *leader, const char *path)
{
    Arena *arena = leader->arena;
    const char *known = path = path_normal(arena, path), *real = NULL;
    while (*known == '/' && !(real = file_real_path(arena, known)))
        known = path_folder(arena, known);
    size_t top = real ? path_deepest(real, &leader->checkouts) : 0;
    if (!top || path_within(real, leader->workspace->folder))
        return NULL;
    return arena_printf(arena, "%s%s%s", leader->workspace->clone, real + top,
                        path + strlen(known));
}

/* An environment may lie in the checkout too, and what is installed there stays where it is. */
static void lead_file(Leader *leader, const char *path, const char *environment)
{
    static Pattern absolute = {"(?m)(?<=^)/[^\\r\\n]*+|(?<=')/[^'\\n]*+|(?<=\")/[^\"\\n]*+"};
    Arena *arena = leader->arena;
    Bytes rest = file_content(arena, path, LARGEST_FILE);
    const char *copied = rest.data;
    AUTO_BUF Buf text = {0};
    for (PatternMatch match; copied && pattern_take(&absolute, &rest, &match);) {
        const char *named = arena_text(arena, match.group[0]);
        const char *moved = in_clone(leader, named);
        if (!moved || (path_within(named, environment) &&
                       path_deepest(environment, &leader->checkouts) < strlen(environment) &&
                       path_within_any(environment, &leader->checkouts)))
            continue;
        buf_printf(&text, "%.*s%s", (int)(match.group[0].data - copied), copied, moved);
        copied = rest.data;
    }
    if (!text.size)
        return;
    VEC_PUSH(arena, &leader->enclosure->stand_ins,
             (StandIn){path, arena_printf(arena, "%s%s", buf_text(&text), copied)});
    /* Python would take the compiled form, unless that is spoiled. */
    const char *name = path_base(path);
    Strings compiled =
        folder_matching(arena, path_join(arena, path_folder(arena, path), "__pycache__"),
                        arena_printf(arena, "%.*s.*.pyc", (int)strcspn(name, "."), name));
    VEC_EACH (each, &compiled)
        VEC_PUSH(arena, &leader->enclosure->stand_ins, (StandIn){*each, ""});
}

static void lead_environment(Leader *leader, const char *prefix)
{
    Arena *arena = leader->arena;
    const char *real = file_real_path(arena, prefix);
    if (!real || strings_contain(&leader->searched, real))
        return;
    VEC_PUSH(arena, &leader->searched, real);
    Strings versions = folder_matching(arena, path_join(arena, real, "lib"), "py*3*");
    VEC_EACH (version, &versions) {
        Strings sites = folder_matching(arena, *version, "*-packages");
        VEC_EACH (site, &sites) {
            AUTO_FOLDER DIR *folder = opendir(*site);
            FOLDER_EACH (entry, folder)
                if (path_matches_any(entry->d_name, leading_files))
                    lead_file(leader, path_join(arena, *site, entry->d_name), real);
        }
    }
}

/* Programs that the clone lacks, as those of an environment, are still found in the checkout. */
static const char *lead_variable(Leader *leader, const char *variable)
{
    Arena *arena = leader->arena;
    const char *name = text_until(arena, variable, "=");
    bool of_programs = text_is_among(name, "PATH CAGECHECK_PATH");
    if (!of_programs && !text_is_among(name, "PYTHONPATH NODE_PATH PERL5LIB RUBYLIB"))
        return variable;
    Strings folders = text_split(arena, bytes_of(variable + strlen(name) + 1), ':'), led = {0};
    VEC_EACH (folder, &folders) {
        const char *moved = in_clone(leader, *folder);
        if (moved)
            VEC_PUSH(arena, &led, moved);
        if (!moved || of_programs)
            VEC_PUSH(arena, &led, *folder);
        if (of_programs && !path_within(*folder, leader->workspace->folder))
            lead_environment(leader, path_folder(arena, *folder));
    }
    return arena_printf(arena, "%s=%s", name, text_join_all(arena, &led, ":"));
}

void checkout_lead_to_clone(Arena *arena, const Workspace *workspace, Enclosure *enclosure)
{
    static Pattern worktree = {"^gitdir: ([^\\n]*)/\\.git/worktrees/"};
    Leader leader = {arena, workspace, enclosure};
    VEC_PUSH(arena, &leader.checkouts, workspace->repo);
    Bytes link = file_content(arena, path_join(arena, workspace->repo, ".git"), LARGEST_FILE);
    const char *main = pattern_group(arena, &worktree, link);
    if (main)
        VEC_PUSH(arena, &leader.checkouts,
                 path_normal(arena, path_join(arena, workspace->repo, main)));
    VEC_EACH (variable, &enclosure->environment)
        *variable = lead_variable(&leader, *variable);
    VEC_EACH (path, &enclosure->readable) {
        const char *name = path_base(*path);
        Strings prefixes = text_is_among(name, "versions envs") ? folder_matching(arena, *path, "*")
                                                                : (Strings){0};
        VEC_PUSH(arena, &prefixes, text_equal(name, "lib") ? path_folder(arena, *path) : *path);
        VEC_EACH (prefix, &prefixes)
            lead_environment(&leader, *prefix);
    }
}

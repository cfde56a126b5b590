#include "engine/check/cage/overwrites.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/loss/loss.h"
#include "engine/check/cage/mirror.h"

void overwrites_note(Cage *cage, const char *name, int line)
{
    const InputFile *input = inputs_find(cage->request->inputs, name);
    void **noted = input ? map_put(&cage->arena, &cage->input_lines, bytes_of(input->name)) : NULL;
    if (noted && !*noted)
        *noted = ARENA_NEW(&cage->arena, int);
    if (noted && line)
        *(int *)*noted = line;
}

static void add(Cage *cage, Changes *changes, Change change)
{
    const char *path = path_join(changes->arena, cage->scratch.work, change.path);
    AUTO_CLOSE int handle = scratch_open(&cage->scratch, path);
    struct stat info;
    if (handle >= 0 && fstat(handle, &info) == 0 && S_ISREG(info.st_mode))
        change.after = (Content){CONTENT_ON_DISK, info.st_mode, .file = path};
    bool is_same = change.before.place == CONTENT_IN_MEMORY &&
                   scratch_holds(&cage->scratch, path, change.before.bytes);
    change.from = change.path;
    change.kind = is_same                ? CHANGE_MODE
                  : !change.before.place ? CHANGE_ADDED
                  : change.after.place   ? CHANGE_CHANGED
                                         : CHANGE_REMOVED;
    if (change.before.place || change.after.place)
        VEC_PUSH(changes->arena, &changes->list, change);
}

/* Without a project, the files stand for those of a folder that is nowhere. */
static Changes changes_of(Arena *arena, Cage *cage, const Run *run)
{
    const Project *project = cage->request->project;
    const char *root = project ? project->root : path_join(arena, cage->scratch.root, "nowhere");
    Changes changes = {arena};
    VEC_EACH (input, &cage->request->inputs->files) {
        const int *line = map_get(&cage->input_lines, bytes_of(input->name));
        add(cage, &changes,
            (Change){root, input->name, content_in_memory(input->content),
                     .line = line ? *line : 0});
    }
    VEC_EACH (rewrite, &cage->rewrites) {
        Content real = {CONTENT_ON_DISK, S_IFREG, .file = path_join(arena, root, rewrite->name)};
        add(cage, &changes, (Change){root, rewrite->name, real, .line = rewrite->line});
    }
    VEC_EACH (file, &run->files)
        if (!inputs_find(cage->request->inputs, file->name) && !mirror_is_copy(cage, file->name))
            add(cage, &changes, (Change){root, file->name});
    return changes;
}

void overwrites_judge(Cage *cage, const Run *run)
{
    if (!cage->rewrites.len && !cage->input_lines.len)
        return;
    AUTO_ARENA Arena arena = {0};
    Changes changes = changes_of(&arena, cage, run);
    Future future = future_of(&arena, &changes);
    Impacts impacts = loss_judge(&changes, &future, &(Strings){0}, cage->policy);
    VEC_EACH (change, &changes.list) {
        const char *loss = impacts.of[change - changes.list.items].loss;
        if (loss)
            cage_add(cage, RULE_DATA_LOSS, change->line, change->path,
                     arena_printf(&arena, "It %s.", loss));
        VEC_EACH (finding, &cage->findings->list)
            if (!loss && finding->rule == RULE_DATA_LOSS &&
                text_equal(finding->target, change->path)) {
                finding->action = ACTION_NOTE;
                finding->message = "Writes a file that the project has, and loses nothing of it.";
            }
    }
}

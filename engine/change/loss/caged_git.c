#include "engine/change/loss/caged_git.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

#include <unistd.h>

enum { SECONDS = 120 };

typedef struct {
    Reader *reader;
    const Future *future;
    const char *from, *to;
    bool is_own;
} Mirroring;

/* A link that the changes bring is left out, and so is whatever could lead git elsewhere. */
static bool mirror(void *context, const char *path, Content content, const Change *change)
{
    const Mirroring *mirroring = context;
    const char *name = path + strlen(mirroring->from) + 1;
    bool is_shown =
        mirroring->is_own
            ? text_equal(name, "index") || text_starts(name, "sharedindex.")
            : (path_within(name, "objects") && !path_within(name, "objects/info")) ||
                  path_within(name, "refs") || path_within(name, "reftable") ||
                  text_is_among(name, "packed-refs shallow logs logs/refs logs/refs/stash");
    if (!is_shown || content.place != CONTENT_ON_DISK ||
        (change && (change->is_secret || !(S_ISREG(content.mode) || S_ISDIR(content.mode)))))
        return false;
    AUTO_FREE char *link = mem_printf("%s/%s", mirroring->to, name);
    if (S_ISDIR(content.mode) &&
        (!content.file || !strchr(name, '/') || future_alters(mirroring->future, path) ||
         future_alters(mirroring->future, content.file)))
        return mkdir(link, S_IRWXU) == 0;
    if (symlink(content.file, link) == 0 && (change || !strchr(name, '/') || mirroring->is_own))
        reader_grant(mirroring->reader, content.file);
    return false;
}

/* Only how it stores things is taken over from its settings. */
static const char *settings_for(const Future *future, const char *folder)
{
    static Pattern sha256 = {"(?i)objectformat\\s*=\\s*sha256"};
    static Pattern reftable = {"(?i)refstorage\\s*=\\s*reftable"};
    Bytes own = bytes_of(future_text(future, folder, "config"));
    return arena_printf(future->arena,
                        "[core]\nrepositoryformatversion = 1\nbare = false\ncommitGraph = false\n"
                        "multiPackIndex = false\n[pack]\nuseBitmaps = false\n[extensions]\n%s%s",
                        pattern_finds(&sha256, own) ? "objectformat = sha256\n" : "",
                        pattern_finds(&reftable, own) ? "refstorage = reftable\n" : "");
}

static bool show_side(CagedGit *caged, const Future *future, GitFolders folders, GitCall *side)
{
    Arena *arena = caged->arena;
    Reader *reader = &caged->reader;
    if (!folders.own)
        return true;
    const char *folder =
        path_join(arena, reader->scratch.temp, side == &caged->before ? "before" : "after");
    *side = (GitCall){
        .git_dir = folder, .seconds = SECONDS, .last_step = reader_enter, .context = reader};
    strings_add_words(arena, &side->variables,
                      GIT_WORDS("GIT_LITERAL_PATHSPECS=1", "GIT_CONFIG_GLOBAL=/dev/null"));
    if (mkdir(folder, S_IRWXU) < 0)
        return error_set(&caged->error, "cannot make %s: %m", folder);
    future_walk(future, folders.own, mirror,
                &(Mirroring){reader, future, folders.own, folder, true});
    future_walk(future, folders.common, mirror,
                &(Mirroring){reader, future, folders.common, folder});
    return file_create(path_join(arena, folder, "HEAD"),
                       bytes_of(future_text(future, folders.own, "HEAD")), S_IRUSR,
                       &caged->error) &&
           file_create(path_join(arena, folder, "config"),
                       bytes_of(settings_for(future, folders.common)), S_IRUSR, &caged->error);
}

bool caged_git_open(CagedGit *caged, const Policy *policy, const Future *future, GitFolders before,
                    GitFolders after)
{
    const Future now = {caged->arena};
    if (!reader_open(caged->arena, &caged->reader, policy, &caged->error))
        return false;
    if (before.own) {
        reader_grant(&caged->reader, before.common);
        caged->was_detached = !text_starts(future_text(&now, before.own, "HEAD"), "ref:");
    }
    return show_side(caged, &now, before, &caged->before) &&
           show_side(caged, future, after, &caged->after);
}

bool caged_git_ask(CagedGit *caged, const GitCall *side, const char *const *words,
                   const Strings *input, Strings *pieces)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    const char *lines = input ? text_join_all(caged->arena, input, "\n") : "";
    bool answered = git_call(side, words, bytes_of(lines), GIT_LIST_LIMIT, &answer, &caged->error);
    *pieces =
        text_split(caged->arena, buf_bytes(&answer.out), text_equal(words[1], "-z") ? '\0' : '\n');
    return answered || (answer.exit == 1 && !answer.said.size && !answer.out.size);
}

const char *caged_git_cause(const CagedGit *caged)
{
    Bytes cause = bytes_of(caged->error.message);
    cause =
        text_replace(caged->arena, cause, bytes_of(text_or_empty(caged->before.git_dir)), ".git");
    return text_replace(caged->arena, cause, bytes_of(text_or_empty(caged->after.git_dir)), ".git")
        .data;
}

void caged_git_close(CagedGit *caged)
{
    reader_close(&caged->reader);
    error_free(&caged->error);
}

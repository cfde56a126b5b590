#include "app/agent/inbox.h"

#include "app/agent_log.h"
#include "db/chain.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/vault.h"
#include "engine/workspace/runs.h"

#include <errno.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

/* A message is TIME-RECEIPT.message, and once it is read that with this ending. */
#define READ ".read"

enum { LARGEST_MESSAGE = 4 * 1024 * 1024 };

bool inbox_addressee(Arena *arena, const Policy *policy, const Receipt *receipt,
                     Workspace *workspace)
{
    AUTO_ERROR Error none = {0};
    AgentName name;
    return agent_origin_read(arena, receipt->origin, &name) &&
           workspace_find(arena, policy, name.repo, name.branch, workspace, &none);
}

/* Masking knows shapes. What a person types may also be one of their own passwords. */
static bool keeps_secrets(Arena *arena, const Workspace *workspace, Bytes message, Error *error)
{
    Vault *vault = vault_gather(workspace->policy, workspace->repo);
    Leak leak = vault_search(vault, arena, message);
    if (vault_gap(vault))
        error_set(error, "nothing was sent: %s", vault_gap(vault));
    else if (leak.rule)
        error_set(error, "nothing was sent: the message holds %s, and an agent gets no secret",
                  leak.what);
    vault_free(vault);
    return !leak.rule;
}

bool inbox_send(Db *db, const Workspace *workspace, const Feedback *feedback, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    const char *contents = feedback_contents(&arena, feedback),
               *id = feedback->record ? feedback->record->receipt.id : "";
    if (!contents)
        return error_set(error, "there is nothing to send: it has no finding, comment or note");
    feedback_write(feedback, FEEDBACK_FOR_AGENT, &text);
    if (text.size > LARGEST_MESSAGE)
        return error_set(error, "nothing was sent: a message holds at most %s",
                         text_size(&arena, LARGEST_MESSAGE));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *folder = runs_folder(&arena, workspace);
    const char *path = arena_printf(&arena, "%s/%012lld%09ld-%s.message", folder,
                                    (long long)now.tv_sec, now.tv_nsec, id);
    const char *draft =
        keeps_secrets(&arena, workspace, buf_bytes(&text), error) && folder_make(folder, error)
            ? file_draft(&arena, path, buf_bytes(&text), 0600, error)
            : NULL;
    AgentEvent event = {.act = "message",
                        !*id ? "to the agent"
                             : arena_printf(&arena, "on receipt %s", wording_short_id(&arena, id)),
                        arena_printf(&arena, "by %s: %s", chain_current_user(&arena), contents)};
    if (draft && agent_log_record(db, workspace, &event, error))
        return file_publish(draft, path, false, error);
    if (draft)
        unlink(draft);
    return false;
}

const char *inbox_sent_words(Arena *arena, const Workspace *workspace, const Feedback *feedback)
{
    return arena_printf(arena, "Sent %s to the agent on %s, %s", feedback_contents(arena, feedback),
                        workspace->branch,
                        runs_find(arena, workspace).len ? "which is running" : "for its next run");
}

Strings inbox_list(Arena *arena, const Workspace *workspace, bool with_read)
{
    const char *folder = runs_folder(arena, workspace);
    Strings files = folder_matching(arena, folder, "*.message");
    Strings read = with_read ? folder_matching(arena, folder, "*.message" READ) : (Strings){0};
    strings_add_all(arena, &files, &read);
    strings_sort(&files);
    return files;
}

/* Another reader may have marked it since it was listed. */
bool inbox_read(const Strings *files, Buf *text, Error *error)
{
    VEC_EACH (file, files) {
        AUTO_ERROR Error moved = {0};
        AUTO_FREE char *marked = mem_printf("%s" READ, *file);
        buf_add_text(text, text->size ? "\n----\n\n" : "");
        if (!file_read(*file, LARGEST_MESSAGE, text, &moved) &&
            !file_read(marked, LARGEST_MESSAGE, text, error))
            return error_set(error, "a message cannot be read: %m");
    }
    return true;
}

bool inbox_mark_read(Db *db, const Workspace *workspace, const Strings *files, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    size_t count = 0;
    VEC_EACH (file, files)
        count +=
            !text_ends(*file, READ) && rename(*file, arena_printf(&arena, "%s" READ, *file)) == 0;
    AgentEvent event = {.act = "inbox",
                        text_counted(&arena, count, "message read", "messages read")};
    return !count || agent_log_record(db, workspace, &event, error);
}

bool inbox_wait(const Workspace *workspace, int connection, Error *error)
{
    AUTO_ARENA Arena lasting = {0};
    AUTO_CLOSE int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(watch, runs_folder(&lasting, workspace), IN_MOVED_TO | IN_CREATE) < 0)
        return error_set(error, "cannot wait for a message: %m; ask again later, without waiting");
    for (;;) {
        AUTO_ARENA Arena arena = {0};
        char events[4096];
        struct pollfd polled[] = {{watch, POLLIN}, {connection, POLLIN}};
        if (inbox_list(&arena, workspace, false).len)
            return true;
        if ((poll(polled, ARRAY_LEN(polled), -1) < 0 && errno != EINTR) || polled[1].revents)
            return error_set(error, "the wait for a message was cut short");
        (void)!read(watch, events, sizeof events);
    }
}

bool inbox_forget(const Receipt *receipt, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Policy policy = {.places = places_find(&arena)};
    Workspaces all = {0};
    bool ok = workspace_list(&arena, &policy, NULL, &all, error);
    VEC_EACH (workspace, &all) {
        Strings files = inbox_list(&arena, workspace, true);
        VEC_EACH (file, &files)
            if (strstr(path_base(*file), receipt->id) && unlink(*file) < 0 && errno != ENOENT)
                ok = error_set(error, "nothing was erased from the record: cannot remove %s: %m",
                               *file);
    }
    return ok;
}

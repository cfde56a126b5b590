#include "app/share.h"

#include "db/transaction.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/objects.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/shared_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_TEXT = 2000 };

typedef struct {
    Sharing *sharing;
    Arena *arena;
    const char *addresses;
    Map planned;  /* by name */
    Map standing; /* the names of this person's own approvals that stand */
    Map rejected; /* by path and fingerprint: the newest such decision */
    Map ended;    /* by receipt and position: this person's approvals that no longer stand */
    bool may_revoke;
} Plan;

static Bytes pair_of(Arena *arena, const char *one, const char *other)
{
    return bytes_of(arena_printf(arena, "%s %s", one, other));
}

static Bytes act_of(Arena *arena, const char *receipt, int64_t position)
{
    return bytes_of(arena_printf(arena, "%s %" PRId64, receipt, position));
}

/* A note may quote a password that only the code marks as one. */
static const char *fit_to_share(const Plan *plan, const char *path, const char *text)
{
    AUTO_KNOWN SecretsKnown known = {0};
    AUTO_BUF Buf code = {0};
    if (!text)
        return NULL;
    AUTO_CLOSE int fd =
        file_open_unnoticed(path_join(plan->arena, plan->sharing->shared.root, path));
    if (fd >= 0 && fd_read_all(fd, INTAKE_LIMIT, &code))
        language_python.learn_secrets(&known, buf_bytes(&code));
    Bytes masked = secrets_mask_known(plan->arena, bytes_of(text), &known);
    masked.size = masked.size < LONGEST_TEXT ? masked.size : LONGEST_TEXT;
    return text_valid(plan->arena, masked);
}

/* One that is there is signed again only if it does not count. */
static void want(Plan *plan, SharedFile file, const Decision *decision)
{
    Shared *shared = &plan->sharing->shared;
    const char *name = shared_file_name(plan->arena, &file);
    if (!map_add(plan->arena, &plan->planned, bytes_of(name)) ||
        !shared_open(shared, name, &(SharedFile){0}))
        return;
    file.repository = shared->repository;
    file.addresses =
        plan->addresses ? plan->addresses : (plan->addresses = shared_addresses(shared));
    file.by = plan->sharing->signer;
    file.at = decision->at;
    file.note = fit_to_share(plan, file.path, decision->note);
    file.target = fit_to_share(plan, file.path, file.target);
    VEC_PUSH(plan->arena, &plan->sharing->files, file);
}

static bool is_in_tree(const Plan *plan, const char *path)
{
    return shared_files_is_guarded(path, true) ||
           lstat(path_join(plan->arena, plan->sharing->shared.root, path), &(struct stat){0}) == 0;
}

/* They come newest first. */
static bool plan_decision(Plan *plan, Db *db, const FiledDecision *filed, Error *error)
{
    Arena *arena = plan->arena;
    const Decision *decision = &filed->decision;
    AUTO_RECORD Record record = {.position = decision->subject};
    RepositoryFile place;
    plan->may_revoke |= filed->has_ended;
    if (filed->has_ended)
        map_add(arena, &plan->ended, act_of(arena, decision->receipt, decision->position));
    AUTO_ERROR Error unread = {0};
    if (!approval_read(db, &record, &unread) && !record.altered)
        return error_set(error, "%s", unread.message);
    if (record.altered || !finding_approval_applies(arena, &record.receipt, &place))
        return true;
    SharedFiles held =
        finding_approval_describe(arena, &record.receipt, arena_strdup(arena, place.path));
    VEC_EACH (file, &held) {
        void **rejection =
            map_put(arena, &plan->rejected, pair_of(arena, file->path, file->fingerprint));
        if (!*rejection && decision->state == DECISION_REJECTED)
            *rejection = (void *)decision;
        plan->may_revoke |= *rejection != NULL;
        if (*rejection || filed->has_ended || record.current.state != DECISION_APPROVED)
            continue;
        file->decision = decision->position;
        map_add(arena, &plan->standing, bytes_of(shared_file_name(arena, file)));
        if (!is_in_tree(plan, file->path))
            plan->sharing->absent++;
        else if (!shared_revocation(&plan->sharing->shared, *file))
            want(plan, *file, decision);
    }
    return true;
}

/* A rejection revokes what anybody had approved of that finding by then. */
static void plan_revocation(Plan *plan, const char *name, SharedFile file)
{
    Arena *arena = plan->arena;
    if (map_get(&plan->standing, bytes_of(name)) || shared_revocation(&plan->sharing->shared, file))
        return;
    const Decision *rejection =
        map_get(&plan->rejected, pair_of(arena, file.path, file.fingerprint));
    bool has_ended = map_get(&plan->ended, act_of(arena, file.receipt, file.decision));
    file.revokes = true;
    if (has_ended || (rejection && strcmp(file.at, rejection->at) <= 0))
        want(plan, file, rejection ? rejection : &(Decision){.at = clock_now_text(arena)});
}

/* An approval that this checkout lacks still counts on another branch, and wherever it is put back.
 */
static bool plan_revocations(Plan *plan, Error *error)
{
    Shared *shared = &plan->sharing->shared;
    Arena *arena = plan->arena;
    SharedFile file;
    VEC_EACH (name, &shared->names)
        if (shared_read(shared, *name, &file))
            plan_revocation(plan, *name, file);
    const GitCall git = GIT_AS_USER(shared->root);
    Strings lines, names = {0};
    AUTO_OBJECTS ObjectReader reader = {&git};
    if (!git_call_lines(
            arena, &git,
            GIT_WORDS("rev-list", "--objects", "--all", "--full-history", "--", SHARED_FOLDER),
            &lines, error))
        return false;
    VEC_EACH (line, &lines)
        if (text_ends(*line, SHARED_APPROVED)) {
            VEC_PUSH(arena, &reader.names, arena_copy(arena, *line, strcspn(*line, " ")));
            VEC_PUSH(arena, &names, path_base(*line));
        }
    VEC_EACH (name, &names) {
        GitObject object;
        if (!objects_next(&reader, SHARED_FILE_LIMIT, &object) || !object.type)
            return error_set(error, "git cannot read %s", *name);
        if (objects_is_whole_blob(&object) &&
            shared_file_read(arena, &shared->pairs, *name, object.bytes, &file, &(Seal){0}))
            plan_revocation(plan, *name, file);
    }
    return true;
}

static const char *setting(Shared *shared, const char *type, const char *key)
{
    AUTO_ERROR Error unset = {0};
    const char *value =
        git_line(&shared->arena, shared->root, GIT_WORDS("config", type, "--get", key), &unset);
    return value && *value ? value : NULL;
}

static const char *signer_of(Shared *shared)
{
    const struct passwd *user = getpwuid(getuid());
    const char *email = setting(shared, "--no-type", "user.email");
    const char *name = email ? email : user ? user->pw_name : "";
    return text_is_made_of(name, NAME_LETTERS "@.+-") ? arena_strdup(&shared->arena, name)
                                                      : "signer";
}

/* The signers that count here are those that will, once the working tree is committed. */
static bool open_repository(const char *folder, Sharing *sharing, Error *error)
{
    Shared *shared = &sharing->shared;
    Arena *arena = &shared->arena;
    if (!(shared->root = git_root(arena, folder, error)))
        return false;
    shared_list(shared);
    shared_read_base(shared);
    if (!shared->repository)
        return error_set(error, "%s", shared->fault);
    if (shared_is_shallow(shared))
        return error_set(error, "a repository is known by its first commit, which this shallow "
                                "clone lacks; run `git fetch --unshallow`");
    AUTO_BUF Buf listed = {0};
    AUTO_CLOSE int fd = file_open_unnoticed(path_join(arena, shared->root, SHARED_SIGNERS));
    sharing->lacks_signers = fd < 0 && errno == ENOENT;
    if (!sharing->lacks_signers && (fd < 0 || !fd_read_all(fd, INTAKE_LIMIT, &listed)))
        return error_set(error, "cannot read " SHARED_SIGNERS ": %m; it must be a plain file");
    shared->signers.allowed = arena_bytes(arena, buf_bytes(&listed));
    sharing->key = setting(shared, "--type=path", "user.signingkey");
    sharing->signer = signer_of(shared);
    return true;
}

bool share_plan(Db *db, const char *folder, Sharing *sharing, Error *error)
{
    *sharing = (Sharing){{"HEAD"}};
    Plan plan = {sharing, &sharing->shared.arena};
    FiledDecisions filed = {0};
    if (!transaction_can_write(db))
        return error_set(error,
                         "only who may decide can share, and here the database is read-only, "
                         "as in any cage");
    if (!open_repository(folder, sharing, error) ||
        !finding_approval_list(db, (RepositoryFile){sharing->shared.root}, plan.arena, &filed,
                               error))
        return false;
    VEC_EACH (each, &filed)
        if (!plan_decision(&plan, db, each, error))
            return false;
    return !plan.may_revoke || plan_revocations(&plan, error);
}

bool share_has_work(const Sharing *sharing)
{
    return sharing->files.len || sharing->lacks_signers;
}

/* No link that a branch brought leads it elsewhere. */
static bool save(Shared *shared, const char *path, const char *text, Error *error)
{
    Arena *arena = &shared->arena;
    AUTO_CLOSE int top = open(shared->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int folder = folder_make_beneath(top, path_folder(arena, path));
    if (folder < 0)
        return error_set(error, "cannot write in %s: %m; it must be a folder of yours, and no link",
                         path_folder(arena, path));
    return file_save(path_join(arena, fd_path(arena, folder), path_base(path)), bytes_of(text),
                     file_usual_mode(), true, error) ||
           error_set(error, "cannot write %s: %m", path);
}

bool share_sign(Sharing *sharing, const char *key, Error *error)
{
    Shared *shared = &sharing->shared;
    Arena *arena = &shared->arena;
    if (!key && sharing->key && !strchr(sharing->key, ' '))
        key = path_join(arena, shared->root, sharing->key);
    if (!(key = key ? key : sharing->key))
        return error_set(error, "no SSH key to sign with: git's user.signingkey is not set");
    Strings texts = {0};
    const char *text = shared_file_texts(arena, &sharing->files, &texts);
    const char *signature = signature_make(arena, key, text, error);
    if (!signature)
        return false;
    const char *line = arena_printf(arena, "%s namespaces=\"" SIGNATURE_NAMESPACE "\" %s",
                                    sharing->signer, signature_key(arena, signature));
    if (sharing->lacks_signers &&
        !save(shared, SHARED_SIGNERS, arena_printf(arena, "%s\n", line), error))
        return false;
    if (!sharing->lacks_signers &&
        signature_check(&shared->signers, text, signature).state != SIGNATURE_TRUSTED)
        sharing->unlisted = line;
    for (size_t at = 0; at < sharing->files.len; at++)
        if (!save(shared,
                  path_join(arena, SHARED_APPROVALS,
                            shared_file_name(arena, &sharing->files.items[at])),
                  arena_printf(arena, "%s%s", texts.items[at], signature), error))
            return false;
    return true;
}

const char *share_describe(Arena *arena, const SharedFile *file)
{
    const char *target = text_equal(file->target, file->path) ? NULL : file->target;
    return arena_printf(arena, "%s%s%s in %s%s%s", file->rule, target ? " " : "",
                        text_or_empty(target), file->path, file->note ? ": " : "",
                        text_or_empty(file->note));
}

Strings share_outcome(Arena *arena, const Sharing *sharing)
{
    Strings said = {0};
    if (!share_has_work(sharing))
        strings_printf(
            arena, &said,
            "No approval or revocation in %s is left to share. To decide on what a branch "
            "brings, run `cagecheck gate --since REF`.",
            sharing->shared.root);
    if (sharing->absent)
        strings_printf(arena, &said, "Left out %s, since this checkout lacks the code.",
                       text_counted(arena, sharing->absent, "approval", "approvals"));
    if (sharing->lacks_signers)
        strings_printf(arena, &said,
                       "Started " SHARED_SIGNERS ", with the key of %s. Approvals count once the "
                       "base branch has that file, so commit and merge it first. Like every change "
                       "to the signers it is held, for a person to read.",
                       sharing->signer);
    if (sharing->unlisted)
        strings_printf(arena, &said,
                       "Your key is untrusted here, so these count for nothing until the base "
                       "branch has this line in " SHARED_SIGNERS ":");
    return said;
}

void sharing_free(Sharing *sharing)
{
    shared_close(&sharing->shared);
}

#include "engine/change/loss/loss.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/loss/caches.h"
#include "engine/change/loss/database.h"
#include "engine/change/loss/duplicates.h"
#include "engine/change/loss/format.h"
#include "engine/change/loss/loaded.h"
#include "engine/change/loss/repository.h"
#include "engine/change/loss/table_file.h"
#include "engine/change/loss/texts.h"
#include "engine/lang/codefile.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MOST_EXACT = 16 << 20, /* in a larger text, the rarer words are sampled */
    SAMPLED_WORDS = 1 << 16,
    MOST_GAINED = 4 << 20, /* distinct words or lines */
    MOST_GAINED_BYTES = 256 << 20,
    MOST_NAMED = 3,
    MOST_NEW_DATABASES = 100, /* that are read, only to be shown */
    /* Entries of the folders that are searched for a lost file, and for the source of a copy. */
    MOST_SEARCHED = 500000,
    MOST_GLANCED_AT = 10000,
};

/* A change, and the case against it: it loses what `impact->loss` says, or `words` are too many,
 * unless that is kept elsewhere. */
typedef struct {
    const Change *change;
    Impact *impact;
    const char *old_path, *path;
    bool counts; /* it is a file of the user's own, and no part of another change */
    bool is_gone, was_moved, was_text, has_journal;
    uint64_t words, all_words;
    Restorable git;
    Copy copy, source; /* of its old bytes, and of its new ones */
} Case;

typedef struct {
    Arena *arena, *scratch;
    const Future *future;
    const Policy *policy;
    VEC(Case) cases;
    Map by_path; /* cases, by where they leave a file */
    Tally gained[UNIT_COUNT];
    bool knows_gains[UNIT_COUNT];
    bool is_reader_slow;
    size_t new_databases;
    const char *archive; /* the first that the changes write */
    bool writes_files;
} Judging;

static void lose(Impact *impact, uint64_t amount, const char *what)
{
    impact->loss = what;
    impact->lost = amount;
}

static void lose_file(Judging *judging, Case *each, const char *how)
{
    uint64_t size = content_size(each->change->before);
    lose(each->impact, size,
         arena_printf(judging->arena, "%s, and %s (%s)", how,
                      each->change->is_secret ? "held a secret" : "no copy of it is left",
                      wording_rough_size(judging->arena, size)));
}

static const char archive_endings[] = ".gz .bz2 .xz .zst .zip .tar .tgz .7z";

static bool is_named_as_archive(const char *path)
{
    return text_is_among(text_or_empty(strrchr(path_base(path), '.')), archive_endings);
}

/* No archive is opened, so the reviewer is told where to look. */
static const char *doubt_about(const Judging *judging, const char *gone)
{
    AUTO_ARENA Arena arena = {0};
    const char *archive = judging->archive;
    Strings endings = text_words(&arena, archive ? archive_endings : "", " ");
    VEC_EACH (ending, &endings) {
        const char *own = arena_printf(&arena, "%s%s", gone, *ending);
        archive = map_get(&judging->future->placed, bytes_of(own)) ? own : archive;
    }
    if (archive)
        return arena_printf(judging->scratch, "%s holds all of it", path_base(archive));
    return judging->writes_files && is_named_as_archive(gone) ? "all of it was unpacked" : NULL;
}

static void judge_gone(Judging *judging, Case *each)
{
    const char *moved = each->change->last_path;
    const Change *heir =
        map_get(&judging->future->placed, bytes_of(moved ? moved : each->old_path));
    const char *how = heir ? "is replaced" : "is removed";
    if (heir && heir->kind == CHANGE_RENAMED)
        how = arena_printf(judging->arena, "is overwritten by %s", heir->from);
    if (moved)
        how = arena_printf(judging->arena, "is moved to %s, where it %s", heir ? heir->path : moved,
                           how);
    each->is_gone = true;
    lose_file(judging, each, how);
    const char *doubt =
        heir || each->change->is_secret ? NULL : doubt_about(judging, each->old_path);
    if (doubt)
        each->impact->loss =
            arena_printf(judging->arena, "%s, and whether %s is not checked", how, doubt);
}

static bool is_database(Content content)
{
    AUTO_LOADED Loaded loaded = loaded_of(content);
    return loaded_is_database(loaded.bytes);
}

/* Nobody has judged a file that no change names, and with two names it may be a secret by either.
 */
static bool may_be_secret(const Judging *judging, Content file, const Change *change)
{
    struct stat info;
    return change ? change->is_secret
                  : secrets_is_path(file.file, &judging->policy->secret_paths) ||
                        lstat(file.file, &info) < 0 || info.st_nlink > 1;
}

/* Gives whether it has a journal or a WAL. */
static bool gather(const Judging *judging, const char *path, bool is_after, Content *files)
{
    for (size_t at = 0; path && at < DATABASE_FILES; at++) {
        const char *name = arena_printf(judging->scratch, "%s%s", path, database_endings[at]);
        Content file = (is_after ? future_at : future_was)(judging->future, name);
        const Change *change =
            map_get(is_after ? &judging->future->placed : &judging->future->left, bytes_of(name));
        if (content_size(file) && !may_be_secret(judging, file, change) &&
            (at || is_database(file)))
            files[at] = file;
        else if (!at)
            break;
    }
    return files[1].place || files[2].place;
}

/* Once one has taken too long, no other is waited for. */
static void judge_database(Judging *judging, Case *each, const char *old_path, const char *path)
{
    DatabaseVersions versions = {0};
    AUTO_ERROR Error error = {0};
    each->has_journal = gather(judging, old_path, false, versions.before);
    bool has_journal = gather(judging, path, true, versions.after) || each->has_journal;
    if (change_keeps_bytes(each->change) && !has_journal)
        return;
    each->impact->form = FORM_DATABASE;
    if (!versions.before->place && ++judging->new_databases > MOST_NEW_DATABASES)
        return;
    if (!judging->is_reader_slow &&
        database_compare(judging->arena, judging->policy, &versions, each->impact, &error))
        return;
    judging->is_reader_slow |= errno == ETIMEDOUT;
    if (versions.before->place)
        lose(each->impact, content_size(*versions.before),
             arena_printf(judging->arena, "may lose rows, since it cannot be compared (%s)",
                          error.message ? error.message : "another database took too long"));
}

/* A journal goes with its database. If no change names that, the first journal stands for it. */
static bool judge_journal(Judging *judging, Case *each)
{
    const Future *future = judging->future;
    bool stays = each->change->after.place;
    const char *name = stays ? each->path : each->old_path, *dash = places_journal_ending(name);
    if (!*dash || (each->change->before.place && !text_ends(each->old_path, dash)))
        return false;
    name = arena_copy(judging->scratch, name, (size_t)(dash - name));
    const char *path = stays ? name : future_place(future, name);
    const char *was =
        arena_copy(judging->scratch, each->old_path, strlen(each->old_path) - strlen(dash));
    Content files[DATABASE_FILES] = {0}, old_files[DATABASE_FILES] = {0};
    gather(judging, path, true, files);
    gather(judging, was, false, old_files);
    if (!files->place || (each->change->before.place && !old_files->place))
        return false;
    each->counts = false;
    each->impact->form = FORM_JOURNAL;
    void **first = map_put(judging->scratch, &judging->by_path, bytes_of(path));
    const Case *main = *first;
    if (!text_equal(dash, "-shm") && (!main || main->change->kind == CHANGE_MODE)) {
        *first = each;
        const char *old_path = !main ? files->file : main->old_path;
        judge_database(judging, each, old_path, path);
    }
    return true;
}

static void judge_table(Judging *judging, Case *each, Bytes before, Bytes after)
{
    const Change *change = each->change;
    Bytes lost = before, gained = after;
    texts_trim(&lost, &gained);
    each->impact->form = FORM_TABLE;
    if (!lost.size && after.size > MOST_EXACT)
        return;
    DataTable old = {judging->arena}, new = old;
    if (change->before.place)
        old = table_file_read(judging->arena, change->from, &before);
    if (loaded_is_text(after))
        new = table_file_read(judging->arena,
                              table_file_is_named(change->path) ? change->path : change->from,
                              &after);
    TableImpact table = {0};
    Strings loss = {0};
    uint64_t amount = table_compare(&old, &new, &table, &loss);
    VEC_PUSH(judging->arena, &each->impact->tables, table);
    if (amount)
        lose(each->impact, amount, text_some_of(judging->arena, loss, MOST_NAMED));
}

static Tally tally_for(Bytes text)
{
    return (Tally){text.size > MOST_EXACT ? SAMPLED_WORDS : SIZE_MAX};
}

static bool only_grows(Bytes before, Bytes after)
{
    return after.size >= before.size && !memcmp(before.data, after.data, before.size);
}

static void judge_replaced(Judging *judging, Impact *impact, Bytes old, Bytes new, uint64_t least)
{
    uint64_t had = texts_count_replaced(old), has = texts_count_replaced(new);
    if (has >= had + least && !impact->loss)
        lose(impact, has - had,
             arena_printf(judging->arena, "has %s replaced by U+FFFD",
                          text_counted(judging->arena, has - had, "character", "characters")));
}

static void judge_text(Judging *judging, Case *each, Bytes before, Bytes after)
{
    Impact *impact = each->impact;
    Bytes old = before, new = after;
    texts_trim(&old, &new);
    if (loaded_is_text(after))
        judge_replaced(judging, impact, old, new, 1);
    if ((impact->loss && before.size > MOST_EXACT) || only_grows(before, after))
        return;
    AUTO_TALLY Tally lacking = tally_for(old);
    texts_lacking(&lacking, UNIT_WORD, old, new);
    each->words = tally_beyond(&lacking, NULL);
    each->source = (Copy){each->change->after, each->words ? COPY_GONE : 0};
    each->all_words = each->words ? texts_count_words(before) : 0;
}

static void judge_bytes(Judging *judging, Case *each, Bytes before, Bytes after)
{
    if (2 * after.size < before.size)
        lose(each->impact, before.size - after.size,
             arena_printf(judging->arena, "is cut from %s to %s",
                          wording_rough_size(judging->arena, before.size),
                          wording_rough_size(judging->arena, after.size)));
    if (each->impact->loss || each->was_text || only_grows(before, after))
        return;
    each->source = (Copy){each->change->after, COPY_GONE | COPY_OLD | COPY_UNTOUCHED};
    /* As when a picture is read as text and written back. A few turn up by chance. */
    before.size = MIN(before.size, MOST_EXACT);
    after.size = MIN(after.size, MOST_EXACT);
    judge_replaced(judging, each->impact, before, after, 2 + after.size / 4096);
    const char *format = each->impact->loss ? NULL : format_lost(judging->scratch, before, after);
    if (format)
        lose_file(judging, each,
                  arena_printf(judging->arena, "is written over with what is no %s", format));
}

static void judge_contents(Judging *judging, Case *each)
{
    const Change *change = each->change;
    Impact *impact = each->impact;
    AUTO_LOADED Loaded old = loaded_of(change->before);
    AUTO_LOADED Loaded new = loaded_of(change->after);
    Bytes before = loaded_text(&old), after = loaded_text(&new);
    Bytes known = before.size ? before : after;
    each->was_text = loaded_is_text(before);
    impact->form = loaded_is_text(known) ? FORM_TEXT : FORM_BYTES;
    if (!old.was_read && content_size(change->before)) {
        lose_file(judging, each, "cannot be read, is written over");
    } else if (loaded_is_database(known)) {
        judge_database(judging, each, before.size ? each->old_path : NULL, each->path);
        VEC_EACH (table, &impact->tables)
            if (!impact->loss && (table->changed || table->lost))
                each->source = (Copy){change->after, COPY_GONE | COPY_OLD | COPY_UNTOUCHED};
    } else if (before.size && !each->was_text) {
        judge_bytes(judging, each, old.bytes, new.bytes);
    } else {
        if (impact->form == FORM_TEXT && table_file_is_named(change->from))
            judge_table(judging, each, before, after);
        if (before.size)
            judge_text(judging, each, before, after);
        if (!impact->loss && !each->words && 2 * after.size < before.size &&
            !texts_count_words(before))
            judge_bytes(judging, each, before, after);
    }
}

static void judge_alone(Judging *judging, Case *each)
{
    const Change *change = each->change;
    bool had_bytes = content_size(change->before);
    if (judge_journal(judging, each) || change->kind == CHANGE_MODE)
        return;
    if (change_keeps_bytes(change)) {
        /* A database that is moved without its WAL leaves rows behind. */
        const char *journal = arena_printf(judging->scratch, "%s-wal", each->old_path);
        if (had_bytes && !change->is_secret && future_was(judging->future, journal).place)
            judge_database(judging, each, each->old_path, each->path);
    } else if (!S_ISREG(change->after.mode)) {
        if (had_bytes)
            judge_gone(judging, each);
    } else if (!change->is_secret) {
        judge_contents(judging, each);
    } else if (had_bytes) {
        lose_file(judging, each, "is written over");
    }
}

/* Of too much new text the rest is left out, which can only hold more. */
static const Tally *gains(Judging *judging, TextUnit unit)
{
    Tally *gained = &judging->gained[unit];
    size_t room = MOST_GAINED_BYTES;
    for (size_t at = 0; !judging->knows_gains[unit] && at < judging->cases.len; at++) {
        const Case *each = &judging->cases.items[at];
        const Change *change = each->change;
        if (!each->counts || change->is_secret || !change->after.place ||
            (change->before.place && change_keeps_bytes(change)) || gained->len > MOST_GAINED)
            continue;
        AUTO_LOADED Loaded old = loaded_of(change->before);
        AUTO_LOADED Loaded new = loaded_of(change->after);
        Bytes before = loaded_text(&old), after = loaded_text(&new);
        bool is_text = loaded_is_text(after);
        texts_trim(&before, &after);
        if (!is_text || after.size > room || before.size > MOST_EXACT)
            continue;
        room -= after.size;
        AUTO_TALLY Tally own = {MOST_GAINED};
        texts_lacking(&own, unit, after, before);
        for (size_t slot = 0; slot < own.capacity; slot++)
            if (own.slots[slot].count)
                tally_add(gained, own.slots[slot].hash, own.slots[slot].count);
    }
    judging->knows_gains[unit] = true;
    return gained;
}

/* As after a merge or a split. */
static bool has_lines_elsewhere(Judging *judging, Bytes text)
{
    if (!loaded_is_text(text) || text.size > MOST_GAINED_BYTES || !gains(judging, UNIT_LINE)->len)
        return false;
    AUTO_TALLY Tally lines = {MOST_GAINED};
    texts_lacking(&lines, UNIT_LINE, text, bytes_of(""));
    return lines.len && lines.len < lines.room && !tally_beyond(&lines, gains(judging, UNIT_LINE));
}

/* In a tracked file only the uncommitted words count. */
static void judge_words(Judging *judging, Case *each)
{
    Impact *impact = each->impact;
    bool is_tracked = each->git.committed.data;
    if (!is_tracked && (impact->loss ? !each->is_gone : 4 * each->words <= each->all_words))
        return;
    AUTO_LOADED Loaded old = loaded_of(each->change->before);
    AUTO_LOADED Loaded new = loaded_of(each->change->after);
    AUTO_LOADED Loaded committed = {each->git.committed};
    Bytes before = loaded_text(&old);
    if (each->is_gone && has_lines_elsewhere(judging, before)) {
        impact->kept = "its lines stand in other files";
        return;
    }
    if (impact->loss && (!is_tracked || !loaded_is_text(before) || !texts_count_words(before)))
        return;
    AUTO_TALLY Tally lacking = tally_for(before);
    AUTO_TALLY Tally uncommitted = {SIZE_MAX};
    bool is_settled = !is_tracked && !gains(judging, UNIT_WORD)->len;
    if (!is_settled)
        texts_lacking(&lacking, UNIT_WORD, before, loaded_text(&new));
    if (is_tracked) {
        texts_lacking(&uncommitted, UNIT_WORD, before, loaded_text(&committed));
        each->all_words = tally_beyond(&uncommitted, NULL);
        for (size_t at = 0; at < lacking.capacity; at++)
            lacking.slots[at].count =
                MIN(lacking.slots[at].count, tally_count(&uncommitted, lacking.slots[at].hash));
    }
    uint64_t lost = is_settled ? each->words : tally_beyond(&lacking, NULL);
    if (!lost && is_tracked)
        impact->kept = "git can restore what it loses";
    if (impact->loss || 4 * lost <= each->all_words)
        return;
    lost =
        MIN(is_settled ? lost : tally_beyond(&lacking, gains(judging, UNIT_WORD)), each->all_words);
    if (4 * lost <= each->all_words)
        impact->kept = "its words stand in other files";
    else
        lose(impact, lost,
             arena_printf(judging->arena, "loses %s%" PRIu64 " of its %" PRIu64 " %sword%s",
                          before.size > MOST_EXACT ? "about " : "", lost, each->all_words,
                          is_tracked ? "uncommitted " : "", each->all_words == 1 ? "" : "s"));
}

static bool is_open(const Case *each)
{
    return each->counts && !each->change->is_secret && !each->has_journal && !each->impact->kept &&
           (each->impact->loss || each->words || each->source.places);
}

/* Nothing says how much of it stays, so it matters where the new bytes come from. */
static bool has_no_words(const Case *each)
{
    return is_open(each) && !each->was_text && !each->is_gone;
}

/* git is asked about the real file, so that must be what the change replaces. */
static bool is_real(const Judging *judging, const Case *each)
{
    if (each->change->before.place == CONTENT_ON_DISK)
        return access(each->old_path, R_OK) == 0;
    AUTO_LOADED Loaded real = loaded_of(future_at(&(Future){judging->scratch}, each->old_path));
    AUTO_LOADED Loaded old = loaded_of(each->change->before);
    return real.was_read && bytes_equal(real.bytes, old.bytes);
}

/* The bytes of a file that is gone may stand anywhere. Those of one that is edited must have been
 * copied by these changes. */
static void find_copies(Judging *judging, const Strings *folders)
{
    Duplicates copies = {judging->future, judging->policy, folders};
    bool removes = false, seeks_gone = false;
    unsigned sources = 0;
    VEC_EACH (each, &judging->cases)
        removes |= each->is_gone;
    VEC_EACH (each, &judging->cases) {
        each->source.places &= removes ? ~0U : ~(unsigned)COPY_GONE;
        if (!is_open(each) || !(each->impact->loss || each->source.places))
            continue;
        each->copy = (Copy){
            each->change->before,
            COPY_NEW | (each->is_gone ? COPY_UNTOUCHED : each->source.places & COPY_UNTOUCHED)};
        duplicates_want(&copies, &each->copy);
        if (each->source.places)
            duplicates_want(&copies, &each->source);
        sources |= each->source.places;
        seeks_gone |= each->is_gone;
    }
    VEC_EACH (each, &judging->cases) {
        const Change *change = each->change;
        if (!each->counts || change->is_secret)
            continue;
        duplicates_offer(&copies, change->kind == CHANGE_MODE ? COPY_UNTOUCHED : COPY_NEW,
                         change->after, change->path);
        CopyPlace old = each->is_gone ? COPY_GONE : COPY_OLD;
        if (sources & old)
            duplicates_offer(&copies, old, change->before, change->from);
    }
    duplicates_search(&copies, seeks_gone ? MOST_SEARCHED : MOST_GLANCED_AT);
    VEC_EACH (each, &judging->cases)
        if (each->copy.found && (each->impact->loss || each->source.found))
            each->impact->kept =
                arena_printf(judging->arena, "its bytes stand in %s", each->copy.found);
        else if (each->source.found)
            lose_file(
                judging, each,
                arena_printf(judging->arena, "is overwritten by a copy of %s", each->source.found));
}

static Case open_case(Judging *judging, const Change *change, Impact *impact,
                      Repositories *repositories, Map *caches)
{
    Arena *arena = judging->scratch;
    Case each = {change, impact, change_old_path(arena, change), change_path(arena, change)};
    unsigned mode = change->before.place ? change->before.mode : change->after.mode;
    if (repositories_note(repositories, change))
        impact->form = FORM_REPOSITORY;
    else if (caches_of(arena, caches, change->root, each.old_path, S_ISDIR(mode)))
        impact->is_cache = !change->after.place || caches_of(arena, caches, change->root, each.path,
                                                             S_ISDIR(mode)) == CACHE_PLAIN;
    else
        each.counts = S_ISREG(mode) && !text_ends(each.old_path, "/.git");
    return each;
}

/* A file that is moved and then saved anew, as by `sed -i`, is judged as one that is edited. If
 * several went to that name, they took it from each other. */
static void follow_moves(Judging *judging)
{
    Map arrivals = {0};
    VEC_EACH (each, &judging->cases)
        if (each->change->last_path) {
            void **only = map_put(judging->scratch, &arrivals, bytes_of(each->change->last_path));
            *only = *only ? (void *)judging : each;
        }
    VEC_EACH (heir, &judging->cases) {
        Case *moved =
            heir->counts && heir->change->kind == CHANGE_ADDED && !heir->change->linked.place
                ? map_get(&arrivals, bytes_of(heir->path))
                : NULL;
        if (!moved || (void *)moved == judging || !moved->counts || moved->change->is_secret)
            continue;
        Change *edit = ARENA_COPY(judging->scratch, heir->change);
        edit->before = moved->change->before;
        edit->from = moved->change->from;
        *moved = (Case){edit,       moved->impact,  moved->old_path,
                        heir->path, .counts = true, .was_moved = true};
        heir->counts = false;
    }
}

Impacts loss_judge(const Changes *changes, const Future *future, const Strings *folders,
                   const Policy *policy)
{
    Judging judging = {changes->arena, future->arena, future, policy,
                       .gained = {{SIZE_MAX}, {SIZE_MAX}}};
    Impacts impacts = {arena_alloc(changes->arena, changes->list.len * sizeof(Impact))};
    Repositories repositories = {future, policy};
    Map caches = {0};
    for (size_t at = 0; at < changes->list.len; at++)
        VEC_PUSH(
            future->arena, &judging.cases,
            open_case(&judging, &changes->list.items[at], &impacts.of[at], &repositories, &caches));
    follow_moves(&judging);
    VEC_EACH (each, &judging.cases) {
        if (each->change->after.place)
            *map_put(future->arena, &judging.by_path, bytes_of(each->path)) = each;
        bool is_written =
            each->counts && S_ISREG(each->change->after.mode) && !change_keeps_bytes(each->change);
        judging.writes_files |= is_written;
        if (is_written && !judging.archive && is_named_as_archive(each->path))
            judging.archive = each->path;
    }
    VEC_EACH (each, &judging.cases) {
        if (each->counts)
            judge_alone(&judging, each);
        each->git = (Restorable){each->old_path, content_size(each->change->before) <= MOST_EXACT};
        if (is_open(each) && is_real(&judging, each))
            repositories_ask(&repositories, &each->git);
        Content after = each->change->after;
        if (each->counts && after.place == CONTENT_ON_DISK && S_ISREG(after.mode) &&
            !each->change->is_secret && !change_keeps_bytes(each->change) &&
            (codefile_is_named(each->path) || has_no_words(each)))
            repositories_ask_whence(&repositories, each->path,
                                    (NewBytes){after.file, &each->impact->was_in_git});
    }
    repositories_judge(&repositories, changes->arena, &impacts);
    VEC_EACH (each, &judging.cases)
        if (each->git.is_restorable)
            each->impact->kept = "git can restore it";
        else if (has_no_words(each) && each->impact->was_in_git && !each->impact->loss)
            lose_file(&judging, each, "is overwritten by a version from git");
        else if (is_open(each) && (each->was_text || each->is_gone))
            judge_words(&judging, each);
    find_copies(&judging, folders);
    VEC_EACH (each, &judging.cases)
        if (each->impact->kept)
            lose(each->impact, 0, NULL);
        else if (each->was_moved && !each->impact->loss)
            each->impact->kept = arena_printf(changes->arena, "it is now %s", each->change->path);
    for (TextUnit unit = 0; unit < UNIT_COUNT; unit++)
        tally_free(&judging.gained[unit]);
    return impacts;
}

#include "engine/lang/shell/scan/file_search.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/syntax.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define VALUED                                                                                     \
    "-name -iname -path -ipath -wholename -iwholename -type -xtype -maxdepth -mindepth -regex "    \
    "-iregex -regextype -lname -ilname -size -perm -user -group -uid -gid -links -inum -samefile " \
    "-newer -anewer -cnewer -mtime -atime -ctime -mmin -amin -cmin -used -fstype -printf -fprint " \
    "-fprint0 -fls"

/* The set of values that an expression may have. */
enum { MAY_FAIL = 1, MAY_HOLD = 2, EITHER = MAY_FAIL | MAY_HOLD };

typedef struct {
    const FileSearch *search;
    const char *path, *shown;
    int level; /* below the start */
    size_t at;
    int depth;
    bool acts, out_of_range;
} Trial;

static const char *peek(const Trial *trial)
{
    const Strings *words = &trial->search->expression;
    return trial->at < words->len ? words->items[trial->at] : NULL;
}

static bool take(Trial *trial, const char *words)
{
    bool there = peek(trial) && text_is_among(peek(trial), words);
    trial->at += there;
    return there;
}

static unsigned surely(bool holds)
{
    return holds ? MAY_HOLD : MAY_FAIL;
}

static unsigned try_valued(Trial *trial, const char *test, const char *value)
{
    struct stat info;
    int flags = test[1] == 'i' ? FNM_CASEFOLD : 0;
    if (shell_has_gap(value))
        return EITHER;
    if (text_is_among(test, "-name -iname"))
        return surely(fnmatch(value, path_base(trial->shown), flags) == 0);
    if (text_is_among(test, "-path -ipath -wholename -iwholename"))
        return surely(fnmatch(value, trial->shown, flags) == 0);
    if (text_equal(test, "-type") && lstat(trial->path, &info) == 0 && !S_ISLNK(info.st_mode))
        return surely(strchr(value, S_ISDIR(info.st_mode) ? 'd' : 'f'));
    long limit = strtol(value, NULL, 10);
    trial->out_of_range |= (text_equal(test, "-maxdepth") && trial->level > limit) ||
                           (text_equal(test, "-mindepth") && trial->level < limit);
    return EITHER;
}

static unsigned try_test(Trial *trial, bool reached)
{
    trial->acts |= reached && trial->at == trial->search->action;
    const char *test = peek(trial);
    trial->at++;
    if (text_is_among(test, FIND_RUNS))
        while (peek(trial) && !take(trial, "; +"))
            trial->at++;
    const char *value = peek(trial);
    if (value && (text_is_among(test, VALUED) || text_starts(test, "-newer"))) {
        trial->at++;
        return try_valued(trial, test, value);
    }
    /* Nothing that is worth guarding is empty. */
    if (text_is_among(test, "-empty -false"))
        return MAY_FAIL;
    return text_is_among(test, "-prune -true -print -print0") ? MAY_HOLD : EITHER;
}

static unsigned try_any(Trial *trial, bool reached);

static unsigned try_one(Trial *trial, bool reached)
{
    bool negated = false;
    while (take(trial, "! -not"))
        negated = !negated;
    unsigned value = EITHER;
    if (trial->depth < SHELL_MOST_DEPTH && take(trial, "(")) {
        trial->depth++;
        value = try_any(trial, reached);
        trial->depth--;
        take(trial, ")");
    } else if (peek(trial)) {
        value = try_test(trial, reached);
    }
    return negated && value != EITHER ? EITHER - value : value;
}

static unsigned try_all(Trial *trial, bool reached)
{
    unsigned value = MAY_HOLD;
    while (peek(trial) && !text_is_among(peek(trial), ") -o -or ,")) {
        if (take(trial, "-a -and"))
            continue;
        unsigned next = try_one(trial, reached && (value & MAY_HOLD));
        value = (value & MAY_FAIL) | (value & MAY_HOLD ? next : 0);
    }
    return value;
}

static unsigned try_any(Trial *trial, bool reached)
{
    unsigned value = try_all(trial, reached);
    for (bool anew; (anew = take(trial, ",")) || take(trial, "-o -or");) {
        value = anew ? MAY_FAIL : value;
        unsigned next = try_all(trial, reached && (value & MAY_FAIL));
        value = (value & MAY_HOLD) | (value & MAY_FAIL ? next : 0);
    }
    return value;
}

static bool finds_from(const FileSearch *search, size_t start, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    Trial trial = {search, path};
    const char *top = path, *spelled = search->spelled.items[start];
    for (; fnmatch(search->starts.items[start], top, FNM_PATHNAME | FNM_PERIOD) != 0;
         trial.level++) {
        if (text_equal(top, "/"))
            return false;
        top = path_folder(&arena, top);
    }
    spelled = strpbrk(spelled, "*?[") ? top : spelled;
    const char *rest = path + strlen(top);
    rest += *rest == '/';
    trial.shown =
        arena_printf(&arena, "%s%s%s", spelled, *rest && !text_ends(spelled, "/") ? "/" : "", rest);
    unsigned value = try_any(&trial, true);
    bool printed = search->action >= search->expression.len && (value & MAY_HOLD);
    return !trial.out_of_range && (trial.acts || printed || peek(&trial));
}

bool file_search_may_find(const FileSearch *search, const char *path, bool or_above)
{
    AUTO_ARENA Arena arena = {0};
    do {
        for (size_t start = 0; start < search->starts.len; start++)
            if (finds_from(search, start, path))
                return true;
        path = path_folder(&arena, path);
    } while (or_above && !text_equal(path, "/"));
    return false;
}

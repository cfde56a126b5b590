/* Judges a library call by its row. */
#include "engine/lang/python/scan/effect.h"

#include "engine/base/pattern.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/own.h"
#include "engine/lang/python/scan/package.h"
#include "engine/lang/python/scan/walk.h"

#include <fcntl.h>

static Value argument(const Use *use, const CallArgs *args)
{
    if (!use)
        return ABSENT;
    int position = use->position;
    if (position == SELF)
        return args->self;
    if (position == LAST) {
        position = -1;
        for (size_t i = 0; i < args->len; i++)
            position += !args->items[i].keyword;
    }
    Value value = args_get(args, position, use->keyword);
    return value.kind == VALUE_ABSENT && use->fallback ? hole_literal(use->fallback) : value;
}

static const Use *find_use(const CallRow *call, UseKind kind)
{
    for (const Use *use = call->uses; use < call->uses + MOST_USES; use++)
        if (use->kind == kind)
            return use;
    return NULL;
}

static Value qualifier(const CallRow *call, UseKind kind, const CallArgs *args)
{
    return argument(find_use(call, kind), args);
}

/* Making a file that must not exist yet proves what making a folder does. */
static UseKind use_for_one_mode(Value mode)
{
    if (mode.kind == VALUE_INTEGER) {
        if (mode.integer & O_CREAT && mode.integer & O_EXCL)
            return USE_MAKE_FOLDER;
        if (mode.integer & O_TRUNC)
            return USE_CREATE;
        return mode.integer & (O_ACCMODE | O_CREAT) ? USE_WRITE : USE_READ;
    }
    if (mode.kind != VALUE_TEXT || hole_first(hole_bytes(mode)) != HOLE_NONE)
        return value_is_surely_false(mode) ? USE_READ : USE_WRITE;
    UseKind use = USE_READ;
    for (size_t i = 0; i < mode.size && i < HOLE_SIZE && !strchr(":|", mode.text[i]); i++) {
        if (mode.text[i] == 'x')
            return USE_MAKE_FOLDER;
        if (strchr("wn", mode.text[i]))
            return USE_CREATE;
        if (strchr("ac+", mode.text[i]))
            use = USE_WRITE;
    }
    return use;
}

static void use_opened(Scan *scan, Value path, Value mode)
{
    unsigned uses = 0;
    VALUE_EACH (one, mode)
        uses |= 1U << use_for_one_mode(*one);
    if (uses & 1U << USE_READ)
        own_use_path(scan, path, USE_READ);
    if (uses != 1U << USE_READ)
        own_use_path(scan, path,
                     uses == 1U << USE_CREATE        ? USE_CREATE
                     : uses == 1U << USE_MAKE_FOLDER ? USE_MAKE_FOLDER
                                                     : USE_WRITE);
}

/* Judges the URLs among the possibilities, and gives the paths. */
static Value without_urls(Scan *scan, Value value, UseKind use)
{
    Value paths = ABSENT;
    bool changed = false;
    VALUE_EACH (one, value) {
        /* pandas takes JSON or HTML itself where it takes a path. */
        bool data = use == USE_FETCH && one->kind == VALUE_TEXT && one->size &&
                    strchr("{[<\n", one->text[0]);
        bool url = target_is_url(*one);
        Value local = url || use == USE_DATABASE ? target_local_path(*one) : ABSENT;
        if (url && local.kind == VALUE_ABSENT)
            effect_address(scan, RULE_NETWORK_CONNECT, *one, ABSENT, use == USE_FETCH);
        bool replaced = url || data || local.kind != VALUE_ABSENT;
        changed |= replaced;
        paths = value_add(scan, paths, replaced ? local : *one);
    }
    return changed ? paths : value;
}

/* SQLite opens a file that is there and makes one that is not, so this proves no ownership. */
static void use_database(Scan *scan, Value value)
{
    VALUE_EACH (one, value) {
        bool read_only = one->kind == VALUE_TEXT && hole_holds(*one, "mode=ro");
        own_use_path(scan, without_urls(scan, *one, USE_DATABASE),
                     read_only ? USE_READ : USE_WRITE);
    }
}

/* With `dir_fd`, a relative path starts from that folder. */
static Value from_descriptor(Scan *scan, Value path, const CallArgs *args)
{
    CallArgs named = {args->items, args->len};
    Value folder =
        value_add(scan, args_get(&named, -1, "dir_fd"), args_get(&named, -1, "src_dir_fd"));
    if (value_is_surely_false(folder))
        return path;
    return args_fold(scan, fold_path_join, TWO_ARGS(folder, path));
}

/* "a.txt" and "a.7z", but not "backup", "conf.d", ".cache" or "v1.2". */
static bool is_named_like_a_file(Value path)
{
    static Pattern has_suffix = {"[^/]\\.(?!d$)[^./A-Za-z]*+[A-Za-z][^./]*+$"};
    VALUE_EACH (one, path)
        if (one->kind != VALUE_TEXT || !pattern_finds(&has_suffix, hole_bytes(*one)))
            return false;
    return true;
}

/* shutil.copy and shutil.move put the source inside a folder that is there already. */
static void use_file_or_folder(Scan *scan, Value source, Value target)
{
    bool own_folder = own_kind(scan, target) == IS_OWN_FOLDER;
    if (!own_folder && is_named_like_a_file(target)) {
        own_use_path(scan, target, USE_CREATE);
        return;
    }
    own_use_path(scan, target, USE_WRITE);
    own_claim_unless_folder(scan, target);
    Value name = args_fold(scan, fold_basename, ONE_ARG(source));
    own_claim(scan, args_fold(scan, fold_path_join, TWO_ARGS(target, name)), IS_OWN_FILE);
}

static void use_path(Scan *scan, const CallRow *call, UseKind kind, Value path,
                     const CallArgs *args)
{
    if (value_may_be(path, VALUE_LIST)) {
        Value paths = value_without(scan, path, VALUE_LIST);
        VALUE_EACH (one, path)
            if (one->kind == VALUE_LIST && one->list->items.len && !one->list->is_dict)
                paths = value_add(scan, paths, collection_element(scan, *one));
        path = paths;
    }
    if (value_may_be(path, VALUE_OBJECT))
        path = object_as_text(scan, path, "__fspath__");
    if (kind == USE_OPEN) {
        use_opened(scan, without_urls(scan, path, kind), qualifier(call, USE_MODE, args));
    } else if (kind == USE_FETCH) {
        own_use_path(scan, without_urls(scan, path, kind), USE_READ);
    } else if (kind == USE_DATABASE) {
        use_database(scan, path);
    } else if (kind == USE_MOVE_TO || kind == USE_COPY_TO) {
        Value source = qualifier(call, kind == USE_MOVE_TO ? USE_DESTROY : USE_READ, args);
        origin_write(scan, path, origin_contents(scan, source));
        if (kind == USE_COPY_TO ||
            (text_equal(args->name, "move") && args->self.kind == VALUE_ABSENT))
            use_file_or_folder(scan, source, path);
        else
            own_use_path(scan, path,
                         own_kind(scan, source) == IS_OWN_FOLDER ? USE_MAKE_FOLDER : USE_CREATE);
    } else if (kind == USE_DESTROY || kind == USE_WIPE) {
        path = from_descriptor(scan, path, args);
        if (!text_is_among(args->name, "remove unlink") || !own_unless_folder(scan, path))
            own_use_path(scan, path, kind);
    } else if (kind == USE_MAKE_FOLDER &&
               !value_is_surely_false(qualifier(call, USE_OPTION, args))) {
        own_use_path(scan, path, USE_WRITE);
    } else {
        own_use_path(scan, kind == USE_CREATE ? without_urls(scan, path, kind) : path, kind);
    }
}

bool effect_may_send(Scan *scan, const CallArgs *args)
{
    bool sends = args->rest.kind != VALUE_ABSENT;
    for (size_t at = 0; at < args->len; at++) {
        const char *keyword = args->items[at].keyword;
        if (!keyword) {
            sends |= at && !text_equal(args->name, "urlretrieve");
        } else if (text_is_among(keyword, "headers params")) {
            const Values *items = collection_exact(args->items[at].value);
            sends |= !items;
            for (size_t item = 0; items && item < items->len; item++) {
                Value value = args->items[at].value.list->items.items[item];
                sends |= value.kind != VALUE_INTEGER && !hole_known(scan, value);
            }
        } else {
            sends |= !text_is_among(
                keyword,
                "url filename timeout stream verify context allow_redirects follow_redirects");
        }
    }
    return sends;
}

static void use_address(Scan *scan, const CallRow *call, const Use *use, const CallArgs *args)
{
    Value address = argument(use, args);
    if (call->flags & CALL_OPTIONAL &&
        (value_is_surely_false(address) || address.kind == VALUE_INTEGER))
        return;
    /* A socket that is handed over was judged where it connected. */
    if (use->kind == USE_CONNECT && use->position >= 0 && value_is_surely_false(address) &&
        !value_is_surely_false(args_get(args, -1, "sock")))
        return;
    RuleId rule = use->kind == USE_LISTEN ? RULE_NETWORK_LISTEN : RULE_NETWORK_CONNECT;
    VALUE_EACH (one, address) {
        Value local = target_local_path(*one);
        /* A client may have the start of its URLs, and the rest names no host. */
        bool is_relative =
            one->kind == VALUE_TEXT && text_equal(use->keyword, "url") && !target_is_url(*one);
        if (local.kind != VALUE_ABSENT)
            own_use_path(scan, local, USE_READ);
        else if (address.kind != VALUE_CHOICE || !value_is_surely_false(*one))
            effect_address(scan, rule, is_relative ? ABSENT : *one, qualifier(call, USE_PORT, args),
                           text_is_among(args->name, "get head urlopen urlretrieve") &&
                               !effect_may_send(scan, args));
    }
}

static void use_signal(Scan *scan, Value process, Value signal)
{
    if (signal.kind == VALUE_INTEGER && !signal.integer)
        return;
    VALUE_EACH (one, process)
        if (!(one->flags & IS_OWN_PID) && one->kind != VALUE_NONE)
            effect_report(scan, RULE_BIT(RULE_DESTRUCTIVE_CALL),
                          arena_printf(&scan->arena, "process %s", hole_show(scan, *one)),
                          "Signals a process that is not its own.");
}

static Value use_callback(Scan *scan, const CallRow *call, const Use *use, const CallArgs *args)
{
    const Use *given = find_use(call, USE_OPTION);
    ArgsBuilder passed = {0};
    if (given) {
        call_spread(scan, &passed, argument(given, args));
        call_spread_keywords(scan, &passed, args_get(args, -1, "kwargs"));
        call_spread_keywords(scan, &passed, args_get(args, -1, "kwds"));
        effect_escape(scan, args_get(args, -1, "callback"));
        effect_escape(scan, args_get(args, -1, "error_callback"));
    } else {
        int skipped = use->position + 1;
        for (size_t i = 0; i < args->len; i++)
            if (args->items[i].keyword || skipped-- <= 0)
                call_add(scan, &passed, args->items[i]);
        passed.args.rest = args->rest;
    }
    Value callback = argument(use, args);
    if (value_is_surely_false(callback))
        return ABSENT;
    Walker walker = scan->walker;
    scan->deferred = true;
    scan->first_patch = scan->patches.len;
    Value result = call_value(scan, callback, &passed.args);
    scan->deferred = walker.deferred;
    scan->first_patch = walker.first_patch;
    return result;
}

static void apply(Scan *scan, const CallRow *call, const Use *use, const CallArgs *args)
{
    Value value = argument(use, args);
    if (use->kind <= USE_DATABASE) {
        use_path(scan, call, use->kind, value, args);
    } else if (use->kind <= USE_LISTEN) {
        use_address(scan, call, use, args);
    } else if (use->kind == USE_COMMAND) {
        target_command(scan, value);
    } else if (use->kind == USE_COMMAND_WORDS) {
        target_command(scan, collection_of_arguments(scan, args, use->position));
    } else if (use->kind == USE_SIGNAL) {
        use_signal(scan, value, qualifier(call, USE_OPTION, args));
    } else if (use->kind == USE_CODE) {
        VALUE_EACH (one, value) {
            if (one->kind == VALUE_FUNCTION || one->kind == VALUE_BOUND)
                call_value(scan, *one, NO_ARGS);
            else if (!value_is_surely_false(*one))
                dynamic_run(scan, *one, scope_new_frame(scan, FRAME_FUNCTION, scan->frame));
        }
    } else if (use->kind == USE_DUMP) {
        origin_write(scan, value, value_unknown(scan, IS_SEALED));
    }
}

/* Data is safe with a call that has a row, since the row says all that it does with it. */
static void escape_callables(Scan *scan, const CallArgs *args)
{
    VEC_EACH (arg, args)
        VALUE_EACH (one, arg->value)
            if (one->kind > VALUE_LIST || (one->kind == VALUE_LIST && one->list->live))
                effect_escape(scan, *one);
}

/* isinstance(x, (Popen, str)) names a class and starts nothing. */
static void excuse_mentions(Scan *scan, const CallArgs *args)
{
    VEC_EACH (arg, args) {
        effect_excuse_mention(scan, arg->value);
        if (arg->value.kind == VALUE_LIST && arg->value.list->live)
            VEC_EACH (item, &arg->value.list->items)
                effect_excuse_mention(scan, *item);
    }
}

static Value call_row(Scan *scan, Library *library, const CallArgs *args)
{
    const CallRow *call = library->call;
    Value later = ABSENT;
    for (const Use *use = call->uses; use < call->uses + MOST_USES && use->kind; use++) {
        scan->effects++;
        if (use->kind == USE_CALLBACK)
            later = origin_mixed(scan, use_callback(scan, call, use, args));
        else
            apply(scan, call, use, args);
    }
    if (call->flags & CALL_HARMLESS)
        excuse_mentions(scan, args);
    if (call->breaks)
        effect_report(scan, call->breaks, library->name, NULL);
    if (call->fold && !(call->flags & CALL_CONSTANT))
        return call->flags & CALL_PURE ? args_fold(scan, call->fold, args) : call->fold(scan, args);
    if (!(call->flags & CALL_HARMLESS) && !find_use(call, USE_CALLBACK) &&
        !find_use(call, USE_CODE))
        escape_callables(scan, args);
    return later.flags & IS_MADE ? later : ABSENT;
}

/* Only a plain function of a known package works on nothing but its arguments. */
static Value unknown_result(Scan *scan, const Library *library, const CallArgs *args)
{
    const CallRow *call = library->call;
    if (call && call->uses->kind)
        return origin_contents(scan, argument(call->uses, args));
    if (call && call->flags & CALL_ASKS)
        return value_unknown(scan, IS_STRING);
    CallArgs whole = *args;
    if (whole.self.kind == VALUE_ABSENT && library->parent && !*library->parent->member)
        whole.self = library_value(library->parent); /* an instance */
    Value result =
        (library->top->trust == PACKAGE_UNLISTED ? origin_mixed_from_args
                                                 : value_derived_from_args)(scan, &whole);
    if (args->discarded && whole.self.kind == VALUE_LIBRARY)
        origin_fill(scan, whole.self, result);
    return result;
}

Value effect_call(Scan *scan, Value callee, const CallArgs *given)
{
    Library *library = callee.library;
    effect_excuse_mention(scan, callee);
    CallArgs args = *given;
    args.name = library->member;
    if (library->unbound) {
        args.self = args_at(given, 0);
        if (args.len && !args.items[0].keyword) {
            args.items++;
            args.len--;
        }
    }
    if (!library->call)
        escape_callables(scan, &args);
    Value result = library->call ? call_row(scan, library, &args) : ABSENT;
    if (result.kind != VALUE_ABSENT)
        return result;
    Library *instance = library->known ? library_result(scan, library) : NULL;
    if (instance)
        return library_value(instance);
    return value_add(scan, unknown_result(scan, library, &args), package_call(scan, library));
}

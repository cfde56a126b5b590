#include "engine/lang/python/scan/library.h"

enum { DEEPEST_NAME = 12, LONGEST_NAME = 200 };

static const char sensitive_modules[] =
    "os sys subprocess shutil socket builtins importlib ctypes pty pathlib io runpy __main__ "
    "multiprocessing urllib.request";

/* Modules that other modules import and so expose, as shutil.os and random._os. */
static const char exposed_modules[] =
    "os sys subprocess shutil socket builtins importlib ctypes posix io pathlib tempfile runpy "
    "signal multiprocessing posixpath bltns";

static const CallRow client_method = {CONNECTS};

/* A NUL follows the name, which the arena holds. */
static Library *intern(Scan *scan, Library *parent, Bytes name, size_t member_at)
{
    void **place = map_put(&scan->arena, &scan->libraries, name);
    if (*place)
        return *place;
    Library *library = ARENA_NEW(&scan->arena, Library);
    *place = library;
    library->name = name.data;
    library->member = name.data + member_at;
    library->parent = parent;
    library->top = parent ? parent->top : library;
    library->depth = parent ? parent->depth + 1 : 0;
    library->rows = calls_owner(name);
    library->known = library->rows != NULL;
    library->sensitive = library->known && text_is_among(name.data, sensitive_modules);
    return library;
}

static const CallRow *find_row(const Library *owner, Bytes member)
{
    return owner ? calls_find(owner->rows, member) : NULL;
}

static Library *by_alias(Scan *scan, const char *meant)
{
    Library *library = library_named(scan, meant);
    library->has_alias = true;
    return library;
}

static Library *instance_of(Scan *scan, Library *callee)
{
    if (callee->call && callee->call->gives)
        return by_alias(scan, callee->call->gives);
    Bytes name = bytes_of(text_join(&scan->arena, bytes_of(callee->name), '(', bytes_of(")")));
    bool client = callee->call && callee->call->flags & CALL_CLIENT;
    if (!client && !calls_owner(name))
        return callee;
    Library *instance = intern(scan, callee, name, name.size);
    instance->in_client |= client;
    instance->known = true;
    return instance;
}

Library *library_result(Scan *scan, Library *callee)
{
    if (!callee->result)
        callee->result = instance_of(scan, callee);
    return callee->result == callee ? NULL : callee->result;
}

static Library *new_member(Scan *scan, Library *owner, Bytes name)
{
    size_t stem = strlen(owner->name) + 1;
    char *dotted = text_join(&scan->arena, (Bytes){owner->name, stem - 1}, '.', name);
    Library *member = intern(scan, owner, (Bytes){dotted, stem + name.size}, stem);

    member->call = find_row(owner, name);
    if (!member->call && owner->known && !owner->in_client) {
        member->call = find_row(library_result(scan, owner), name);
        member->unbound = member->call != NULL;
    }
    if (!member->call && owner->in_client &&
        !text_is_among(dotted + stem, "close aclose exceptions")) {
        member->call = &client_method;
        member->in_client = true;
    }
    member->known |= member->call != NULL;
    if (member->call && member->call->same)
        return by_alias(scan, member->call->same);

    member->known = member->known || library_result(scan, member);
    const char *module = member->member + (member->member[0] == '_');
    /* Many packages have an `io` of their own. */
    if (!member->known && owner != scan->any_receiver && text_is_among(module, exposed_modules) &&
        !(text_equal(module, "io") && !owner->parent && packages_has_gaps(owner->name)))
        return library_named(scan, module);
    return member;
}

Library *library_member(Scan *scan, Library *owner, Bytes name)
{
    Library *member = map_get(&owner->members, name);
    if (member)
        return member;
    if (owner->depth >= DEEPEST_NAME || name.size > LONGEST_NAME)
        return owner->in_client ? owner : library_named(scan, LIBRARY_NAMELESS);
    member = new_member(scan, owner, name);
    *map_put(&scan->arena, &owner->members, arena_bytes(&scan->arena, name)) = member;
    return member;
}

Library *library_named(Scan *scan, const char *dotted)
{
    size_t size = strcspn(dotted, ".");
    Bytes top = arena_bytes(&scan->arena, (Bytes){dotted, size});
    const CallRow *alias = find_row(scan->aliases, top);
    Library *library = alias ? by_alias(scan, alias->same) : intern(scan, NULL, top, 0);
    for (const char *at = dotted + size; *at; at += size) {
        at++;
        size = strcspn(at, ".");
        bool called = size > 2 && at[size - 2] == '(' && at[size - 1] == ')';
        library = library_member(scan, library, (Bytes){at, called ? size - 2 : size});
        if (called && library_result(scan, library))
            library = library->result;
    }
    return library;
}

Value library_value_of(Scan *scan, const char *dotted)
{
    return library_value(library_named(scan, dotted));
}

bool library_is_imported(const Scan *scan, const char *module)
{
    return map_get(&scan->libraries, bytes_of(module)) != NULL;
}

Library *library_guess(Scan *scan, Symbol *name)
{
    /* Most names have no row. The receiver itself has none either, so it stands for them all. */
    Library *receiver = scan->any_receiver;
    if (!name->guess)
        name->guess =
            find_row(receiver, name->text) ? library_member(scan, receiver, name->text) : receiver;
    return name->guess;
}

Library *library_member_named(Scan *scan, Library *owner, Symbol *name)
{
    if (name->owner != owner)
        name->member = library_member(scan, owner, name->text);
    name->owner = owner;
    return name->member;
}

Value library_attribute(Scan *scan, Library *owner, Symbol *name)
{
    Library *member = library_member_named(scan, owner, name);
    if (member->call && member->call->flags & CALL_CONSTANT)
        return member->call->fold(scan, &(CallArgs){.name = member->member});
    return library_value(member);
}

static bool is_builtin(Scan *scan, const Symbol *name)
{
    return find_row(scan->builtins, name->text) || text_ends(name->text.data, "Error") ||
           text_is_among(
               name->text.data,
               "all any bin complex divmod exit hex memoryview object oct pow quit slice sum "
               "Exception KeyboardInterrupt StopIteration SystemExit");
}

/* A fragment often leaves out its imports, so `os` is os unless something says otherwise. */
Value library_unbound_name(Scan *scan, Symbol *symbol, Value bound)
{
    Value meant = bound;
    VEC_EACH (module, &scan->star_imports)
        if (library_member(scan, *module, symbol->text)->known ||
            ((*module)->top->trust == PACKAGE_DOUBTED && bound.kind == VALUE_ABSENT &&
             !is_builtin(scan, symbol)))
            meant = value_add(scan, meant, library_attribute(scan, *module, symbol));
    if (!value_same(meant, bound))
        return meant;

    if (!symbol->fallback) {
        bool module = !find_row(scan->builtins, symbol->text) && calls_owner(symbol->text);
        symbol->fallback = module ? library_named(scan, symbol->text.data)
                                  : library_member(scan, scan->builtins, symbol->text);
    }
    Library *fallback = symbol->fallback;
    if (bound.kind != VALUE_ABSENT && (!fallback->known || fallback->parent != scan->builtins))
        return bound;
    if (fallback->call && fallback->call->flags & CALL_CONSTANT)
        return value_add(scan, bound, library_attribute(scan, scan->builtins, symbol));
    return value_add(scan, bound, library_value(fallback));
}

void library_start(Scan *scan)
{
    scan->aliases = intern(scan, NULL, bytes_of("import"), 0);
    scan->any_receiver = library_named(scan, "*");
    scan->builtins = library_named(scan, "builtins");
    scan->main = library_named(scan, "__main__");
    scan->environ = library_named(scan, "os.environ");
    scan->text_methods = library_named(scan, "builtins.str()");
    scan->path_methods = library_named(scan, "pathlib.Path()");
}

#include "engine/lang/python/imports.h"

#include "engine/base/text.h"
#include "engine/lang/python/scan/scan.h"
#include "engine/lang/python/syntax/parse.h"

#include <ctype.h>
#include <limits.h>

#define IMPORTERS "import_module __import__ run_module resolve_name importorskip patch setattr"

/* Only a text that has one of these names is worth a scan for what it imports. */
#define BY_NAME                                                                                    \
    IMPORTERS                                                                                      \
    " importlib pkgutil pkg_resources pydoc unittest loadTestsFromName loadTestsFromNames "        \
    "dictConfig find_spec locate importlib.resources importlib.util exec eval timeit"

typedef struct {
    Arena *arena;
    ModuleImports imports;
} ImportReader;

static bool is_named(const PyNode *node, const char *names)
{
    return node && (node->kind == PY_NAME || node->kind == PY_ATTRIBUTE) &&
           text_is_among(node->name->text, names);
}

/* NULL unless it is a short string of a name's letters and of `more`. */
static const char *word_in(ImportReader *reader, const PyNode *node, const char *more)
{
    if (!node || node->kind != PY_STRING || !node->text.size || node->text.size > NAME_MAX)
        return NULL;
    for (size_t at = 0; at < node->text.size; at++) {
        unsigned char byte = (unsigned char)node->text.data[at];
        if (!byte || !(isalnum(byte) || byte > SCHAR_MAX || strchr(more, byte)))
            return NULL;
    }
    return text_valid(reader->arena, node->text);
}

static void add(ImportReader *reader, const PyNode *node, const char *module, const char *member)
{
    VEC_PUSH(reader->arena, &reader->imports.list,
             (ModuleImport){arena_strdup(reader->arena, module),
                            arena_strdup(reader->arena, member), (int)node->line});
}

/* "a.b", or the start of f"a.{name}" or "a." + name. */
static void add_text(ImportReader *reader, const PyNode *node)
{
    bool partial = node && (node->kind == PY_FSTRING || node->kind == PY_BINARY);
    const char *name = word_in(reader, partial ? node->child : node, "_.");
    if (name)
        VEC_PUSH(reader->arena, &reader->imports.list,
                 (ModuleImport){name, NULL, (int)node->line, partial && text_ends(name, ".")});
}

static void read_assignment(ImportReader *reader, const PyNode *node)
{
    const PyNode *value = node->child;
    while (value->next)
        value = value->next;
    if (is_named(node->child, "pytest_plugins")) {
        add_text(reader, value);
        PY_EACH (item, value)
            add_text(reader, item);
    } else if (is_named(node->child, "__all__")) {
        PY_EACH (item, value) {
            const char *name = word_in(reader, item, "_");
            if (name)
                VEC_PUSH(reader->arena, &reader->imports.exported, name);
        }
    }
}

static void read_node(ImportReader *reader, const PyNode *node)
{
    ModuleImports *imports = &reader->imports;
    const char *folder = word_in(reader, node, "_./-");
    if (folder)
        VEC_PUSH(reader->arena, &imports->folders, folder);
    imports->extends_path |=
        is_named(node, "addsitedir syspath_prepend") ||
        (node->kind == PY_ATTRIBUTE && is_named(node, "path") && is_named(node->child, "sys"));
    if (node->kind == PY_CALL && is_named(node->child, IMPORTERS)) {
        const PyNode *first = node->child->next;
        add_text(reader, first && first->kind == PY_KEYWORD ? first->child : first);
    }
    if (node->kind == PY_ASSIGN || node->kind == PY_AUG_ASSIGN || node->kind == PY_ANN_ASSIGN)
        read_assignment(reader, node);
    PY_EACH (child, node) {
        if (node->kind == PY_IMPORT)
            add(reader, node, child->name->text, NULL);
        else if (node->kind == PY_IMPORT_FROM)
            add(reader, node, node->name->text, child->name->text);
        else
            read_node(reader, child);
    }
}

ModuleImports py_imports(Arena *arena, Bytes text, const Policy *policy)
{
    AUTO_ARENA Arena scratch = {0};
    ImportReader reader = {arena};
    PyTree tree = py_parse(&scratch, text);
    read_node(&reader, tree.root);
    bool by_name = false;
    VEC_EACH (name, &tree.names.by_id)
        by_name = by_name || text_is_among((*name)->text, BY_NAME);
    if (by_name)
        py_scan_imports(arena, text, policy, &reader.imports);
    return reader.imports;
}

/* Prints the parser's view of each source on standard input, for comparison with CPython's. A
 * source is its size in decimal, a newline, and its bytes. The answer is one line: "error LINE
 * MESSAGE", or "ok" and a tab before each fact. */
#include "engine/lang/python/syntax/parse.h"

#include <inttypes.h>
#include <stdio.h>

static void print_facts(const PyNode *node)
{
    switch (node->kind) {
    case PY_IMPORT:
    case PY_IMPORT_FROM:
        PY_EACH (alias, node)
            printf("\timport %u %s %s %s", node->line, node->name ? node->name->text : "",
                   alias->name->text, alias->flags & PY_RENAMED ? alias->child->name->text : "");
        return;
    case PY_CALL: {
        size_t arguments = 0;
        for (const PyNode *argument = node->child->next; argument; argument = argument->next)
            arguments++;
        bool named = node->child->kind == PY_NAME || node->child->kind == PY_ATTRIBUTE;
        printf("\tcall %u %s %zu", node->line, named ? node->child->name->text : "", arguments);
        break;
    }
    case PY_FUNCTION:
    case PY_CLASS:
        printf("\tdefine %u %s", node->line, node->name->text);
        break;
    case PY_NAME:
        printf("\t%s %s",
               node->flags & PY_STORE ? "store"
               : node->flags & PY_DEL ? "del"
                                      : "load",
               node->name->text);
        break;
    case PY_GLOBAL:
    case PY_NONLOCAL:
        return;
    case PY_INTEGER:
        printf("\tinteger %" PRId64, node->integer);
        break;
    case PY_STRING:
    case PY_BYTES:
        printf(node->flags & PY_UNKNOWN ? "\tunknown " : "\ttext ");
        for (size_t i = 0; i < node->text.size; i++) {
            putchar_unlocked("0123456789abcdef"[(unsigned char)node->text.data[i] >> 4]);
            putchar_unlocked("0123456789abcdef"[node->text.data[i] & 15]);
        }
        break;
    default:
        break;
    }
    PY_EACH (child, node) {
        /* CPython's versions cut an f-string's text into pieces differently. */
        if (node->kind != PY_FSTRING || child->kind != PY_STRING)
            print_facts(child);
    }
}

int main(void)
{
    char header[32];
    while (fgets(header, sizeof header, stdin)) {
        AUTO_ARENA Arena arena = {0};
        size_t size = strtoul(header, NULL, 10);
        char *source = arena_alloc(&arena, size);
        if (fread(source, 1, size, stdin) != size)
            return 1;
        PyTree tree = py_parse(&arena, (Bytes){source, size});
        if (tree.error || tree.notebook_line) {
            printf("error %u %s\n", tree.error_line, tree.error ? tree.error : "notebook");
            continue;
        }
        printf("ok");
        print_facts(tree.root);
        printf("\n");
    }
    return 0;
}

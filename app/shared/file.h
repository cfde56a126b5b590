/* One shared approval or revocation as a file: a JSON object, its digest, more digests, and an SSH
 * signature. All that are shared at once have one signature, of the root of a hash tree over their
 * objects, and the further digests lead from this one to that root. So a key is asked for once,
 * and a thousand files are checked by one process. */
#pragma once

#include "engine/base/map.h"
#include "engine/base/vec.h"

enum { SHARED_FILE_LIMIT = 256 * 1024 };

typedef struct {
    bool revokes;
    const char *repository; /* the id of its first commit */
    const char *addresses; /* digests of where it is cloned from, for a clone without that commit */
    const char *path, *rule, *target;
    const char *fingerprint;
    int count, alike;   /* how many such findings were approved, and how many the file had */
    const char *source; /* the digest of that file, as its receipt has it */
    const char *receipt;
    int64_t decision; /* where the approval stands in the approver's own record */
    const char *by, *at, *note;
} SharedFile;

typedef VEC(SharedFile) SharedFiles;

/* It follows from all that says which approval it is, so that one is found without reading any. */
const char *shared_file_name(Arena *arena, const SharedFile *file);

/* A name's digits, by which it is looked for. */
typedef enum { NAMED_FINDING, NAMED_PATH, NAMED_SOURCE } NamedPart;

Bytes shared_file_name_part(const char *name, NamedPart part);

/* Whether it has the form that shared_file_name gives. */
bool shared_file_is_name(const char *name);

/* Appends each file's text, after which the signature is to be put. Gives what is to be signed. */
const char *shared_file_texts(Arena *arena, const SharedFiles *files, Strings *texts);

typedef struct {
    const char *text, *signature;
} Seal;

/* False unless the object is intact and was made under this name. `pairs` remembers the digests
 * that files have in common. */
bool shared_file_read(Arena *arena, Map *pairs, const char *name, Bytes content, SharedFile *file,
                      Seal *seal);

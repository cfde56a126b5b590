/* One named thing that a person lets code have for one run. Only a front end that a person drives
 * makes one: see app/grants.h. */
#pragma once

#include "engine/base/vec.h"
#include "engine/policy/host.h"
#include "engine/policy/secrets/secrets.h"

typedef enum {
    GRANT_READ,   /* an absolute path */
    GRANT_NET,    /* HOST[:PORT], as host_spell writes it: to read from */
    GRANT_SEND,   /* the same, with every method */
    GRANT_SECRET, /* a variable's name or an absolute path, and then =HOST[:PORT] if it has one */
    GRANT_WITH,   /* a package, as an installer takes it */
    GRANT_KIND_COUNT
} GrantKind;

typedef struct {
    GrantKind kind;
    const char *value;
    bool is_saved; /* it comes from those that are saved for the folder */
} Grant;

typedef VEC(Grant) GrantList;

enum { GRANT_LARGEST_SECRET = 16 << 20 };

/* Its option, without the dashes. */
const char *grant_kind_name(GrantKind kind);

/* "--net example.com", as a shell takes it. */
const char *grant_spell(Arena *arena, const Grant *grant);

/* What it lets the code do, in a few words. */
const char *grant_meaning(const Grant *grant);

/* Unless it is there. The value is not copied. */
void grant_add(Arena *arena, GrantList *grants, Grant grant);

bool grant_is_for_host(const Grant *grant);
bool grant_any_host(const GrantList *grants);

/* localhost and 127.0.0.1 are one host. NULL for any other. */
const char *grant_other_name(const char *name);

/* The grant that covers this host, and of two the wider; or NULL. A port of 0 is any. */
const Grant *grant_for_host(const GrantList *grants, Host host);

/* Whether this real path is all of /, or of a process or a device, which no grant opens. */
bool grant_is_of_system(const char *path);

typedef enum { SECRET_OF_VARIABLE, SECRET_OF_DOTENV, SECRET_OF_FILE } GrantedSecretKind;

typedef struct {
    GrantedSecretKind kind;
    const char *name; /* or path */
    const char *host; /* or NULL */
} GrantedSecret;

/* The parts of a GRANT_SECRET's value. */
GrantedSecret grant_secret(Arena *arena, const char *value);

/* So that what the files hold that are granted as they are is masked wherever it stands. */
void grant_learn_secrets(SecretsKnown *known, const GrantList *grants);

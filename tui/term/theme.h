/* Colours, looked up by role. tui/themes reads a Theme from its file. */
#pragma once

#include "tui/term/style.h"

typedef enum {
#define ROLE(role, name) ROLE_##role,
#include "tui/term/roles.def"
#undef ROLE
    ROLE_COUNT
} Role;

typedef struct {
    Style full[ROLE_COUNT];
    Style basic[ROLE_COUNT]; /* for a terminal with fewer than 256 colours */
} Theme;

typedef enum { DEPTH_NONE, DEPTH_BASIC, DEPTH_FULL } Depth;

/* As theme files spell it. */
const char *theme_role_name(Role role);

/* The role's style among `styles`, with the colours of ROLE_TEXT where it has none of its own. */
Style theme_style(const Style *styles, Role role);

/* Needs a started terminal, and comes before all that follow. */
void theme_start(void);

/* DEPTH_NONE under NO_COLOR too. */
Depth theme_depth(void);

/* Takes effect with the next frame. At DEPTH_NONE only the effects are kept. */
void theme_install(const Theme *theme);

/* Makes the role the style of whatever is drawn next. */
void theme_select(Role role);

#include "tui/term/theme.h"

#include <curses.h>
#include <stdlib.h>

static const char *const role_names[ROLE_COUNT] = {
#define ROLE(role, name) name,
#include "tui/term/roles.def"
};

static const attr_t effect_attributes[EFFECT_COUNT] = {
    [EFFECT_BOLD] = A_BOLD,           [EFFECT_DIM] = A_DIM,         [EFFECT_ITALIC] = A_ITALIC,
    [EFFECT_UNDERLINE] = A_UNDERLINE, [EFFECT_REVERSE] = A_REVERSE,
};

/* Process-wide, like the colour pairs in ncurses that they go with. */
static attr_t role_attributes[ROLE_COUNT];
static bool coloured;

const char *theme_role_name(Role role)
{
    return role_names[role];
}

Style theme_style(const Style *styles, Role role)
{
    Style style = styles[role];
    if (style.foreground == COLOUR_DEFAULT)
        style.foreground = styles[ROLE_TEXT].foreground;
    if (style.background == COLOUR_DEFAULT)
        style.background = styles[ROLE_TEXT].background;
    return style;
}

void theme_start(void)
{
    const char *no_color = getenv("NO_COLOR");
    coloured = !(no_color && *no_color) && has_colors() && start_color() == OK &&
               use_default_colors() == OK && COLOR_PAIRS > ROLE_COUNT;
}

Depth theme_depth(void)
{
    return !coloured ? DEPTH_NONE : COLORS < PALETTE_SIZE ? DEPTH_BASIC : DEPTH_FULL;
}

/* A direct-colour terminal takes the eight basic colours by number, and any other number as RGB. */
static int terminal_colour(Colour colour)
{
    if (colour < BASIC_COLOURS)
        return colour;
    if (COLORS <= PALETTE_SIZE)
        return colour_in_palette(colour);
    int rgb = colour_rgb(colour);
    return rgb < BASIC_COLOURS ? BASIC_COLOURS : rgb;
}

static short pair_of(Role role)
{
    return (short)(coloured ? role + 1 : 0);
}

void theme_install(const Theme *theme)
{
    const Style *styles = theme_depth() == DEPTH_BASIC ? theme->basic : theme->full;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Style style = theme_style(styles, role);
        role_attributes[role] = A_NORMAL;
        for (Effect effect = 0; effect < EFFECT_COUNT; effect++)
            if (style.effects & 1U << effect)
                role_attributes[role] |= effect_attributes[effect];
        if (coloured)
            init_extended_pair(pair_of(role), terminal_colour(style.foreground),
                               terminal_colour(style.background));
    }
    bkgdset(' ' | COLOR_PAIR(pair_of(ROLE_TEXT)));
    clearok(curscr, TRUE);
}

void theme_select(Role role)
{
    attr_set(role_attributes[role], pair_of(role), NULL);
}

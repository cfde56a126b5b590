#include "tui/term/style.h"

#include "engine/base/text.h"

#include <limits.h>
#include <strings.h>

enum { CUBE_START = 16, CUBE_SIDE = 6, GREY_START = 232 };

#define SEPARATORS " \t,"
#define BRIGHT "bright-"

/* In the palette's order. */
static const char *const colour_names[BASIC_COLOURS] = {"black", "red",     "green", "yellow",
                                                        "blue",  "magenta", "cyan",  "white"};

static const char *const effect_names[EFFECT_COUNT] = {
    [EFFECT_BOLD] = "bold",           [EFFECT_DIM] = "dim",         [EFFECT_ITALIC] = "italic",
    [EFFECT_UNDERLINE] = "underline", [EFFECT_REVERSE] = "reverse",
};

static int find_name(const char *word, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(word, names[i]) == 0)
            return i;
    return -1;
}

static bool parse_colour(const char *word, Colour *colour)
{
    *colour = COLOUR_DEFAULT;
    if (strcasecmp(word, "default") == 0)
        return true;
    if (word[0] == '#') {
        *colour = COLOUR_RGB | (int)strtol(word + 1, NULL, 16);
        return strlen(word) == strlen("#rrggbb") &&
               text_is_made_of(word + 1, "0123456789abcdefABCDEF");
    }
    /* A longer number is more likely RGB without its #, such as 000080. */
    if (text_is_made_of(word, "0123456789") && strlen(word) <= strlen("255")) {
        *colour = (int)strtol(word, NULL, 10);
        return *colour < PALETTE_SIZE;
    }
    bool bright = strncasecmp(word, BRIGHT, strlen(BRIGHT)) == 0;
    int found = find_name(word + (bright ? strlen(BRIGHT) : 0), colour_names, BASIC_COLOURS);
    *colour = found + (bright ? BASIC_COLOURS : 0);
    return found >= 0;
}

bool style_parse(const char *text, Style *style, Error *error)
{
    Style parsed = STYLE_PLAIN;
    Colour *next = &parsed.foreground; /* where a colour would go; NULL if there is no place */
    AUTO_FREE char *words = mem_strdup(text);
    char *rest = words;
    for (const char *word; (word = strtok_r(rest, SEPARATORS, &rest));) {
        int effect = find_name(word, effect_names, EFFECT_COUNT);
        Colour colour;
        if (effect >= 0) {
            parsed.effects |= 1U << effect;
        } else if (strcasecmp(word, "on") == 0) {
            next = &parsed.background;
        } else if (!parse_colour(word, &colour)) {
            return error_set(error,
                             "\"%s\" is no colour or effect; write one such as red, bright-red, "
                             "0 to 255, #ff8700 or bold",
                             word);
        } else if (!next) {
            return error_set(error, "\"%s\" is a second colour; put `on` before a background",
                             word);
        } else {
            *next = colour;
            next = NULL;
        }
    }
    if (next == &parsed.background)
        return error_set(error, "`on` needs a colour after it");
    *style = parsed;
    return true;
}

bool style_is_basic(Style style)
{
    return style.foreground < BASIC_COLOURS && style.background < BASIC_COLOURS;
}

static int cube_level(int step)
{
    return step ? 55 + 40 * step : 0;
}

int colour_rgb(Colour colour)
{
    static const int usual[CUBE_START] = {
        0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
        0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    if (colour >= COLOUR_RGB)
        return colour - COLOUR_RGB;
    if (colour >= GREY_START)
        return (8 + 10 * (colour - GREY_START)) * 0x010101;
    if (colour < CUBE_START)
        return usual[colour];
    int cell = colour - CUBE_START;
    return cube_level(cell / CUBE_SIDE / CUBE_SIDE) << 16 |
           cube_level(cell / CUBE_SIDE % CUBE_SIDE) << 8 | cube_level(cell % CUBE_SIDE);
}

int colour_in_palette(Colour colour)
{
    if (colour < COLOUR_RGB)
        return colour;
    int nearest = CUBE_START, least = INT_MAX;
    for (int each = CUBE_START; each < PALETTE_SIZE; each++) {
        int distance = 0, rgb = colour_rgb(each);
        for (int shift = 0; shift <= 16; shift += 8) {
            int apart = (colour >> shift & 0xff) - (rgb >> shift & 0xff);
            distance += apart * apart;
        }
        if (distance < least) {
            nearest = each;
            least = distance;
        }
    }
    return nearest;
}

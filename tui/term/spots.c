#include "tui/term/spots.h"

enum { MOST_SPOTS = 512 };

static Spot spots[MOST_SPOTS];
static size_t count;

void spots_add(Spot spot)
{
    if (count < MOST_SPOTS)
        spots[count++] = spot;
}

void spots_clear(void)
{
    count = 0;
}

size_t spots_at(int x, int y, Spot *found, size_t most)
{
    size_t taken = 0;
    for (const Spot *spot = spots; spot < spots + count && taken < most; spot++)
        if (x >= spot->area.x && x < spot->area.x + spot->area.width && y >= spot->area.y &&
            y < spot->area.y + spot->area.height)
            found[taken++] = *spot;
    return taken;
}

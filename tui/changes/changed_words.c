#include "tui/changes/changed_words.h"

#include <ctype.h>

/* Between their like start and end. Of more, all count as changed. */
enum { MOST_COMPARED = 120, LEAST_SHARE = 5 };

typedef struct {
    Bytes text;
    bool is_shared;
} LineWord;

typedef VEC(LineWord) LineWords;

static bool is_letter(char byte)
{
    return isalnum((uint8_t)byte) || byte == '_' || (uint8_t)byte >= 0x80;
}

/* Any other byte is a word by itself. */
static LineWords split(Arena *arena, Bytes line)
{
    LineWords words = {0};
    for (size_t at = 0, end; at < line.size; at = end) {
        end = at + 1;
        while (is_letter(line.data[at]) && end < line.size && is_letter(line.data[end]))
            end++;
        VEC_PUSH(arena, &words, (LineWord){{line.data + at, end - at}});
    }
    return words;
}

static bool share(LineWord *old, LineWord *new)
{
    if (!bytes_equal(old->text, new->text))
        return false;
    old->is_shared = new->is_shared = true;
    return true;
}

/* The longest common subsequence. */
static void share_most(LineWord *old, size_t olds, LineWord *new, size_t news)
{
    uint8_t most[MOST_COMPARED + 1][MOST_COMPARED + 1] = {0};
    for (size_t i = olds; i-- > 0;)
        for (size_t j = news; j-- > 0;)
            most[i][j] = (uint8_t)(bytes_equal(old[i].text, new[j].text)
                                       ? most[i + 1][j + 1] + 1
                                       : int_max(most[i + 1][j], most[i][j + 1]));
    for (size_t i = 0, j = 0; i < olds && j < news;) {
        bool shared = share(&old[i], &new[j]), skips_old = most[i + 1][j] >= most[i][j + 1];
        i += shared || skips_old;
        j += shared || !skips_old;
    }
}

void changed_words_mark(const Bytes lines[2], const Role plain[2], const Role marked[2],
                        Spans spans[2])
{
    AUTO_ARENA Arena arena = {0};
    LineWords words[] = {split(&arena, lines[0]), split(&arena, lines[1])};
    LineWord *old = words[0].items, *new = words[1].items;
    size_t olds = words[0].len, news = words[1].len, shared = 0;
    for (; olds && news && share(old, new); olds--, news--)
        old++, new ++;
    while (olds && news && share(&old[olds - 1], &new[news - 1]))
        olds--, news--;
    if (olds && news && olds <= MOST_COMPARED && news <= MOST_COMPARED)
        share_most(old, olds, new, news);
    VEC_EACH (word, &words[0])
        shared += word->is_shared && *word->text.data != ' ' ? word->text.size : 0;
    bool are_alike = shared * LEAST_SHARE >= lines[lines[1].size < lines[0].size].size;
    for (size_t side = 0; side < ARRAY_LEN(words); side++) {
        spans_add(&spans[side], 0, plain[side]);
        for (size_t at = 0; are_alike && at < words[side].len; at++) {
            const LineWord *word = &words[side].items[at];
            spans_add(&spans[side], (size_t)(word->text.data - lines[side].data),
                      word->is_shared ? plain[side] : marked[side]);
        }
    }
}

/* What one text has and another lacks, wherever in it that stands. A word is a run of letters and
 * digits, or one ideograph, in any case. Bytes that are not UTF-8 are read as Latin-1. */
#pragma once

#include "engine/change/loss/tally.h"

typedef enum { UNIT_WORD, UNIT_LINE, UNIT_COUNT } TextUnit;

/* Adds to an empty tally those of `text`, with their repeats, that `other` lacks. */
void texts_lacking(Tally *lacking, TextUnit unit, Bytes text, Bytes other);

/* Of a very long text it is an estimate. */
uint64_t texts_count_words(Bytes text);

/* Takes off the whole lines with which both begin and end. */
void texts_trim(Bytes *one, Bytes *other);

/* How many times it has U+FFFD. */
uint64_t texts_count_replaced(Bytes text);

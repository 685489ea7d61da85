/* Small kana that spell out the Han below them. */
#pragma once

#include "layout/sheet.h"

/* Notes the base of each in the sheet, and takes it out of the runs. Returns false for lack of
 * memory. */
bool furigana_take(struct sheet *sheet, struct placed *runs, size_t *count);

/* Arabic and Hebrew, which a network reads from left to right like any other script. */
#pragma once

/* Puts each line of a UTF-8 text, in place, from the order on the screen into that of reading.
 * Numbers and words of other scripts keep their own order. */
void direction_restore(char *text);

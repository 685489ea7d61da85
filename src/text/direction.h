/* Arabic and Hebrew, which a network reads from left to right like any other script. This follows
 * Unicode's bidirectional algorithm, without the controls, which no picture shows. */
#pragma once

/* Each changes every line of a UTF-8 text in place, and leaves other scripts alone. */

/* From the order of reading into that on the screen. */
void direction_display(char *text);
/* And back. Where several texts look alike on the screen, it gives one of them. */
void direction_restore(char *text);

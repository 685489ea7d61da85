#pragma once

/* Seconds since some fixed moment; never steps back. */
double clock_seconds(void);

# alas

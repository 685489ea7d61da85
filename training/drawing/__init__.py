"""Draws text as screens show it: single lines for recognisers, whole scenes for the detector."""

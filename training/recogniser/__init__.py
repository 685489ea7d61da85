"""The networks that read a line."""

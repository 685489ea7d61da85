"""The network that finds text."""

"""Trains cnocrd's recognisers on lines that it draws itself. See docs/training.md."""

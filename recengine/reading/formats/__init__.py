"""From bytes to a table of cells."""

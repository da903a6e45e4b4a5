"""File -> table -> `Ratings`, with a report of what was decided."""

"""The names of the columns in every table that the engine takes or gives."""

USER, ITEM, RATING, TIMESTAMP = "user", "item", "rating", "timestamp"

TITLE, GENRES = "title", "genres"
RANK, SCORE = "rank", "score"
NEIGHBOUR, SIMILARITY, OVERLAP = "neighbour", "similarity", "overlap"

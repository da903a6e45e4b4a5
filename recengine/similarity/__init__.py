"""How alike two users, or two items, are."""

"""A score as terms that add up, as a worked formula, and in words."""

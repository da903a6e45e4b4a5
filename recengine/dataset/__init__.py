"""Events, the catalogue, the matrix of ratings, and who asks about them."""

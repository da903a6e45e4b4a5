"""One visitor's view, and its address."""

"""`hybrid`: many signals, and a mix of them that is learnt from the data."""

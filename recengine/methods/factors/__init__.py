"""Matrix factorisation: the models, their solver and their sampler."""

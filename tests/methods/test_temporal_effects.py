import numpy as np

from recengine.dataset.biases import BiasParameters, fit_biases
from recengine.methods import temporal_effects
from tests.tables import random_ratings


def test_moods_are_means_weighted_by_nearness_in_time():
    ratings, random = random_ratings(0), np.random.default_rng(0)
    rated_at = random.choice([0, 3, 40, 2_000, 90_000, np.nan], len(ratings))
    biases = fit_biases(ratings, BiasParameters())
    users = random.integers(-1, len(ratings.users), 40).astype(np.int32)
    times, guesses = random.choice([0, 41, 1e5, 1e9, np.nan], 40), random.uniform(1, 5, 40)
    found = temporal_effects.time_effects(ratings.by_user, rated_at, biases, users, times, guesses)
    surprises = ratings.values - biases.expected(ratings.user_codes, ratings.item_codes)
    for question, (user, time, guess) in enumerate(zip(users, times, guesses, strict=True)):
        for place, span in enumerate(temporal_effects.SPANS.values()):
            weights = np.nan_to_num(np.exp(-abs(rated_at - time) / span)) * (
                ratings.user_codes == user
            )
            sums = [weights @ surprises, weights @ (ratings.values - guess)]
            np.testing.assert_allclose(
                found[question, place], sums / (weights.sum() + 1.5), atol=1e-12
            )

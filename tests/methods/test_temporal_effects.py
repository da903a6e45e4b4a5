import numpy as np

from recengine.methods import temporal_effects


def test_they_are_means_of_strictly_earlier_ratings_weighted_by_recency():
    random = np.random.default_rng(0)
    raters, values = random.integers(0, 8, 90), random.normal(size=(90, 2))
    rated_at = random.choice([0, 3, 40, 41, 2_000, 90_000, np.nan], 90)
    users, times = random.integers(-1, 8, 60), random.choice([0, 3, 41, 1e5, 1e9, np.nan], 60)
    found = temporal_effects.recent_means(raters, rated_at, values, users, times)
    for question, (user, time) in enumerate(zip(users, times, strict=True)):
        earlier = (raters == user) & (rated_at < time)
        for place, span in enumerate(temporal_effects.SPANS.values()):
            weights = np.exp((rated_at[earlier] - time) / span)
            sums = np.append(weights @ values[earlier], weights.sum())
            np.testing.assert_allclose(found[question, place], sums / (sums[-1] + 1.5), atol=1e-12)

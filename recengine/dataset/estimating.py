"""What the constants that are estimated from the ratings have in common."""


def beyond_chance(variance: float, chance: float) -> float:
    """0 for an estimate no larger than `chance` could make it; a clear one nearly as it is."""
    return variance - chance**2 / variance if variance > chance else 0.0


def short(value: float, digits: int) -> float:
    """To a few digits, so that the value in an explanation, typed in, gives the same result."""
    return float(f"{value:.{digits}g}")

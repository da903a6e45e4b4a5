"""What the contenders for top-n lists share: the length of a list, and how lists are judged."""

import numpy as np
import pandas as pd

N = 10
FIT, EVERYONE, SINGLY = "fit", "everyone's top ten", "1,000 lists, one at a time"
SINGLE_LISTS = 1_000


def judge(lists: pd.DataFrame, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """nDCG over the training users with a held-out rating in the top quarter of the scale."""
    low, high = train["rating"].min(), train["rating"].max()
    liked = test[(test["rating"] >= high - (high - low) / 4) & test["user"].isin(train["user"])]
    return {f"ndcg@{N}": ndcg(lists, liked)}


def ndcg(lists: pd.DataFrame, liked: pd.DataFrame) -> float:
    """The mean over the users of `liked`, which has a row for each relevant pair."""
    discounts = 1 / np.log2(np.arange(N) + 2)
    hits = lists.merge(liked, on=["user", "item"])
    gains = pd.Series(discounts[hits["rank"].to_numpy() - 1]).groupby(hits["user"]).sum()
    relevant = liked.groupby("user").size()
    ideal = np.cumsum(discounts)[np.minimum(relevant, N) - 1]
    return float((gains.reindex(relevant.index, fill_value=0) / ideal).mean())

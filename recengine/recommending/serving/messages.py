"""What a request may hold and what an answer holds, with every limit."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

LONGEST_LIST, MOST_REASONS = 1_000, 50
MOST_EVENTS, MOST_NAMED, MOST_CONDITIONS = 1_000, 10_000, 50
MOST_BODY_BYTES = 1_000_000
_LONGEST_TEXT = 1_000

Name = Annotated[str, Field(max_length=_LONGEST_TEXT)]
Names = Annotated[list[Name] | None, Field(max_length=MOST_NAMED)]


class _Request(BaseModel):
    # A misspelt filter must not be passed over.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class ListRequest(_Request):
    n: int = Field(10, ge=1, le=LONGEST_LIST, description="The length of the list.")
    genres: list[Name] = Field([], max_length=MOST_CONDITIONS, description="Any one of these.")
    min_ratings: int | None = Field(None, ge=0, le=10**9)
    among: Names = Field(None, description="List only these items.")
    exclude: Names = Field(None, description="Never list these items.")
    where: list[Name] = Field(
        [], max_length=MOST_CONDITIONS, description="Conditions such as in_stock=true or price<10."
    )


class SimilarRequest(ListRequest):
    item: Name = Field(description="An id or a title.")


class PersonalRequest(ListRequest):
    exclude_seen: bool = Field(True, description="False lists items of the history too.")
    reasons: bool = Field(False, description=f"Give a reason for each of up to {MOST_REASONS}.")


class UserRequest(PersonalRequest):
    user: Name = Field(description="One whom the model does not know gets the list for anyone.")


class Event(_Request):
    item: Name
    rating: float | None = Field(None, description="A count is 1 by default; a rating is needed.")
    timestamp: float | None = Field(
        None, ge=-1e11, le=1e11, description="Seconds since 1970. By default, in the order given."
    )


class HistoryRequest(PersonalRequest):
    history: list[Event] = Field([], max_length=MOST_EVENTS)
    user: Name | None = Field(None, description="The history is added to what is known of them.")


class PairRequest(_Request):
    user: Name
    item: Name = Field(description="An id or a title.")


class ListedItem(BaseModel):
    rank: int
    item: str
    title: str | None
    score: float
    reason: str | None = None


class ListAnswer(BaseModel):
    items: list[ListedItem]
    known_user: bool = False
    skipped: list[str] = Field([], description="Items of the history that the catalogue lacks.")


class PredictionAnswer(BaseModel):
    method: str
    user: str
    item: str
    prediction: float = Field(description="From a method that only ranks, its score.")
    unclipped: float
    actual: float | None = Field(description="The user's own rating, which the model has seen.")
    fallback: str | None
    notes: list[str]
    reason: str
    terms: list[dict[str, Any]] = Field(description="Their contributions add up to unclipped.")


class Health(BaseModel):
    status: Literal["ok"]
    method: str
    digest: str = Field(description="Of the data that the model was fitted on.")
    release: str
    problem: str | None = Field(description="Why the file that is there now is not being served.")


class Error(BaseModel):
    error: str

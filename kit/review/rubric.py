"""A review skill's review.toml: what Jev is asked, what counts as a pass, and how stars follow."""

import hashlib
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_validator

from kit.errors import InputError
from kit.parameters import first_problem
from kit.wire.review import RATING

REVIEW_FILE = "review.toml"
RECORD = "{record}"
# So that a value which sits on a mark is not put under it by binary rounding.
_SLACK = 1e-9

Four = Annotated[list[float], Field(min_length=4, max_length=4)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class RubricQuestion(_Table):
    type: Literal["noul", "choice", "score"]
    instructions: str = Field(min_length=1)
    criteria: list[str] | dict[str, str] | None = None
    at_least: float | None = None
    at_most: float | None = None
    accept: list[str] | None = None
    advice: str | None = None

    @property
    def per_record(self) -> bool:
        return RECORD in self.instructions

    @property
    def top(self) -> int:
        """The highest numeric answer. Scores start at zero."""
        return len(self.criteria or ()) - 1 if self.type == "score" else 1

    @property
    def needs(self) -> str | None:
        """The pass mark, in words."""
        marks = [f"{s} {v:g}" for s, v in (("≥", self.at_least), ("≤", self.at_most)) if v is not None]
        return " or ".join(self.accept or ()) or ", ".join(marks) or None

    def passes(self, answer: float | str) -> bool | None:
        if self.needs is None:
            return None
        if isinstance(answer, str):
            return answer in (self.accept or ())
        return (self.at_least or 0) <= answer <= (self.top if self.at_most is None else self.at_most)

    @model_validator(mode="after")
    def _check(self) -> Self:
        options = self.criteria or {}
        if self.type == "score" and not (isinstance(options, list) and len(options) > 1):
            raise ValueError("a score's criteria are a list of two or more levels, lowest first")
        if self.type == "noul" and (isinstance(options, list) or set(options) - {"true", "false"}):
            raise ValueError("a noul's criteria are a table with `true` and `false`")
        if self.type == "choice":
            if not (isinstance(options, dict) and len(options) > 1):
                raise ValueError("a choice's criteria are a table of two or more options")
            if (self.at_least, self.at_most) != (None, None):
                raise ValueError("a choice's pass mark is `accept`")
            if self.accept is not None and not set() < set(self.accept) < set(options):
                raise ValueError(f"`accept` lists some, but not all, of {', '.join(options)}")
        elif self.accept is not None:
            raise ValueError(f"a {self.type}'s pass mark is `at_least` or `at_most`")
        elif self.needs:
            low, high = self.at_least or 0, self.top if self.at_most is None else self.at_most
            if not 0 <= low <= high <= self.top or (low, high) == (0, self.top):
                raise ValueError(f"answers run from 0 to {self.top}, and a pass mark must lie between")
        return self


class Prices(BaseModel):
    """The rating's inputs that the kit computes with, since arithmetic is no job for a model."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    price: float = Field(gt=0)
    target_price: float = Field(gt=0)
    horizon_months: float = Field(ge=1, le=120)


class Stars(_Table):
    weights: dict[str, Annotated[float, Field(gt=0)]] = Field(min_length=1)
    merit: Four
    """The weighted score, from 0 to 1, that earns the second, third, fourth and fifth star."""
    annual_return: Four
    """The yearly return to the target price that each of those stars also needs."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.merit != sorted(self.merit) or not 0 < self.merit[0] <= self.merit[-1] <= 1:
            raise ValueError("`merit` must rise, from above 0 to at most 1")
        if self.annual_return != sorted(self.annual_return) or not all(
            -1 < r < 10 for r in self.annual_return
        ):
            raise ValueError("`annual_return` must rise, in fractions such as 0.08")
        return self


class Rubric(_Table):
    format: Literal[1] = 1
    artifact: Literal["text", "any"] = "any"
    evidence: dict[str, Any] = Field(default_factory=dict)
    """The JSON Schema of one evidence record."""
    metadata: dict[str, Any] = Field(default_factory=dict)
    questions: dict[Annotated[str, Field(pattern=r"^\w+$")], RubricQuestion] = Field(
        min_length=1, max_length=50
    )
    stars: Stars | None = None
    _sha256: str = PrivateAttr("")

    @property
    def sha256(self) -> str:
        return self._sha256

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(question.needs for question in self.questions.values()):
            raise ValueError("no question has a pass mark. Give one `at_least`, `at_most` or `accept`")
        for name in self.stars.weights if self.stars else ():
            if name not in self.questions or self.questions[name].type != "score":
                raise ValueError(f"stars.weights names {name}, which is not a score question")
            if self.questions[name].per_record:
                raise ValueError(f"stars.weights names {name}, which is asked of each record")
        return self

    def rate(self, answers: Mapping[str, Any], prices: Prices) -> tuple[int, str]:
        """The stars, and how they came about."""
        assert self.stars is not None
        weights = self.stars.weights
        merit = sum(w * answers[name] / self.questions[name].top for name, w in weights.items())
        merit /= sum(weights.values())
        by_merit = 1 + sum(merit + _SLACK >= mark for mark in self.stars.merit)
        multiple, years = prices.target_price / prices.price, prices.horizon_months / 12
        by_price = 1 + sum(multiple + _SLACK >= (1 + rate) ** years for rate in self.stars.annual_return)
        return min(by_merit, by_price), (
            f"A merit of {merit:.2f} allows {by_merit} of 5 stars, and a return of {multiple - 1:+.1%} "
            f"in {prices.horizon_months:g} months allows {by_price}."
        )


@lru_cache(64)
def parse_rubric(kind: str, text: str) -> Rubric:
    """Raises InputError, which names the file and the line or key."""
    from jsonschema import Draft202012Validator, SchemaError

    filename = f"{kind}/{REVIEW_FILE}"
    try:
        rubric = Rubric.model_validate(tomllib.loads(text))
        Draft202012Validator.check_schema(
            {"properties": {"evidence": rubric.evidence, "metadata": rubric.metadata}}
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{filename} is not valid TOML: {error}. Correct it.") from None
    except ValidationError as error:
        raise InputError(f"{filename}: {first_problem(error)}. Correct it.") from None
    except SchemaError as error:
        place = ".".join(map(str, list(error.path)[1:]))
        raise InputError(f"{filename}: {place} is not a JSON Schema: {error.message}. Correct it.") from None
    if (rubric.stars is not None) != (kind.lower() == RATING):
        raise InputError(f"{filename}: {RATING} needs a [stars] table, and no other review may have one.")
    rubric._sha256 = hashlib.sha256(text.encode()).hexdigest()
    return rubric

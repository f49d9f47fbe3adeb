"""The standard names: the kit's own vocabulary.toml, and what the one in a user's store adds to it."""

import hashlib
import re
import tomllib
from collections import defaultdict
from functools import cached_property, lru_cache
from pathlib import Path

from kit.analysis.financials.vocabulary_entries import Metric, extended, name_of, with_kinds
from kit.analysis.financials.wording import wordings
from kit.documents.encoding import decode_lines
from kit.errors import InputError, NotFoundError, nearest

__all__ = ["Metric", "Vocabulary", "load"]

FILE_NAME = "vocabulary.toml"
MAX_BYTES = 1_000_000
WORDINGS_IN_MEMORY = 8192


class Vocabulary:
    """Parsed only when first needed, since a cached report needs only the digest."""

    def __init__(self, added: bytes = b"", path: Path | None = None) -> None:
        self._added, self._path = added, path
        self.has_additions = bool(added)
        self.of_wording = lru_cache(WORDINGS_IN_MEMORY)(self._of_wording)
        self.digest = hashlib.sha256(_built_in() + added).hexdigest()[:12]

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """By name. A row takes the first that fits it."""
        metrics = extended({}, tomllib.loads(_built_in().decode()))
        try:
            if self._added:
                metrics = extended(metrics, tomllib.loads(decode_lines(self._added)))
            return with_kinds(metrics)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{self._path} is not valid TOML: {error}. Correct that line.") from None
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from None

    def __getitem__(self, name: str) -> Metric:
        return self.metrics[name]

    def __contains__(self, name: str) -> bool:
        return name in self.metrics

    def find(self, typed: str) -> Metric | None:
        """By its name, label or alias. `Revenues` and `us-gaap:Assets` are spelled as concepts: None."""
        typed = typed.strip()
        return None if re.fullmatch(r".*:.*|(?:[A-Z]+[a-z]+\d*)+", typed) else self._typed.get(name_of(typed))

    def resolve(self, typed: str) -> Metric:
        """As `find`, whatever its capitals. Raises NotFoundError with the nearest names."""
        if metric := self._typed.get(name_of(typed)):
            return metric
        raise NotFoundError(f"There is no metric {typed!r}. {nearest(typed, self.metrics)}")

    def of_concept(self, statement: str, concept: str) -> list[Metric]:
        """A concept that is listed with no prefix fits any, a filer's own included."""
        listed = self._listed
        return listed.get((statement, concept)) or listed.get((statement, concept.rpartition(":")[2]), [])

    def is_in_notes(self, concept: str) -> bool:
        """Whether a metric may be taken from this concept's facts, wherever they stand."""
        return not self._in_notes.isdisjoint((concept, concept.rpartition(":")[2]))

    def of_label(self, statement: str, label: str) -> list[Metric]:
        """Those that list it under `labels`."""
        return [m for wording in wordings(label) for m in self._listed.get((statement, f" {wording}"), ())]

    def _of_wording(self, statement: str, wording: str) -> list[Metric]:
        """Those with a pattern that fits it."""
        return [m for m in self.metrics.values() if m.statement == statement and m.fits(wording)]

    @cached_property
    def _listed(self) -> dict[tuple[str | None, str], list[Metric]]:
        listed = defaultdict(list)
        for metric in self.metrics.values():
            for key in (*metric.concepts, *(f" {wordings(label)[-1]}" for label in metric.labels)):
                listed[metric.statement, key].append(metric)
        return dict(listed)

    @cached_property
    def _in_notes(self) -> set[str]:
        return {concept for metric in self.metrics.values() for concept in metric.in_notes}

    @cached_property
    def _typed(self) -> dict[str, Metric]:
        metrics = self.metrics.values()
        others = {name_of(text): metric for metric in metrics for text in (metric.label, *metric.aliases)}
        return others | self.metrics


def load(home: Path | None = None) -> Vocabulary:
    """With the additions in the store at `home`, as they are now. A fault in them raises InputError."""
    if not home:
        return _vocabulary(b"", None)
    path = home / FILE_NAME
    try:
        with path.open("rb") as file:
            added = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return _vocabulary(b"", None)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Repair or remove it.") from None
    if len(added) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Keep only what you add to the kit's own.")
    return _vocabulary(added, path)


_vocabulary = lru_cache(8)(Vocabulary)


@lru_cache(1)
def _built_in() -> bytes:
    return Path(__file__).with_name(FILE_NAME).read_bytes()

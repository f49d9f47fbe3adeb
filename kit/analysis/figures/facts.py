"""The XBRL facts of some files."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

from kit.analysis.fact_cache import Packed, prepare_facts, tagged_in
from kit.analysis.figures.concept_series import ConceptSeries, Tagged, series_of
from kit.analysis.figures.fact import Fact, FactRows, TaggedFile
from kit.analysis.figures.names import Dimensions, concepts_named, has_members, is_named, wanted_members
from kit.analysis.figures.results import amount
from kit.analysis.filings.spans import named_kind
from kit.analysis.quoting.locator import Locator
from kit.display import Rows, count
from kit.documents import Anchor
from kit.documents.forms import kind_of
from kit.errors import NotFoundError, UnreadableError, nearest
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

_NEVER_TAGGED = (
    *(".pdf", ".csv", ".tsv", ".json", ".jsonl", ".md", ".xls", ".xlsx", ".docx", ".pptx", ".zip"),
    *(".png", ".jpg", ".jpeg", ".gif", ".mp3", ".mp4", ".parquet"),
)


class UnreadFact(Skipped):
    """A tagged number whose value is not certain, such as one in an unknown format."""

    concept: str
    text: str
    locator: str


class Facts(FactRows):
    """Tagged numbers, in the order of the files and of the numbers in each. Repeats are listed."""

    _tagged: Tagged = ()

    def where(  # type: ignore[override]
        self,
        concept: str | Callable[[Fact], object] | None = None,
        *,
        period: str | None = None,
        unit: str | None = None,
        dimensions: Dimensions | None = None,
        **values: object,
    ) -> Self:
        """The facts that fit. `dimensions={}` keeps those that have none. Raises if no fact fits."""
        if callable(concept) or values:
            name, test = (None, concept) if callable(concept) else (concept, None)
            return Rows.where(
                self.where(name, period=period, unit=unit, dimensions=dimensions), test, **values
            )
        if concept is None and period is None and unit is None and dimensions is None:
            return self
        facts = self._rows
        try:
            if not facts:
                raise NotFoundError("These files have no XBRL facts. Try their tables.")
            if concept is not None:
                concepts = concepts_named(concept, (fact.concept for fact in facts))
                facts = [fact for fact in facts if fact.concept in concepts]
            if dimensions is not None:
                facts = _with_members(facts, wanted_members(dimensions))
            if unit is not None:
                facts = _having(facts, "unit", unit, lambda fact: fact.unit)
            if period is not None:
                facts = _having(facts, "period", named_kind(period), lambda fact: fact.period)
        except NotFoundError as error:
            unread = [f"Not read: {entry.path}. {entry.reason}" for entry in self.skipped[:3]]
            raise NotFoundError(" ".join([str(error), *unread])) from None
        fewer = self._only(facts)
        if concept is not None:
            fewer.skipped = [
                s for s in self.skipped if not isinstance(s, UnreadFact) or s.concept in concepts
            ]
        return fewer

    def series(
        self,
        concept: str,
        *,
        period: str | None = None,
        unit: str | None = None,
        dimensions: Dimensions | None = None,
    ) -> ConceptSeries:
        """One value for each period. See `Snapshot.series`."""
        return series_of(
            self.where(concept, period=period, unit=unit, dimensions=dimensions or {}), self._tagged
        )

    def _title(self) -> str:
        return f"{count(len(self), 'fact')} {self._source()}"

    def _cells(self, rows: Sequence[Fact]) -> list[dict[str, object]]:
        several = len({fact.path for fact in self}) > 1
        return [
            {
                "concept": fact.concept,
                "value": amount(fact.amount),
                "unit": fact.unit,
                "period": fact.when,
                "dimensions": ", ".join(fact.dimensions.values()),
                **({"path": fact.path} if several else {}),
            }
            for fact in rows
        ]


def _having(facts: list[Fact], what: str, typed: str, read: Callable[[Fact], str]) -> list[Fact]:
    if found := [fact for fact in facts if read(fact).lower() == typed.lower()]:
        return found
    raise NotFoundError(
        f"No such fact has the {what} {typed!r}. {nearest(typed, sorted(set(map(read, facts))), 8)}"
    )


def _with_members(facts: list[Fact], wanted: list[tuple[str, str]]) -> list[Fact]:
    found = [
        fact for fact in facts if (has_members(fact.dimensions, wanted) if wanted else not fact.dimensions)
    ]
    if found:
        return found
    members = sorted({member for fact in facts for member in fact.dimensions.values()})
    typed = ", ".join(member for _, member in wanted)
    problem = (
        f"No such fact has the member {typed}." if wanted else "Each such fact has dimensions, so name one."
    )
    raise NotFoundError(f"{problem} {nearest(typed, members, 8)}")


def may_have_facts(files: Iterable[File]) -> list[File]:
    return [file for file in files if not file.path.lower().endswith(_NEVER_TAGGED)]


def might_have_facts(inventory: Inventory, unjudged: Iterable[Skipped]) -> list[Skipped]:
    """Of the files that a filter could not judge, those whose absence matters here."""
    return [entry for entry in unjudged if may_have_facts([inventory.by_path[entry.path]])]


def facts_in(store: Store, inventory: Inventory, files: Sequence[File], about: str | None = None) -> Facts:
    """`about` spares reading other concepts. If none has that name, all are read, to name the nearest."""
    facts: list[Fact] = []
    skipped: list[Skipped] = []
    untagged = {file.path: file for file in files}
    tagged: list[tuple[TaggedFile, Packed]] = []
    prepare_facts(store, may_have_facts(files))
    for file in may_have_facts(files):
        try:
            packed, main = tagged_in(store, inventory, file)
            if packed.by_concept:
                tagged.append((TaggedFile(store, inventory, file, main), packed))
        except (UnreadableError, NotFoundError) as error:
            skipped.append(Skipped(path=file.path, reason=str(error)))
            del untagged[file.path]
            continue
        if packed.contexts or packed.unread:
            del untagged[file.path]
        for concept, text, reason, *in_bytes in packed.unread:
            place = Locator(
                inventory.ticker, inventory.version, file.path, file.sha256, Anchor("bytes", *in_bytes)
            )
            reason = f"{concept}, shown as “{text}”. {reason}"
            skipped.append(
                UnreadFact(path=file.path, reason=reason, concept=concept, text=text, locator=str(place))
            )
    known = {name for _, packed in tagged for name in packed.by_concept}
    wanted = {name for name in known if about and is_named(name, about)} or known
    for source, packed in tagged:
        facts += [Fact(source, number, packed.contexts[number.context]) for number in packed.numbers(wanted)]
    result = Facts(facts, inventory.ticker, inventory.version, skipped)
    result._tagged = tagged
    # Among tagged filings, only an untagged report leaves a gap worth naming.
    reports = [path for path, file in untagged.items() if kind_of(file.form) in ("annual", "quarterly")]
    if paths := reports if facts else list(untagged):
        more = f" and {len(paths) - 3:,} more" if len(paths) > 3 else ""
        result.remarks = [f"No XBRL in {', '.join(paths[:3])}{more}."]
    return result

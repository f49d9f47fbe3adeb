"""What a source says of a cited figure: by its tag, its row and column, or its own sentence."""

import re
from datetime import date
from decimal import Decimal
from functools import cached_property

from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.places import FileFigures
from kit.analysis.filings.spans import months_of
from kit.analysis.financials.report import Report
from kit.analysis.financials.reports import report_of
from kit.analysis.memos.context import directions
from kit.analysis.memos.context.dating import PASSAGE_ABOVE, Dating
from kit.analysis.memos.context.topics import Topic, concept_words
from kit.analysis.memos.support import described
from kit.documents.dates import day_of

_SIGNED_CONCEPT = re.compile(
    r"IncomeLoss|ProfitLoss|Gains?Loss|GrossProfit|Earnings(?:Loss)?PerShare|UsedIn|AccumulatedDeficit"
    r"|NonoperatingIncomeExpense|ComprehensiveIncomeNet"
)
_CHANGE_HEADING = re.compile(r"(?i)change|increase|decrease|growth|variance|\by/y|\byoy|\bq/q|\bvs\b")
_REVERSED = re.compile(
    r"(?i)\((?:net )?(?:increase|income|gains?|profit|earnings)\)|favou?rable|better|worse"
)


class Origin(Dating):
    """Its metric, sign and direction, beside its period."""

    @cached_property
    def topics(self) -> set[Topic]:
        """What it is for certain: by a standard tag, a whole row label, or the subject of its sentence."""
        return {topic for topic in self._standard_topics if "broad" not in topic.traits}

    @cached_property
    def _standard_topics(self) -> set[Topic]:
        if self.tags:
            return {topic for tag in self.tags for topic in self.lexicon.of_concept(tag.concept)}
        if self.cell:
            statement, label = self.cell._table.statement, self.cell.row_label
            return self.lexicon.of_label(label) or self.lexicon.of_statement_row(statement or "", label)
        return set(self.sentence.metrics) if self.sentence else set()

    def is_surely(self, topic: Topic) -> bool:
        """By its standard name, or as a part of that metric, as a segment's revenue is."""
        return any(is_kind_of(known, topic, self.figure) for known in self._standard_topics)

    def is_reported_as(self, topic: Topic) -> bool:
        """Whether `figure` takes this very number for the metric. It reads the statements, so ask it last."""
        if not (self.cell and self.cell._table.statement):
            return False
        sums = report_in(self.place.file).sums(topic.name)
        start, end = self.figure.span
        return any(
            len(terms) == 1 and start < terms[0].entry.end and terms[0].entry.start < end for terms in sums
        )

    @cached_property
    def presented_labels(self) -> list[str]:
        """An instance file prints no labels. They are those of the statements built from its linkbases."""
        if not self.tags or self.document.content.kind != "xml":
            return []
        concepts = {tag.concept for tag in self.tags}
        statements = report_in(self.place.file).statements
        rows = (row for statement in statements.values() for row in statement.rows)
        return [row.label for row in rows if row.concept in concepts and not row.members]

    def may_be(self, topic: Topic) -> bool:
        """Whether nothing in the source rules out this metric."""
        if self.is_surely(topic):
            return True
        if self.sentence and any(
            own.name in (topic.name, *topic.stands_for) for own in self.sentence.metrics
        ):
            return True
        figure, shown_in = self.figure, self.lexicon.shown_in
        members = [concept_words(member) for tag in self.tags for member in tag.dimensions.values()]
        if self.topics and "unlisted" not in topic.traits:
            own_label = self.lexicon.of_label(figure.row_label)
            is_part = members or not self.tags
            return topic in own_label or bool(is_part and topic in self.lexicon.of_label(figure.heading))
        if "broad" in topic.traits and not ("unlisted" in topic.traits and self._standard_topics):
            return True
        labels = [*(concept_words(tag.concept) for tag in self.tags), *members]
        if self.sentence:
            if not (self.tags or self.sentence.metrics):
                return True
            return any(shown_in(topic, text) for text in (*labels, self.sentence.outline.text))
        labels += [figure.row_label, figure.section, figure.heading]
        return any(shown_in(topic, text) for text in labels) or (
            not self.tags and self._table_may_give(topic)
        )

    def _table_may_give(self, topic: Topic) -> bool:
        """A row such as "Europe" takes its metric from the table's title, which may not be readable."""
        if not self.cell:
            return True
        table, label = self.cell._table, self.cell.row_label
        if not label or (label.lower().startswith("total") and len(label) < len("total assets")):
            return True
        if table.statement in ("balance", "cash_flow") or any(self.lexicon.find(label.lower())):
            return False
        if any("broad" not in named.traits for _, _, named in self.lexicon.find(table.tidy.title.lower())):
            text = self.document.text[table.tidy.start : min(table.tidy.end, self.place.end + PASSAGE_ABOVE)]
            return self.lexicon.shown_in(topic, " ".join([*table._captions, text]))
        above = self.document.text[max(0, table.tidy.start - PASSAGE_ABOVE // 3) : self.place.start]
        return self.lexicon.shown_in(topic, above) or not (table.statement or self.figure.section)

    @cached_property
    def polarity(self) -> int:
        """1 for a profit or an inflow, -1 for a loss or an outflow, and 0 for what is neither."""
        sign = sign_of(self.figure.value)
        words = self.sentence.sign_words if self.sentence and (self.figure.printed or 0) > 0 else ""
        if len(said := directions.polarities(words)) == 1 and (
            self._is_signed or not self.tags or "gain" in words
        ):
            return said.pop()
        if self.tags:
            return sign if self._is_signed else 0
        label = self.figure.row_label.lower()
        if not self._is_signed or (_REVERSED.search(label) and sign > 0 and "(loss" not in label):
            return 0
        return -abs(sign) if directions.polarities(label) == {-1} and sign > 0 else sign

    @cached_property
    def _is_signed(self) -> bool:
        is_signed_tag = any(_SIGNED_CONCEPT.search(tag.concept) for tag in self.tags)
        return is_signed_tag or any("signed" in topic.traits for topic in self.topics)

    @cached_property
    def change(self) -> int:
        """Its direction, if the figure is itself a change."""
        if self.sentence:
            return self.sentence.change if sign_of(self.figure.printed) > 0 else 0
        if self.tags:
            is_plain = all("PeriodIncreaseDecrease" in tag.concept for tag in self.tags)
            return sign_of(self.figure.value) if is_plain else 0
        labels = f"{self.figure.heading} {self.figure.row_label}"
        if not _CHANGE_HEADING.search(labels) or _REVERSED.search(labels) or "changes in" in labels.lower():
            return 0
        if re.search("(?i)decrease", labels) and not re.search("(?i)increase", labels):
            return -1
        return sign_of(self.figure.printed)

    def year_before(self) -> Decimal | None:
        """The same line's figure a year earlier, if its row has one."""
        if self.sentence or not self.end or self.place.start == self.place.end:
            return None
        for other in self.place.file.within(*self.place.statement_span):
            start, end = day_of(other.period_start), day_of(other.period_end)
            is_alike = other.label == self.figure.label and other.unit == self.figure.unit
            if end and is_alike and months_of(end, self.end) == 12 and months_of(start, end) == self.months:
                return other.value
        return None

    def __str__(self) -> str:
        return described(self.place)


def report_in(file: FileFigures) -> Report:
    return report_of(file._store, file._inventory, file.document.file)


def sign_of(value: Decimal | None) -> int:
    return (value > 0) - (value < 0) if value else 0


def is_kind_of(known: Topic, named: Topic, figure: SourceFigure) -> bool:
    """Whether a figure that is `known` may be called `named`. An amount of profit is no margin."""
    if known.name == named.name:
        return True
    if "derived" in named.traits and figure.unit not in ("pure", ""):
        # Some companies call their gross profit gross margin.
        return (named.name, known.name) == ("gross_margin", "gross_profit")
    return known.name in named.stands_for


def last_day(origins: list[Origin]) -> date | None:
    return max((origin.end for origin in origins if origin.end), default=None)

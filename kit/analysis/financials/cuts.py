"""The best way in which one file cuts a total by segment, geography or product."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from kit.analysis.figures.fact import Fact
from kit.analysis.figures.places import PlacedFact
from kit.analysis.figures.repeats import grouped, slack_of
from kit.analysis.filings.spans import Span
from kit.analysis.financials.partition import Amounts, Member, nested, partition, regrouped
from kit.analysis.financials.timeline import span_of

BY = ("segment", "geography", "product")
_CONSOLIDATION = "consolidation"
# An axis is of the first family that its name fits. The names cover US GAAP, IFRS and filers' own axes.
_FAMILIES = {
    _CONSOLIDATION: "ConsolidationItems",
    "geography": "Geograph|Region|Countr",
    "product": "Product|GoodOrService|Brand",
    "subsegment": "Subsegment",
    "segment": "Segment",
}
_BEFORE_RECONCILING = re.compile(r":(?:OperatingSegments|Reportable\w+)Member$")
_RECONCILING = re.compile("Eliminat|Reconcil|Corporate|Unallocated|Intersegment|Adjust|Other", re.I)
_PART_OF_A_PARENT = re.compile("of which|thereof|including:", re.I)

Dimensions = tuple[tuple[str, str], ...]


class Cut(NamedTuple):
    members: list[Member]
    """In printed order. A subtotal has its parts."""
    reconciling: list[Member]
    """Such as corporate items and eliminations."""
    adds_up: bool
    is_crossed: bool = False
    """Its members are tagged only within those of another axis, as products within segments."""
    left_out: Sequence[Member] = ()

    def leaves(self) -> list[Member]:
        return [leaf for member in self.members for leaf in member.leaves()]


@cache
def family_of(axis: str) -> str | None:
    name = axis.rpartition(":")[2]
    return next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name)), None)


def member_of(fact: Fact, by: str) -> str:
    """Its member on the wanted axis. Failing that, such as for a reconciling item, another."""
    dimensions = fact.dimensions
    axis = min(
        dimensions,
        key=lambda axis: (family_of(axis) != by, family_of(axis) == _CONSOLIDATION, not _is_standard(axis)),
    )
    return dimensions[axis]


def _is_standard(name: str) -> bool:
    return name.startswith(("us-gaap:", "srt:", "ifrs-full:"))


def best_cut(facts: Sequence[PlacedFact], by: str, total: Amounts, span: Span) -> Cut | None:
    """One that adds up to the total, and of those the finest. Failing that, the nearest."""
    reconciling = [fact for fact in facts if _is_reconciling(fact, by)]
    cuts = []
    for group, is_plain, is_crossed in _groups(facts, by):
        for scope in _scopes(group, span):
            members, tables = _members(scope, facts, span), set(map(_table_of, scope))
            near = [fact for fact in reconciling if _table_of(fact) in tables]
            extras = [one for one in _members([*near, *reconciling], facts, span) if one.amounts[span]]
            # If all of them make up the total, one that equals two others does so by chance.
            found = partition(members, extras, total, span, may_drop=False)
            top = members if found else nested(members, span)
            if found := found or partition(top, extras, total, span):
                kept, left_out = regrouped(found[0], [m for m in top if m not in found[0]], span)
                cuts.append(Cut(kept, found[1], True, is_crossed, left_out))
            # No total vouches for these, so each member must come once, and with no other qualifier.
            elif is_plain and len({member_of(m.facts[span], by) for m in members}) == len(members):
                kept = [member for member in top if not _says_it_is_a_part(member.facts[span])]
                if kept and (len(tables) == 1 or by == "segment"):
                    cuts.append(Cut(kept, [], False, False, [m for m in top if m not in kept]))
    return max(cuts, key=lambda cut: _merit(cut, by, total[span], span), default=None)


def _merit(cut: Cut, by: str, total: Decimal, span: Span) -> tuple[object, ...]:
    facts = [leaf.facts[span] for leaf in cut.leaves()]
    members, tables = len({member_of(fact, by) for fact in facts}), len(set(map(_table_of, facts)))
    if not cut.adds_up:
        gap = abs(total - sum(leaf.amounts[span] for leaf in cut.leaves()))
        return members > 1, False, tables == 1, -gap, members
    numbers = len(facts) + len(cut.reconciling)
    return members > 1, True, not cut.is_crossed, not cut.left_out, members, -tables, -numbers


def _others(fact: Fact, by: str) -> Dimensions:
    return tuple((axis, member) for axis, member in fact.dimensions.items() if family_of(axis) != by)


def _qualifiers(fact: Fact, by: str) -> Dimensions:
    """Its other dimensions, less the one that says only that it is a segment's own figure."""
    return tuple(
        (axis, member)
        for axis, member in _others(fact, by)
        if not (family_of(axis) == _CONSOLIDATION and _BEFORE_RECONCILING.search(member))
    )


def _is_reconciling(fact: Fact, by: str) -> bool:
    qualifiers = _qualifiers(fact, by)
    if not qualifiers or any(family_of(axis) != _CONSOLIDATION for axis, _ in qualifiers):
        return False
    # Some filers put groups of segments on this axis.
    return len(qualifiers) == len(fact.dimensions) or any(_RECONCILING.search(m) for _, m in qualifiers)


def _groups(facts: Sequence[PlacedFact], by: str) -> Iterator[tuple[list[PlacedFact], bool, bool]]:
    """Facts that may belong together, whether they have no other qualifier, and whether they cross axes."""
    own_figures = [fact for fact in facts if not _is_reconciling(fact, by)]
    on_axis = [fact for fact in own_figures if by in map(family_of, fact.dimensions)]
    off_axis = [fact for fact in own_figures if by not in map(family_of, fact.dimensions)]

    def axes_of(fact: Fact) -> tuple[str, ...]:
        return tuple(axis for axis, _ in _qualifiers(fact, by))

    for own in grouped(on_axis, lambda fact: fact.concept).values():
        alike = grouped(own, lambda fact: _others(fact, by))
        for group in alike.values():
            yield group, not axes_of(group[0]), False
        for axes, group in grouped(own, axes_of).items():
            if group not in alike.values():
                yield group, not axes, bool(axes)
            # A segment that lists no products of its own is one product.
            if by == "product" and list(map(family_of, axes)) == ["segment"]:
                divided = {_qualifiers(fact, by) for fact in group}
                whole = [f for f in off_axis if axes_of(f) == axes and _qualifiers(f, by) not in divided]
                for same in grouped(whole, lambda fact: (fact.concept, tuple(fact.dimensions))).values():
                    yield [*group, *same], False, True


def _scopes(group: list[PlacedFact], span: Span) -> Iterator[list[PlacedFact]]:
    """Each printed table is one cut. But a cut may also be spread over several."""
    current = [fact for fact in group if span_of(fact) == span]
    tables = grouped(current, _table_of)
    yield from tables.values()
    if len(tables) > 1:
        yield current


def _members(scope: Sequence[PlacedFact], facts: Sequence[PlacedFact], span: Span) -> list[Member]:
    """One for each set of dimensions in `scope`, with its other periods from anywhere in the file."""
    alike = grouped(facts, lambda fact: (fact.concept, fact._context.dimensions))
    members = []
    current = (fact for fact in scope if span_of(fact) == span)
    for key, repeats in grouped(current, lambda fact: (fact.concept, fact._context.dimensions)).items():
        by_span: Mapping[Span, Sequence[Fact]] = grouped(alike[key], span_of) | {span: repeats}
        members.append(
            Member({at: min(same, key=lambda fact: slack_of(fact.decimals)) for at, same in by_span.items()})
        )
    return members


def _table_of(fact: Fact) -> int | None:
    cell = fact.cell if isinstance(fact, PlacedFact) else None
    return cell._table.tidy.start if cell else None


def _says_it_is_a_part(fact: Fact) -> bool:
    return bool(_PART_OF_A_PARENT.match(fact.row_label) or _PART_OF_A_PARENT.search(fact.section))

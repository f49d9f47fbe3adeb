"""Changes as a reader sees them: tier by tier, and under their headings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum

from markupsafe import Markup

from kit.analysis.diff.passage import ChangedPassage, MarkedText
from kit.analysis.diff.sides import Heading
from kit.display import shortened

PASSAGE_SHOWN = 320


class Tier(IntEnum):
    """In the order of reading."""

    NEWS, FIGURES, WORDS, SMALL = range(4)


TIERS = {
    Tier.NEWS: "Added and removed",
    Tier.FIGURES: "Changed figures",
    Tier.WORDS: "Reworded",
    Tier.SMALL: "Small rewordings and dates",
}


def tier_of(passage: ChangedPassage) -> Tier:
    if passage.change != "reworded":
        return Tier.NEWS
    return Tier.FIGURES if passage.kind == "figures" else Tier.SMALL if passage.is_small else Tier.WORDS


def as_text(shown: Sequence[ChangedPassage], among: Sequence[ChangedPassage]) -> str:
    lines = []
    for tier, groups in _outline(shown):
        lines += ["", TIERS[tier].upper()]
        for group in groups:
            label, heading, tally = _caption(group, among)
            lines += ["", f"{label}{heading}{tally}"] if heading else []
            lines += [f"  {row.change:<8}  {text}" for row, text in _entries(group, len(shown) < len(among))]
    return "\n".join(lines)


def as_html(shown: Sequence[ChangedPassage], among: Sequence[ChangedPassage]) -> Markup:
    html = Markup()
    for tier, groups in _outline(shown):
        html += Markup("<h4>{}</h4>").format(TIERS[tier])
        for group in groups:
            label, heading, tally = _caption(group, among)
            if heading:
                html += Markup('<p>{}<b>{}</b><span class="quiet">{}</span></p>').format(
                    label, heading, tally
                )
            entries = [
                Markup("<li>{}</li>").format(text.html)
                if row.change == "reworded"
                else Markup('<li><i>{}:</i> <span class="{}">{}</span></li>').format(
                    row.change.capitalize(), "good" if row.new_text else "bad", text[2:-2]
                )
                for row, text in _entries(group, len(shown) < len(among))
            ]
            html += Markup("<ul>{}</ul>").format(Markup().join(entries)) if entries else ""
    return html


def _outline(rows: Sequence[ChangedPassage]) -> list[tuple[Tier, list[list[ChangedPassage]]]]:
    """A heading comes where its first row does, and has its rows in the document's order."""
    tiers: dict[Tier, dict[Heading, list[ChangedPassage]]] = {}
    for row in rows:
        tiers.setdefault(tier_of(row), {}).setdefault(row._heading, []).append(row)
    return [
        (tier, [sorted(group, key=lambda row: row._position) for group in groups.values()])
        for tier, groups in sorted(tiers.items())
    ]


def _is_caption(row: ChangedPassage) -> bool:
    return row.change != "reworded" and row.is_heading and row.text == row.heading


def _caption(group: Sequence[ChangedPassage], among: Sequence[ChangedPassage]) -> tuple[str, str, str]:
    """Whether the heading is new or dropped, its words, and how much of what is under it is not shown."""
    first = group[0]
    all_under = [row for row in among if row._heading == first._heading and tier_of(row) == tier_of(first)]
    own = next((row for row in all_under if _is_caption(row)), None)
    label = "" if own is None else "New: " if own.new_text else "Dropped: "
    hidden = Counter(row.change for row in all_under if row not in group and row is not own)
    tally = ", ".join(f"{number:,} more {change}" for change, number in hidden.items())
    unheaded = "Under no heading" if any(row.heading for row in among) else ""
    return label, first.heading or unheaded, tally and f" ({tally})"


def _entries(group: Sequence[ChangedPassage], is_cut: bool) -> Iterator[tuple[ChangedPassage, MarkedText]]:
    for row in group:
        texts = [" ".join((text or "").replace("\t", " | ").split()) for text in (row.old_text, row.new_text)]
        if is_cut and row.change != "reworded":
            texts = [shortened(text, PASSAGE_SHOWN) for text in texts]
        if not _is_caption(row):
            yield row, MarkedText.of(*texts)

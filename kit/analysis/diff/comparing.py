"""From two documents to their changes, with those that matter most first."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kit.analysis.diff import kinds
from kit.analysis.diff.passage import ChangedPassage
from kit.analysis.diff.result import Diff
from kit.analysis.diff.showing import tier_of
from kit.analysis.diff.sides import Heading, Side
from kit.analysis.quoting.pinned import PinnedText
from kit.documents.differences import Difference, find_differences
from kit.stopping import stop_if_abandoned

# A heading lives on under the one that has at least this share of its sentences.
SUCCESSOR_SHARE = 1 / 3
# A new or dropped heading comes just before the weightiest passage under it.
HEADING_WEIGHT = 1.01
# A row that comes or goes says less than a sentence.
ROW_WEIGHT = 0.3


def compare(old: PinnedText, new: PinnedText, section: str | None = None) -> Diff:
    """Compare two documents, or the same section of each."""
    before, after = sides = Side(old, section), Side(new, section)
    guidance = [{s for s in side.sentences if side.headings[s].topic == "guidance"} for side in sides]
    # Last quarter's guidance must not pair with this quarter's result, which reads alike.
    apart = (guidance[0], guidance[1]) if all(guidance) else ((), ())
    differences = find_differences(before.sentences, after.sentences, apart)
    successors = _successors(before, after, differences)
    passages: list[ChangedPassage] = []
    for difference in _with_retitlings(before, after, differences, successors):
        stop_if_abandoned()
        side, sentences = (after, difference.new) if difference.new else (before, difference.old)
        heading = side.headings[sentences[0]]
        is_heading = side.is_heading(sentences)
        if side is before:
            is_heading = is_heading and heading not in successors
            # A dropped heading gets a place that none of the new document has.
            heading = successors.get(heading) or heading._replace(start=-2 - heading.start)
        passage = ChangedPassage(old, new, difference, heading)
        passage.is_heading, passage._position = is_heading, len(passages)
        passages.append(passage)
    _weigh(passages, before, after)
    names = [f"Item {item.item} ({item.title})" if item.item else item.title for item in after.items]
    pointers = [(side.document, item) for side in sides for item in side.items if item.is_pointer]
    stop_if_abandoned()
    return Diff(old, new, _ranked(passages), " and ".join(names) or None, pointers)


def _successors(old: Side, new: Side, differences: Sequence[Difference]) -> dict[Heading, Heading]:
    """For each old heading that lives on, the new one: the same words, or the same sentences under it."""
    by_text = {sentence.text: heading for sentence, heading in new.headings.items()}
    by_title = {(heading.section, heading.text.casefold()): heading for heading in new.headings.values()}
    became = {s: new.headings[after[0]] if after else None for before, after in differences for s in before}
    votes: dict[Heading, Counter[Heading | None]] = defaultdict(Counter)
    for sentence, heading in old.headings.items():
        votes[heading][became[sentence] if sentence in became else by_text.get(sentence.text)] += 1
    successors = {}
    for heading, tally in votes.items():
        enough = tally.total() * SUCCESSOR_SHARE
        likeliest = next((other for other, number in tally.most_common() if other and number >= enough), None)
        namesake = by_title.get((heading.section, heading.text.casefold()))
        is_same = likeliest is not None and likeliest.text.casefold() == heading.text.casefold()
        if successor := (likeliest if is_same else namesake or likeliest):
            successors[heading] = successor
    return successors


def _with_retitlings(
    old: Side, new: Side, differences: Sequence[Difference], successors: dict[Heading, Heading]
) -> list[Difference]:
    """A new heading over the same text is a rewording, however little the two have in common."""
    added = {new.headings[d.new[0]]: d for d in differences if not d.old and new.is_heading(d.new)}
    replaced: dict[Difference, Difference | None] = {}
    for gone in (d for d in differences if not d.new and old.is_heading(d.old)):
        successor = successors.get(old.headings[gone.old[0]])
        if successor and (came := added.pop(successor, None)):
            replaced |= {gone: None, came: Difference(gone.old, came.new)}
    return [kept for difference in differences if (kept := replaced.get(difference, difference))]


def _weigh(passages: Sequence[ChangedPassage], old: Side, new: Side) -> None:
    for change, other in (("added", old), ("removed", new)):
        news = [passage for passage in passages if passage.change == change]
        known = " ".join(sentence.text for sentence in other.sentences)
        for passage, weight in zip(news, kinds.weights_of_news((p.text for p in news), known), strict=True):
            passage._weight = weight * (ROW_WEIGHT if "\t" in passage.text else 1)
    steps = _year_steps(old.document, new.document)
    for passage in passages:
        if passage.old_text and passage.new_text:
            passage.kind = kinds.kind_of_rewording(passage.old_text, passage.new_text, steps)
            if passage.kind == "figures":
                passage._weight = kinds.weight_of_figures(
                    passage.text, under_guidance=passage._heading.topic == "guidance"
                )
            else:
                passage._weight = kinds.weight_of_rewording(passage.old_text, passage.new_text)


def _year_steps(old: PinnedText, new: PinnedText) -> set[int]:
    """The years by which a date may move on from one file to the other."""
    years = [(file.fiscal_year, int((file.period_end or "0")[:4])) for file in (old.file, new.file)]
    return {(after - before) % 100 for before, after in zip(*years, strict=True) if before and after} or {1}


def _ranked(passages: Sequence[ChangedPassage]) -> list[ChangedPassage]:
    """By tier, then by weight. Each further addition or removal under a heading counts for less."""
    scores: dict[ChangedPassage, float] = {}
    under: dict[Heading, list[ChangedPassage]] = defaultdict(list)
    for passage in passages:
        if passage.change == "reworded":
            scores[passage] = passage._weight
        else:
            under[passage._heading].append(passage)
    for group in under.values():
        group.sort(key=lambda passage: -passage._weight)
        scores |= {passage: passage._weight / rank for rank, passage in enumerate(group, 1)}
        scores |= {passage: group[0]._weight * HEADING_WEIGHT for passage in group if passage.is_heading}
    return sorted(passages, key=lambda passage: (tier_of(passage), passage.kind == "dates", -scores[passage]))

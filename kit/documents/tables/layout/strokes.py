"""What a page draws between its lines of words."""

from bisect import bisect
from math import inf

from kit.documents.pdf.rules import TOUCHING, Rule
from kit.documents.tables.layout.block import overlap
from kit.documents.tables.layout.lines import PrintedLine, WordRun


class Strokes:
    def __init__(self, rules: list[Rule]) -> None:
        self.rules = sorted(rules)

    def _between(self, top: float, bottom: float) -> list[Rule]:
        return self.rules[bisect(self.rules, (top,)) : bisect(self.rules, (bottom,))]

    def underline(self, lines: list[PrintedLine]) -> None:
        """Give each line but the last the strokes right under its runs, joined where they touch."""
        for index, line in enumerate(lines[:-1], 1):
            for run in line.runs:
                if box := self._box(run, line):
                    line.rules.append(box)
                    continue
                lower = (each for below in lines[index:] for each in below.runs if overlap(run, each))
                floor = next((each.words[0].bottom - line.height / 2 for each in lower), inf)
                rules = self._between(line.bottom - line.height / 4, min(floor, line.bottom + line.height))
                line.rules += [
                    (left, right) for left, right in _joined(rules) if left < run.right and run.left < right
                ]
            line.rules = sorted(set(line.rules))

    def _box(self, run: WordRun, line: PrintedLine) -> tuple[float, float] | None:
        """The sides of shading that fits the line, and has `run` in its middle."""
        reach = line.height / 2
        tops, bottoms = (
            {(rule.left, rule.right) for rule in self._between(depth - reach, depth + reach) if rule.is_edge}
            for depth in (line.top, line.bottom)
        )
        for left, right in sorted(tops & bottoms):
            is_alone = [each for each in line.runs if left < each.middle < right] == [run]
            if is_alone and abs((left + right) / 2 - run.middle) < reach:
                return left, right
        return None

    def part(self, upper: WordRun, lower: WordRun) -> bool:
        """Whether a stroke or an edge of shading passes between two runs. Underlining does not count."""
        above, below = upper.words[-1], lower.words[0]
        margin = (above.bottom - above.top) / 4
        return any(
            rule.left < upper.middle < rule.right
            and (rule.is_edge or rule.right - rule.left > upper.right - upper.left + margin)
            for rule in self._between(above.bottom - margin, below.top + margin)
        )


def _joined(rules: list[Rule]) -> list[tuple[float, float]]:
    strokes: list[tuple[float, float]] = []
    for left, right in sorted((rule.left, rule.right) for rule in rules if not rule.is_edge):
        if strokes and left < strokes[-1][1] + TOUCHING:
            left, right = strokes[-1][0], max(right, strokes.pop()[1])
        strokes.append((left, right))
    return strokes

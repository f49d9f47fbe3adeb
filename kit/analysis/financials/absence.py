"""Why a metric has no figure for a period, in words that say what to add."""

from kit.analysis.filings.spans import Span, is_same_day, quarters_in
from kit.analysis.financials.filed import Filed
from kit.analysis.financials.report import Report
from kit.analysis.financials.timeline import Timeline
from kit.analysis.financials.vocabulary import Metric

UNREAD_NAMED = 3
_NEVER_SUBTRACTED = "Figures per share, share counts and ratios are never subtracted"


def why_absent(filed: Filed, timeline: Timeline, metric: Metric, span: Span, when: str) -> str:
    if change := timeline.obstacle(span):
        return f"{when} of {metric.name} would mix two bases: {change}."
    problem = f"No file reports {metric.name} for {when}"
    reports = [report for report in filed.reports if _should_have(report, metric, span)]
    if reports or not (span.start and timeline.reported):
        ends = [one.figure.period_end or "" for one in timeline.reported]
        stops = (
            f" It was last reported for the period to {max(ends)}." if ends and max(ends) < span.end else ""
        )
        return f"{problem}.{gaps_of(filed, metric, reports if ends else reports or filed.reports)}{stops}"
    if metric.kind == "flow":
        return f"{problem}, or the periods that would give it. Add those filings."
    if metric.kind == "per_share" and quarters_in(span) == 4:
        return (
            f"{problem}, or for all its quarters. {_NEVER_SUBTRACTED}, so add the fourth quarter's release."
        )
    if quarters_in(span) == 4:
        return f"{problem}. It does not add up over quarters, so ask for a quarter or a fiscal year."
    return f"{problem}. {_NEVER_SUBTRACTED}, so add that quarter's release."


def gaps_of(filed: Filed, metric: Metric, reports: list[Report]) -> str:
    """What the likeliest of these files lacks, and which were not read. Each sentence follows a space."""
    gaps = [f" Not read: {entry.path}. {entry.reason}" for entry in filed.skipped[:UNREAD_NAMED]]
    if report := max(reversed(reports), key=lambda report: metric.statement in report.columns, default=None):
        gap = report.gaps.get(metric.statement or "") or report.gaps.get(metric.name)
        gaps.insert(0, f" {report.file.path}: {gap or 'It has no such figure for that period.'}")
    return "".join(gaps)


def _should_have(report: Report, metric: Metric, span: Span) -> bool:
    """Its statement has that column, or it is that period's own report and the statement was not found."""
    if metric.statement not in report.columns:
        return bool(metric.statement) and report.file.period_end == span.end and report.file.kind != "release"
    columns = report.columns[metric.statement]
    return any(is_same_day(one.end, span.end) and quarters_in(one) == quarters_in(span) for one in columns)

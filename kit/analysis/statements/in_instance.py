"""Finding the main statements among an XBRL filing's roles, by the concepts that each presents."""

import re
from collections.abc import Mapping, Sequence

from kit.documents.xbrl.linkbases import Presented

_CONCEPTS = {
    "income": (
        "NetIncomeLoss|ProfitLoss",
        "IncomeTax|BeforeTax",
        r"Per\w*(?:Share|Unit)",
        "Revenue|Sales|Expenses",
    ),
    "balance": ("(?m)^Assets$", "Liabilities", "Equity|Capital", "Cash"),
    "cash_flow": tuple(rf"Cash\w*{part}Activities" for part in ("Operating", "Investing", "Financing")),
}
_NOT_PRIMARY = re.compile(r"parenthetical|details?\b|disclosure|schedule|parent ?(?:company|only)", re.I)


def may_be_primary(title: str) -> bool:
    """Told from a role's title alone, so that the notes' roles need not be parsed."""
    return not _NOT_PRIMARY.search(title)


def statement_roles(roles: Mapping[str, Sequence[Presented]]) -> dict[str, str]:
    """For each kind, the first role with the most of its usual concepts. It may lack one of them."""
    merits: dict[str, dict[str, int]] = {kind: {} for kind in _CONCEPTS}
    for role, lines in roles.items():
        names = "\n".join(line.concept.rpartition(":")[2] for line in lines)
        found = {kind: sum(bool(re.search(one, names)) for one in usual) for kind, usual in _CONCEPTS.items()}
        # A cash flow statement names income, taxes, assets and liabilities too.
        for kind in ("cash_flow",) if found["cash_flow"] > 1 else ("income", "balance"):
            if found[kind] >= len(_CONCEPTS[kind]) - 1:
                merits[kind][role] = found[kind]
    return {kind: max(own, key=own.__getitem__) for kind, own in merits.items() if own}

"""The one finder of primary financial statements: by their names, in a text, and in an XBRL instance."""

from kit.analysis.statements.in_instance import may_be_primary, statement_roles
from kit.analysis.statements.in_text import StatementPart, find_statements, main_parts, statement_tables
from kit.analysis.statements.names import MAIN_KINDS, TITLES, main_kind, statement_named, statement_titled

__all__ = [
    "MAIN_KINDS",
    "TITLES",
    "StatementPart",
    "find_statements",
    "main_kind",
    "main_parts",
    "may_be_primary",
    "statement_named",
    "statement_roles",
    "statement_tables",
    "statement_titled",
]

"""The one way to show a place in a source: in its table, in its paragraph, or on its page."""

from kit.analysis.source_view.view import STYLE, SourceView, quoted

__all__ = ["STYLE", "SourceView", "quoted"]

"""The numeric facts of inline XBRL."""

from kit.documents.xbrl.reader import Context, Tagged, TaggedNumber, Unread, read_tagged

__all__ = ["Context", "Tagged", "TaggedNumber", "Unread", "read_tagged"]

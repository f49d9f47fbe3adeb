"""The numeric facts of XBRL, inline or in an instance file."""

from kit.documents.xbrl.definitions import Context
from kit.documents.xbrl.reader import Tagged, TaggedNumber, Unread, agree_on_namespaces, read_tagged

__all__ = ["Context", "Tagged", "TaggedNumber", "Unread", "agree_on_namespaces", "read_tagged"]

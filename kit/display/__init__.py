"""One look for every result: escaped HTML for notebooks, plain text for terminals, JSON for programs.

HTML is built only from `Markup`, whose `format` and `join` escape whatever is not already `Markup`.
"""

from kit.display.formats import RichCell as RichCell
from kit.display.formats import byte_size as byte_size
from kit.display.formats import coloured as coloured
from kit.display.formats import count as count
from kit.display.formats import dtypes as dtypes
from kit.display.formats import highlight as highlight
from kit.display.formats import html_table as html_table
from kit.display.formats import json_text as json_text
from kit.display.formats import marked as marked
from kit.display.formats import shortened as shortened
from kit.display.formats import text_table as text_table
from kit.display.long_text import CHARACTERS_PER_ROW as CHARACTERS_PER_ROW
from kit.display.long_text import LongText as LongText
from kit.display.result import NO_LIMIT as NO_LIMIT
from kit.display.result import STYLE as STYLE
from kit.display.result import Result as Result
from kit.display.rows import DataFrame as DataFrame
from kit.display.rows import Row as Row
from kit.display.rows import Rows as Rows
from kit.display.rows import typed_frame as typed_frame

"""Tables that only the places of their words show, as in PDFs and in text of fixed width.

`words` sorts a page into lines, `lines` joins their words, `regions` parts the page's columns, and
`row_groups` and `wrapping` join a cell's lines.
`boundaries`, `tops` and `worded` find each table's `block` of lines, and `listings` those that are none.
With the page's `strokes`, `bands`, `rows`, `heading_cells`, `spans` and `span_costs` make its cells.
`grids` and `overleaf` put the pages together.
"""

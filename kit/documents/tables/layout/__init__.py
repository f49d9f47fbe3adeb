"""Tables that only the places of their words show, as in PDFs and in text of fixed width.

`lines` joins words, `regions` parts a page's columns, and `row_groups` and `wrapping` join a cell's lines.
`boundaries`, `tops` and `worded` find each table's `block` of lines. With the page's `strokes`,
`bands`, `rows`, `heading_cells` and `spans` make its cells, and `grids` puts the pages together.
"""

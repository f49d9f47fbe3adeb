"""Tables that only the places of their words show, as in PDFs and in text of fixed width.

`lines` joins words, `regions` parts a page's columns, `boundaries` and `tops` find each table's `block`
of lines, `rows`, `heading_cells` and `spans` make its cells, and `grids` puts the pages together.
"""

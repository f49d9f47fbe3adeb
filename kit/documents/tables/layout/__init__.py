"""Tables that only the places of their words show, as in PDFs and in text of fixed width.

`lines` joins words, `regions` parts a page's columns, `blocks` finds where each table starts and ends,
`rows` and `spans` make its cells, and `grids` puts the pages together.
"""

"""Tables: each format's reader gives a grid of cells, and `tidy` makes columns and rows of it."""

"""Financial statements, and the standard figures, series and comparisons that come from them."""

"""Facts, series and tables, each with the citation of its source."""

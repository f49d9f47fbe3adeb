"""Files for a colleague: checking an exported workbook, and making and checking a bundle."""

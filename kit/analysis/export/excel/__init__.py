"""Checking a workbook against its sources. `figures/workbook/` writes one."""

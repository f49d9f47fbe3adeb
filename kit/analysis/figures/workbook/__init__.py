"""Writing a table of figures as an Excel model. `analysis/export/` checks one."""

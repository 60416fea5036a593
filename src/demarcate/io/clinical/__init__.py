"""Tables of survival outcomes, and their joining to slides."""

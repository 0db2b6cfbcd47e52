"""The checks that give an interval its notes. docs/intervals.md lists their thresholds."""

"""A schedule as it is typed: its tasks, links and calendars, and the dates of its plan."""

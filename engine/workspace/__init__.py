"""The database of cases: what was read, what the machine said, and what people did about it."""

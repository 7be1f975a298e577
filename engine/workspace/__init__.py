"""The database of cases, with its settings, accounts, jobs, models and backups."""

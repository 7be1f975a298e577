"""Charts, case reports and slides."""

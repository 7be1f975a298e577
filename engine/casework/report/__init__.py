"""The case report, as HTML and PDF."""

"""The pages by feature. Each has a folder with its script, `page.py`, and its own parts."""

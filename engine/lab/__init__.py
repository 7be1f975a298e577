"""The researchers' tools. Only the commands and the dashboard import them."""

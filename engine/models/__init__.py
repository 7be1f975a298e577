"""The models, their contract and their registry."""

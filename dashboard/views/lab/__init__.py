"""The researchers' pages, and the parts that they share."""

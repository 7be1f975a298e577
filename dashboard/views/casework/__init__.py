"""The social workers' pages, and the parts that they share."""

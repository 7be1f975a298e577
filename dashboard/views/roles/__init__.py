"""The role analysis pages, and the parts that they share."""

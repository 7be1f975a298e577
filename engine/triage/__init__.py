"""Episodes, priority and its reasons."""

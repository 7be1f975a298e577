"""Repeats the feature-density study of Ptaszynski, Eronen and Masui (2017) on any labelled messages."""

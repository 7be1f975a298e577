"""Scores files of any size into a folder of Parquet, in runs that can be resumed."""

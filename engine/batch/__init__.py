"""Bulk scoring: the inputs, the ledger that makes a run resumable, Dask, and the Parquet output."""

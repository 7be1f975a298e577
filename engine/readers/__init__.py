"""One reader per export format: bytes in, threads and a receipt out."""

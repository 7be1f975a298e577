"""The hierarchical squashing-attention network (HSAN) that scores the inbox."""

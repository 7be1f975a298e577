"""The parts of the hierarchical squashing-attention network that `hsan` and `hsan-encoder` share."""

"""The parts shared by the models that classify one document at a time: a whole thread, or a single message."""

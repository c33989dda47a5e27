"""The encoders that the papers compare with. Each cell is one file, and runs on the same engine."""

"""A whole run: train, keep the best epoch, score the test split, and write it all down."""

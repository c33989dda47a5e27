"""A trained model as users hold it: saved, loaded, and applied to new sentences."""

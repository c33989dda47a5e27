"""What only a GPU needs. The equations are not here: they are the same for both backends."""

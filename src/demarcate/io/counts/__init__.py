"""Count matrices: each reader gives cells by features."""

"""The methods and their baselines. None imports another, and none sees truth labels."""

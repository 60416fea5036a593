"""From a slide to a bag of patch features: tissue, sampling and encoding."""

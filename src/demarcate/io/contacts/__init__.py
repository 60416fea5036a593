"""Hi-C contact maps: one reader a format, each giving one chromosome at a time."""

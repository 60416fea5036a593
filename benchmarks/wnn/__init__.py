"""WNN and mapping to a reference."""

"""Readers of spots and cells with positions, and of their H&E images."""

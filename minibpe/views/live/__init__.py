"""Views that draw again as the reader types or drags."""

"""GPT-2's real weights, and its forward pass."""

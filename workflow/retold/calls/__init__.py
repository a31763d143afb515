"""Model calls: made once, within limits, and stored for good."""

"""Hand gesture recognition."""

"""Classical methods, on a bag of words."""

"""Labelled posts in, a model folder out. Only this package uses torch and scikit-learn."""

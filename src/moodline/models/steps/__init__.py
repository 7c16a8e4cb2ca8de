"""The studies' text steps that depend on the language, named as in `stems:es`."""

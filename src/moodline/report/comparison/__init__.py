"""The page that `compare` writes, and its tables for a paper."""

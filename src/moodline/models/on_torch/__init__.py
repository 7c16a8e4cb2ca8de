"""Networks that torch runs: Hugging Face checkpoints, and the built-in model on a GPU."""

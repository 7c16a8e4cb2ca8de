"""The networks, the one loop that trains them, and their export to ONNX."""

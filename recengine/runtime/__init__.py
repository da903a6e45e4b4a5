"""What the engine runs on: threads, compiled kernels, parameters, costs and files."""

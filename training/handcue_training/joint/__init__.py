"""The joint-learning paper's network: pose, gesture and reconstruction from one feature."""

"""The joint-learning paper's experiments, on the data at hand."""

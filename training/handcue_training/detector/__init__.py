"""Stage one of the joint-learning paper's hand detection (section 3.1), sized for a browser."""

"""Training of the image networks, synthetic hands, and recipes for what ships."""

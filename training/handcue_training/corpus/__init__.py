"""Training pictures: the hands in them, as Google's full network labels them."""

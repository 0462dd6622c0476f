"""Models: each turns points and their features into class probabilities."""

"""One loader for each kind of model file."""

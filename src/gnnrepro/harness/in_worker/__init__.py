"""What runs in the worker, which imports the libraries and may die at any moment."""

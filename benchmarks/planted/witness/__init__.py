"""Plain calls of the libraries that show a fault changes a result. They share no code with the suite."""

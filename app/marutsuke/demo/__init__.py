"""A course to try the product on. Its questions and answers are synthetic."""

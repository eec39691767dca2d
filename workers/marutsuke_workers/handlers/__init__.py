"""A module for each kind of job: load rows, call the engine, write results."""

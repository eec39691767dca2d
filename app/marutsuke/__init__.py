"""Grade short written answers together with a model, within a proven error bound."""

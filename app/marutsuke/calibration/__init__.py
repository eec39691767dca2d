"""What the model does: its versions, thresholds, frozen predictions and the plan."""

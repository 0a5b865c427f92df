"""What changed in the project, who changed it, and the way back."""

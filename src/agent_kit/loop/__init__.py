"""`kit.py loop`: work unattended, with a fresh headless client for each pass, and the gates."""

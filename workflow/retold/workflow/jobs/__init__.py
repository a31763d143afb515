"""What the rules run: each job reads its slice of the study and writes its outputs."""

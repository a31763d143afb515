"""What any part may use: files, the machine, progress, and the registry of what varies."""

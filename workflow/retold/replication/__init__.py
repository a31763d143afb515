"""Archives, their verification, and fresh replications of a locked study."""

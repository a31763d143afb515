"""Reading prose: its language, its words without their layout, and a model's chat around it."""

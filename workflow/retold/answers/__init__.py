"""What a reply says: a choice, a rating, a number, a verdict or a refusal, for every kind."""

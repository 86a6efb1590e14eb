"""How well masks agree with the truth, and which settings make them agree best."""

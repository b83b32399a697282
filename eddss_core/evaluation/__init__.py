"""How well a model and a strategy do on decided claims."""

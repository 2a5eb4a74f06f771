"""Error rates of a model folder, through the service itself."""

"""Single-use sessions, and the store that keeps them."""

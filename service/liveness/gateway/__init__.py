"""What REST, WebSocket and gRPC share: who may ask, how much at once, and what they are told."""

"""The plain values that the registry returns, the service sends and the client reads."""

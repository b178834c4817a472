"""What travels over HTTP: request schemas, problem documents and the client."""

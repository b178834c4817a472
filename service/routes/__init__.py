"""The routes. Each decodes, calls one operation and encodes."""

"""Alembic migrations. `slgpn.registry.schema.migrate` runs them."""

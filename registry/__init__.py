"""The database that holds models, catalogs, assets and keys."""

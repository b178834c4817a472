"""Manifests, test protocols, metrics and the report."""

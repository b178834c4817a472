"""Offline training with torch, and export to a bundle."""

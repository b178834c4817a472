"""Few-shot methods, one a file. Each trains any backbone on the shared episode loop."""

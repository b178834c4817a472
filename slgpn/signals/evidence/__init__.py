"""Physical evidence of a fault, from motion and geometry alone."""

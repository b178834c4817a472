"""`slgpn demo`: a blade bearing's story and a small fleet, simulated and really diagnosed."""

"""The experiments of the SL-GPN and ISSPN papers."""

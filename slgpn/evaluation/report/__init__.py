"""What `slgpn evaluate` does: plan what a manifest allows, run it, and write the report."""

"""What annotations teach, and what a curator should look at next."""

"""What all parts of the coordinator work on."""

"""What code can check in a reply without a model."""

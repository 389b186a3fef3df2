"""From words to the concepts that they name."""

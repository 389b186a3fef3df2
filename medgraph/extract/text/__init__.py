"""From characters to words and phrases, before any of them has a meaning."""

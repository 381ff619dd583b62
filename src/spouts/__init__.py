"""Storm spouts."""

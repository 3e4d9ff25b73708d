"""What drives a browser where Playwright cannot."""

"""What the log knows of practice: the deals against the computer, their lessons, the drills and the bests."""

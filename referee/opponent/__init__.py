"""The computer player, its deals on screen and on the table, and the coach."""

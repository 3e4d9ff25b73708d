"""The on-screen game, on the server's side."""

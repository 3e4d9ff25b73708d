"""Makes each deal's film, and what is made from it: the picture of a play, and a copy with the calls drawn on."""

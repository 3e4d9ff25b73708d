"""The three networks at run time: they find cards and hands, and read a card."""

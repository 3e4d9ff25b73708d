"""The numbers by which observations become visits, stories and announcements. `make fit` fits them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """In card lengths and seconds. Those described with "that" are probabilities."""

    still_speed: float = 1.8  # Card lengths a second. A slower card lies still: its outline wobbles nearly as much.
    wobble: float = 0.1  # How far apart two outlines of one unmoved card can be.
    glimpsed: float = 0.15  # A reading with less clarity says nothing of what lies on the pile.
    under_hand: float = 0.4  # What a reading under a hand counts for. Fingers hide the same pips each time.

    reach: float = 0.8  # A hand that stops this far from a pile is as likely to have come for it as not.
    braking_s: float = 0.07  # A hand goes on at its present speed for this long before it can stop.
    turn: float = 0.5  # A hand that has drawn back this far has ended its visit.
    stop: float = 0.2  # A hand this close to where it halts has arrived.
    touch_lag_s: float = 0.06  # From then until its card is down.
    timing_s: float = 0.07  # The error in that time.
    mistimed: float = 0.05  # That the time is plain wrong, as when two hands are taken for each other.
    unseen_reach_s: float = 0.15  # A hand has been on its way for this long when it comes into sight.
    seat_sharpness: float = 7.0  # The log odds between two seats, for each half picture that an arm leads nearer one.
    carry_error: float = 0.15  # That a hand seems to hold a card when it has none, or the other way round.
    flip_odds: tuple[float, ...] = (-7.3, 2.1, 10.8, 2.0, 1.8, -4.2)  # The log odds that each of `FlipSigns` adds.

    feint: float = 0.15  # That a hand brings a card to a pile and takes it away again.
    touch: float = 0.15  # That an empty hand comes to a pile and takes nothing.
    snatch: float = 0.1  # That a hand takes back its own bad card without first going away.
    second_act_per_s: float = 0.008  # That one visit puts down or takes up a second card, for each second of it.
    unseen_hand: float = 0.0005  # That a card comes or goes though no hand was seen, while the pile was in sight.
    unseen_hand_per_s: float = 0.15  # What that grows by while the pile is out of sight.
    foul: float = 0.06  # That a card which is played does not fit.
    raced: float = 0.6  # That a card which lands just after a rival's was meant for the card under that one.
    needless_lift: float = 0.01  # That a good card is taken back, or somebody else's, against one's own bad card.
    played_over: float = 0.15  # That a card is put on a bad one, against a good one.
    misread: float = 0.02  # That a name is wrong after one perfect reading. More lower it, and worse ones raise it.
    stray: float = 0.02  # The same for a card that seems to lie on the pile and does not.
    deep_peep: float = 0.2  # That a card which seems to lie under another is deep in the pile.
    neat: float = 0.25  # How far from the middle of the neatest pile a card can land.

    likely: float = 0.6  # A card is announced, and given a name and a seat, from this probability.
    certain: float = 0.9  # A card can be buzzed from this probability.
    squarely_on: float = 0.4  # A card that is still in the hand is announced only this close to the pile's middle.
    slap_s: float = 0.18  # An empty hand that stays on the middle for this long has slapped it.

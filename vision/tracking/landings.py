"""Decides when a loose card has joined a pile.

It joins in two steps. When it stops there it is reported at once, so that a good play gets its light with no wait. Only
when the hand has left it is it `let_go`, which is what a buzz or a win needs.

There are three ways to join: seen coming down (`offer`), vanishing on the way in (`adopt`), and vanishing under the
card that beat it to the top (`slip_under`).
"""

import math
from dataclasses import replace

from referee.flips import LULL_S
from referee.inputs import Landing, Origin
from vision.geometry import norm, unit
from vision.tracking import arrival
from vision.tracking.arrival import Surroundings
from vision.tracking.pile import DEAD_HEAT_S, IN_PLAY, ON_PILE, SQUARELY_ON, PileWatch
from vision.tracking.reports import Landed, Reports
from vision.tracking.track import BURIED, COVERED, HELD, SAME_ARM, SAME_NAME, WOBBLE, Track

RAISED = 1.08
"""A card that looks this much larger than those on the pile is still in the air."""
LET_GO_S, DOUBTFUL_LET_GO_S = 0.03, 0.13
"""For how long a card must be free of its hand: as a rule, and when fingertips may have been missed."""
FLAT, CENTRAL, NO_HAND = RAISED - 0.03, 1.3 * SQUARELY_ON, 0.1
"""The size, distance and `held` within which there is no doubt."""
APPEARED_S, APPEARED_EVIDENCE = 0.25, 1.5
"""A card that nobody was seen to bring must lie in plain sight this long, and be read this well."""
GLIMPSED = 0.55
"""Less evidence than this, about one look, is not a card at all."""
TURNED_BACK = 0.25
"""A card that has drawn back this far from its nearest to the pile was a feint."""
NEARLY_STOPPED = 3.0
"""In card lengths a second: this slow, a hand is within a frame or two of the pile."""
STILL_COMING_S = 0.05
"""A card that vanished this soon after it was nearly there had not begun to crawl."""
RIGHT_ON = 0.75 * SQUARELY_ON
"""A card that vanishes this close in was no feint."""
PAUSED_S = 0.1
"""A card that touches this much later than it first stopped had only paused on its way in."""
RESUMED_S, RESUMED_WITHIN = 0.3, 0.35
"""A track that starts this soon after another ended, and this close, can be the same card."""
TWO_ARMS = -0.1
"""The product of two arms below which they are two players'."""
JUST_LIFTED_S = 0.6
"""A card that comes to light this soon after another was taken off lay under it."""
TWIN = 0.8
"""The `likeness` of a card to itself, or to its twin from a second deck."""
STACKING_S = 0.005
"""The least by which a card is timed after the one under it."""
RACE_LEAD_S = 0.15
"""The usual lead of the first card in a race, for one that was seen only after the second was taken back."""


def offer(pile: PileWatch, track: Track, around: Surroundings, reports: Reports) -> bool:
    """Takes a loose card that has just been seen, if it has come down here."""
    look, distance = track.last, norm(track.last.place - pile.place)
    if distance > ON_PILE or track.evidence < GLIMPSED:
        return False
    way, uncovered = norm(arrival.travelled(track)), look.reading.covered < COVERED
    if way >= arrival.SEEN_TRAVELLING and arrival.was_brought(track):
        placed = track.stopped and uncovered and distance <= SQUARELY_ON and look.size <= RAISED * pile.size
        sliding = distance <= SQUARELY_ON < way and arrival.released_at(track) is not None
        down = placed or sliding or _is_let_go(pile, track)
    else:
        lying = _is_let_go(pile, track) and look.t - track.near_since(arrival.AT_REST_WITHIN) >= APPEARED_S
        down = lying and uncovered and track.evidence > APPEARED_EVIDENCE
    if down and (known := _known_as(pile, track)):
        known.track, known.place = track, look.place
    elif down:
        _land(pile, track, arrival.touched_at(track), around, reports)
    return down


def adopt(pile: PileWatch, track: Track, around: Surroundings, reports: Reports) -> bool:
    """Takes a card that vanished on its way in, if the pile has not been seen without it since."""
    played_on_since = pile.top is not None and pile.top.landing.t > track.last.t
    taken = _vanished_at(pile, track) and not pile.intact and not played_on_since
    if taken:
        _land_unseen(pile, track, math.inf, around, reports)
    return taken


def slip_under(pile: PileWatch, track: Track, around: Surroundings, reports: Reports) -> bool:
    """Takes a card that vanished on its way in, ahead of the card that has just landed over it."""
    top = pile.cards[-1]
    if not (_vanished_at(pile, track) and _are_two_cards(track, top.track)):
        return False
    if track.reached_at(2 * arrival.NEARLY_THERE) > top.landing.t:
        # It came later, so it should be on top. Whatever became of it, the pile may not be as it seems.
        top.landing = replace(top.landing, hidden_s=math.inf)
        return False
    pile.cards.pop()
    _land_unseen(pile, track, top.landing.t - STACKING_S, around, reports)
    top.landing = replace(top.landing, t=max(top.landing.t, pile.cards[-1].landing.t + STACKING_S), hidden_s=0.0)
    pile.cards.append(top)
    return True


def confirm(pile: PileWatch, top: Landed) -> None:
    """The second step, given a fresh look at the top card."""
    if top.landing.let_go or not _is_let_go(pile, top.track):
        return
    raced = len(pile.cards) > 1 and not pile.cards[-2].landing.let_go
    if raced and top.track.last.reading.covered > BURIED:
        return  # The two may be the other way up.
    if (touched := arrival.touched_at(top.track)) > top.landing.t + PAUSED_S:
        top.landing = replace(top.landing, t=touched)
    if raced and top.landing.t - pile.cards[-2].landing.t < DEAD_HEAT_S:
        # With two decks, the stacking cannot tell a card from its twin.
        top.landing = replace(
            top.landing, tied=pile.cards[-2].track.likeness(top.track.last.reading) > TWIN or top.landing.tied
        )
    for landed in pile.cards[-IN_PLAY:]:  # A card cannot be hovering under one that lies still.
        landed.landing = replace(landed.landing, let_go=True)
    pile.creep(top)


def _is_let_go(pile: PileWatch, track: Track) -> bool:
    """Fingertips on the very edge are easy to miss, so a card that looks raised or lies wide must wait longer."""
    since, look = track.free_since(), track.last
    flat, central = look.size <= FLAT * pile.size, norm(look.place - pile.place) < CENTRAL
    wait = LET_GO_S if flat and central and look.reading.held < NO_HAND else DOUBTFUL_LET_GO_S
    return since is not None and look.t - since >= wait and track.stopped


def _known_as(pile: PileWatch, track: Track) -> Landed | None:
    """What seems new may be a card that was lost for a moment, nudged, or only glimpsed on its way in."""
    top = pile.top
    if top is None:
        return None
    gap_s, reading = track.first.t - top.track.last.t, track.last.reading
    resumed = 0 < gap_s < RESUMED_S and norm(track.first.place - top.track.last.place) < RESUMED_WITHIN
    alike = top.track.likeness(reading) >= SAME_NAME or float(top.track.arm @ track.arm) > SAME_ARM
    if resumed and alike and not top.landing.let_go:
        return top
    never_left = norm(track.first.place - top.place) < WOBBLE and top.track.likeness(reading) > TWIN
    if arrival.was_brought(track) and not never_left:
        return None
    named = (landed for landed in reversed(pile.cards[-IN_PLAY:]) if landed.track.likeness(reading) >= SAME_NAME)
    top_taken_unseen = top.track.last.reading.held > HELD and gap_s < JUST_LIFTED_S
    glimpsed = (card for card in reversed(pile.cards[-2 if top_taken_unseen else -1 :]) if card.track.imprint is None)
    return next(named, None) or next(glimpsed, None)


def _are_two_cards(lost: Track, landed: Track) -> bool:
    """As against one card whose track broke in flight."""
    gap_s, arms = landed.first.t - lost.last.t, float(lost.arm @ landed.arm)
    took_over = 0 < gap_s < RESUMED_S / 4 and norm(landed.first.place - lost.last.place) < 2 * RESUMED_WITHIN
    return arms < TWO_ARMS or (not took_over and (arms < SAME_ARM or gap_s > RESUMED_S / 2))


def _vanished_at(pile: PileWatch, track: Track) -> bool:
    looks = track.journey()
    progress = [float(look.place @ unit(pile.place - track.first.place)) for look in looks]
    turned_back = progress[-1] < max(progress) - TURNED_BACK
    if turned_back or track.evidence < GLIMPSED or not arrival.was_brought(track) or pile.seen_at > track.last.t:
        return False
    may_be_hovering = track.stopped and track.free_since() is None
    closest = min(norm(pile.place - place) for place in (track.destination, *(look.place for look in looks[-2:])))
    return closest <= (SQUARELY_ON if may_be_hovering else ON_PILE)


def _land_unseen(pile: PileWatch, track: Track, latest: float, around: Surroundings, reports: Reports) -> None:
    """Nobody saw it let go. Unless it had all but stopped right on the pile, it could be a feint and is no foul."""
    velocity, distance = track.velocity, norm(pile.place - track.last.place)
    t = track.reached_at(arrival.NEARLY_THERE)
    still_coming = velocity is not None and norm(velocity) > NEARLY_STOPPED and track.last.t - t < STILL_COMING_S
    t += arrival.time_to_stop(distance) if still_coming else arrival.LAST_CRAWL_S
    landed = _land(pile, track, min(t, latest, arrival.released_at(track) or t), around, reports)
    squarely = distance < RIGHT_ON and track.last.size <= RAISED * pile.size
    if landed.landing.origin is Origin.HAND and (still_coming or not squarely):
        landed.landing = replace(landed.landing, origin=Origin.UNSEEN)


def _land(pile: PileWatch, track: Track, t: float, around: Surroundings, reports: Reports) -> Landed:
    under, hidden_s, brought = pile.top, max(t - pile.seen_at, 0.0), arrival.was_brought(track)
    lull = under is not None and t - under.landing.t >= LULL_S
    reached_for = lull and t - pile.spare_stirred_at < arrival.TURN_OVER_S
    seat = arrival.seat_of(track, around) if brought or track.from_pile else None
    if not brought and pile.lifted and track.first.t - pile.lifted[1] < JUST_LIFTED_S:
        # It came to light as the card above was taken back, so it won a race against that one.
        loser = pile.lifted[0]
        rivals = [rival for rival in around.seats if rival is not loser.seat]
        t, seat, hidden_s = loser.t - RACE_LEAD_S, rivals[0] if len(rivals) == 1 else None, loser.hidden_s
    landing = Landing(
        id=reports.next_id(),
        t=max(t, under.landing.t + STACKING_S) if under else t,
        pile=pile.number,
        card=None,
        seat=seat,
        origin=arrival.origin_of(track, pile.spare, around, spare_reached_for=reached_for),
        let_go=False,
        set_off=arrival.set_off_at(track),
        hidden_s=hidden_s,
    )
    pile.cards.append(Landed(track, track.last.place, landing))
    pile.hidden, pile.lifted = 1.0, None
    return pile.cards[-1]

"""Tells the players, in plain words, what is wrong with the camera's view and how to put it right."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from vision.cameras.quality import Print, flicker_and_hunting, paper_levels, quantiles, thumbnail
from vision.frame import Frame
from vision.geometry import Image, Quad
from vision.observing.observation import Mishap, Outlook
from vision.observing.tilt import LEAST_TILT_DEG, TILT_STEP_DEG

LOOK_S = 0.5
"""Between looks at the picture. Its faults last far longer."""
SURE_LOOKS = 6
"""A fault is told after this many looks in a row, and each look without it undoes two."""
GOOD_PRINT_S = 2.0
"""Between looks at the cards' print, which cost the most, once the light has proved good and while it stays so."""
RELIEF = 1.12
"""Once told, a fault must get this much better than its limit, so that a borderline one does not come and go."""
SMALLEST_CARD_PX = 90
"""Below this, courts are often misread."""
LEAST_VIEW = (2.2, 4.0)
"""The picture's shorter and longer side, in card lengths: room for the piles, and to see whose arm is coming."""
LEAST_MARGIN = 0.2
"""From a top card to the picture's edge, in card lengths. The next card seldom lands squarely."""
DIMMEST_PAPER = 70
"""In grey levels. The print of a darker card is lost in noise."""
DIMMEST_PICTURE = 40
"""The same for the brightest part of a picture that has no card to go by."""
MOST_BLUR = 0.04
"""The width of the print's edges, in card lengths. The strokes of an index are narrower than this."""
FAINTEST_INK = 0.3
"""How much darker than its paper a card's print must be, as a share."""
WHITE_PAPER = 0.7
"""What lies on a pile is a card, and not a hand, if it has this share of the picture's brightest light."""
GLARING = 185
"""In grey levels. Too faint a print is under a hand, unless it is this bright."""
GLARING_SHARE = 0.95
"""It must also have this share of the picture's brightest light."""
MOST_UNEVEN = 1.5
"""Sun makes the paper of the top cards so many times as bright in one part as in another. No lamp falls off so fast."""
MOST_FLICKER = 0.07
"""The share by which the brightness may swing from frame to frame. The tracker takes more than this for movement."""
MOST_HUNTING = 0.15
"""The share by which the whole picture's brightness may swing from look to look."""
BURNT_PAPER = 250
"""In grey levels: as white as the camera can show."""
BURNT_INK = 0.5
"""The picture is blown out when every card's paper is burnt and its print is darker by no more than this share."""
MOST_BURNT = 0.5
"""So it is when this share of it is burnt."""
BLANK_CARDS = 0.03
"""Until piles have been found, this share of pure white is taken for cards whose print is burnt out."""
MOST_PINK = 1.12
"""Infrared is at fault when a card's paper has so many times as much red and blue as green."""
PINK_INK = 0.45
"""Its print must also be darker than the paper by no more than this share."""
BLACK = 24
"""In grey levels. A picture that is no brighter shows nothing."""
FLAT = 5
"""Nor does one that spans no more grey levels than this."""
FIRST_PILES_S = 10.0
"""Time to lay the cards out, before the players are told that none are in view."""
MISHAP_TOLD_S = 10.0
"""A move or a freeze is told for this long afterwards, so that players who were busy can read it."""
_BURST = 7
"""So many frames in a row show flicker, and so many looks show hunting."""
_SEEN_ON_CARDS = ("dark", "too-bright", "blurred", "glare", "infrared", "sun", "low")
"""The faults that are judged by the top cards."""

_TEXTS = {
    "blind": "The camera sees nothing. Uncover the lens, or switch on a light.",
    "frozen": "The picture froze, so cards may have been missed. Check the camera's cable or its Wi-Fi.",
    "cut": "The picture jumped, so cards may have been missed. Check the camera's cable or its Wi-Fi.",
    "moved": "The camera moved. The piles and the seats were kept, but fix it firmly.",
    "sun": "A patch of sun or other strong light lies on a pile. Draw the curtains, or play in the shade.",
    "dark": "The table is too dark. Switch on a lamp, or bring one closer.",
    "too-bright": "The picture is too bright. Use less light.",
    "hunting": "The camera's exposure keeps changing. Add light, or lock it in the camera.",
    "infrared": "The picture is pink and the print is pale, as when a camera has no infrared filter. Draw the curtains "
    "and use an LED lamp, or fit a filter.",
    "too-far": "The cards are too small to read well. Move the camera closer to the table.",
    "too-close": "The camera is too close to see whose hand is coming. Move it further from the table.",
    "low": "The camera looks from a low angle, so hands hide more. Raise it until it looks down on the piles.",
    "no-piles": "No piles are in view. Turn up the middle cards, and aim the camera so that it sees them all.",
    "edge": "A pile is at the edge of the picture, or out of it. Move the piles or the camera until they are central.",
    "blurred": "The cards are blurred. Wipe the lens and focus it, or raise the camera if it cannot focus so close.",
    "glare": "Glare is hiding a pile. Move the lamp to one side, or shade the table.",
    "flicker": "The lamp flickers. Use another lamp.",
}
_SETTINGS = {
    "too-bright": "Or set a shorter camera.exposure_ms.",
    "hunting": "Or set camera.exposure_ms.",
    "flicker": "Or set camera.mains_hz to your mains frequency, 50 or 60.",
}
"""Further remedies, which do nothing for a phone, a stream or a recording."""
_CAUSES = {
    "no-piles": {"too-bright"},
    "blurred": {"too-far", "dark", "too-bright"},
    "glare": {"too-bright", "infrared", "hunting"},
    "flicker": {"hunting"},
    "dark": {"hunting", "sun"},
    "too-bright": {"hunting", "sun"},
    "too-far": {"low"},
}
"""A fault that follows from one of these is not told, because its own advice would not help."""
MISHAP_CODES = {Mishap.FROZEN: "frozen", Mishap.CUT: "cut", Mishap.MOVED: "moved"}
"""Frames that do not come at all are the feed's to tell of."""


@dataclass(frozen=True)
class Advice:
    """One fault, and what to do about it."""

    code: str
    text: str

    def with_setting(self) -> "Advice":
        """Returns the advice with the setting that would help, for a camera that obeys our settings."""
        return Advice(self.code, f"{self.text} {_SETTINGS[self.code]}") if self.code in _SETTINGS else self


class Aim:
    """Looks at the picture twice a second, and keeps the advice that holds."""

    def __init__(self) -> None:
        self.advice: list[Advice] = []
        """The most pressing comes first."""
        self.blind = False
        """The lens is covered, or the lights are off."""
        self._burst: deque[Image] = deque(maxlen=_BURST)
        self._earlier: deque[Image] = deque(maxlen=_BURST)
        self._evidence: Counter[str] = Counter()
        self._fine_looks: Counter[str] = Counter()
        """For each fault, the looks at face-up cards that were free of it."""
        self._told: set[str] = set()
        self._looked_at = -math.inf
        self._print_seen_at = -math.inf
        self._piles_due: float | None = None
        self._blank = False

    @property
    def ruled_out(self) -> set[str]:
        """The faults that it has looked for long enough, and does not suspect. No advice yet is not the same."""
        return {code for code, looks in self._fine_looks.items() if looks >= SURE_LOOKS and self._evidence[code] <= 1}

    def watch(self, frame: Frame, piles: Sequence[Quad], card_px: float | None, outlook: Outlook | None = None) -> None:
        """Takes every frame, with the top cards' outlines, a card's length and a tracker's outlook, where known."""
        if self.is_due(frame.t):
            self.look(frame, piles, card_px, outlook)
        else:
            self.glance(frame)

    def is_due(self, t: float) -> bool:
        """Whether a frame of that time needs a `look`. A `glance` will do for the others."""
        return t - self._looked_at >= LOOK_S

    def glance(self, frame: Frame) -> None:
        """Keeps a thumbnail of the first few frames after a look, to find flicker in."""
        if len(self._burst) < _BURST:
            self._burst.append(thumbnail(frame.picture))

    def look(self, frame: Frame, piles: Sequence[Quad], card_px: float | None, outlook: Outlook | None = None) -> None:
        """Weighs every fault, and brings the advice up to date."""
        self._burst.append(thumbnail(frame.picture))
        darkest, brightest = quantiles(self._burst[-1], 0.01, 0.99)  # A few specks aside.
        was_blank, self._blank = self._blank, brightest <= BLACK or brightest - darkest <= FLAT
        self.blind = was_blank and self._blank
        if not self._blank:
            self._earlier.append(self._burst[-1])
            faults = self._of_the_view(frame, piles, card_px) | self._of_the_light()
            if self._print_is_due(frame.t):
                self._print_seen_at = frame.t
                faults |= _of_the_print(frame, piles, brightest, faults["too-bright"])
                faults |= _of_the_outlook(frame, outlook, len(piles)) if outlook else {}
            for code, excess in faults.items():
                self._weigh(code, excess)
                self._fine_looks[code] += bool(piles) and excess <= 1
        codes = {code for code in self._told if not _CAUSES.get(code, set()) & self._told}
        mishaps = outlook.mishaps if outlook else {}
        codes |= {code for one, code in MISHAP_CODES.items() if frame.t - mishaps.get(one, -math.inf) < MISHAP_TOLD_S}
        if self.blind:
            codes = {"too-bright" if darkest >= GLARING else "blind"}
        self.advice = [Advice(code, text) for code, text in _TEXTS.items() if code in codes]
        self._looked_at = frame.t
        self._burst.clear()

    def _of_the_view(self, frame: Frame, piles: Sequence[Quad], card_px: float | None) -> dict[str, float]:
        """Each fault's measure over its limit, so that above 1 is bad. One that cannot be judged now is left out."""
        if piles:  # From now on, a table without piles is only between deals.
            self._piles_due = math.inf
            self._told.discard("no-piles")
        elif self._piles_due is None:
            self._piles_due = frame.t + FIRST_PILES_S
        faults = {"no-piles": 2.0 * (frame.t >= self._piles_due), "edge": 0.0}
        if card_px:
            faults["too-far"] = SMALLEST_CARD_PX / card_px
            faults["too-close"] = card_px * max(LEAST_VIEW[0] / min(frame.size), LEAST_VIEW[1] / max(frame.size))
            if piles:
                margin = min(min(*quad.min(0), *(frame.size - quad.max(0))) for quad in piles)
                faults["edge"] = 1 + LEAST_MARGIN - margin / card_px
        return faults

    def _of_the_light(self) -> dict[str, float]:
        """The same for the faults that the thumbnails show."""
        most_burnt = MOST_BURNT if self._piles_due == math.inf else BLANK_CARDS
        flicker, hunting = flicker_and_hunting(self._burst, self._earlier)
        burnt = float((self._burst[-1] >= BURNT_PAPER).mean())
        return {"flicker": flicker / MOST_FLICKER, "hunting": hunting / MOST_HUNTING, "too-bright": burnt / most_burnt}

    def _print_is_due(self, t: float) -> bool:
        """Whether to measure the cards' print in this look."""
        is_good = "glare" in self.ruled_out and not any(self._evidence[code] for code in _SEEN_ON_CARDS)
        return not is_good or t - self._print_seen_at >= GOOD_PRINT_S

    def _weigh(self, code: str, excess: float) -> None:
        bad = excess * (RELIEF if code in self._told else 1) > 1
        self._evidence[code] = min(max(self._evidence[code] + (1 if bad else -2), 0), SURE_LOOKS)
        if self._evidence[code] == SURE_LOOKS:
            self._told.add(code)
        elif self._evidence[code] == 0:
            self._told.discard(code)


def _of_the_print(frame: Frame, piles: Sequence[Quad], brightest: float, too_bright: float) -> dict[str, float]:
    """The measures that the top cards give. `too_bright` is that fault's measure by the whole picture."""
    prints = [found for quad in piles if (found := Print.of(frame.picture, quad))]
    if not prints:
        return {"dark": DIMMEST_PICTURE / brightest, "glare": 0.0, "blurred": 0.0, "infrared": 0.0}
    faults = {}
    if all(found.fainter.paper >= BURNT_PAPER for found in prints) and len(prints) > 1:
        burnt = BURNT_INK / max(0.01, *(found.clearer.ink for found in prints))
        patchy = FAINTEST_INK / max(0.01, min(found.fainter.ink for found in prints))
        faults["too-bright"] = max(too_bright, burnt, patchy)
    faults["infrared"] = max(min(one.pink / MOST_PINK, PINK_INK / max(one.clearer.ink, 0.01)) for one in prints)
    cards = [found for found in prints if found.clearer.paper >= WHITE_PAPER * brightest]
    if legible := [found for found in cards if found.clearer.ink >= FAINTEST_INK]:
        faults["dark"] = DIMMEST_PAPER / max(found.clearer.paper for found in legible)
        faults["blurred"] = min(found.blur for found in legible) / MOST_BLUR
    glaring = max(GLARING, GLARING_SHARE * brightest)
    inks = [found.fainter.ink for found in prints if found.fainter.paper >= glaring]
    return faults | {"glare": FAINTEST_INK / max(min(inks, default=1), 0.01)}


def _of_the_outlook(frame: Frame, outlook: Outlook, piles: int) -> dict[str, float]:
    """The measures of a low angle and of a patch of sun. Even light is judged only while every pile can be seen."""
    faults = {"low": outlook.tilt_deg / (LEAST_TILT_DEG + TILT_STEP_DEG / 2)}
    papers = [level for quad in outlook.open_tops for level in paper_levels(frame.picture, quad)]
    uneven = max(papers) / min(papers) / MOST_UNEVEN if papers and max(papers) >= GLARING else 0.0
    return faults | {"sun": uneven} if uneven > 1 or len(outlook.open_tops) >= piles else faults

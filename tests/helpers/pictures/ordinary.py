"""An ordinary game at an ordinary table, with the habits that make real play hard to follow."""

from speedref.simulator.filming.limbs import Sleeve
from speedref.simulator.filming.look import Look
from speedref.simulator.players.grips import Grip
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.stage import Arrangement

ORDINARY_MANNERS = Manners(
    reaction_s=0.55,
    reach_s=0.33,
    scatter=0.04,
    lean=2.8,
    throws=0.03,
    grip=Grip.PINCH,
    other_grips=0.5,
    presses=0.6,
    flip_cover=0.2,
    curve=0.25,
    fan_gap=1.0,
    rests=0.08,
    squares=0.04,
    pounces=0.6,
    follow_ups=0.35,
    snatches=0.5,
)
ORDINARY_LOOK = Look(
    size=(960, 540),
    fps=30,
    card_px=108,
    shutter_s=1 / 80,
    off_centre=(0.25, -0.1),
    turn_deg=3,
    auto_exposure=0.5,
    jointed=True,
    sleeves=(Sleeve.SHORT, Sleeve.LONG),
    shadow_darkness=0.35,
    shadow_length=0.25,
    shadow_softness=0.08,
)
ORDINARY_LAYOUT = Arrangement(spread=0.85, stock_gap=0.7)

"""The recipe for each network."""

from models.training import finder, hand_scenes, hands, reader, samples
from models.training.loop import Course

FINDER = Course(
    "finder",
    finder.network,
    samples.finder_samples,
    finder.turned,
    finder.prepared,
    finder.loss,
    rounds=29,
    fresh=2400,
    steps=600,
    batch=32,
    memory=20,
)
READER = Course(
    "reader",
    reader.ReaderNetwork,
    samples.reader_samples,
    reader.turned,
    reader.prepared,
    reader.loss,
    rounds=40,
    fresh=12000,
    steps=800,
    batch=64,
    memory=14,
)
HANDS = Course(
    "hands",
    hands.HandsNetwork,
    hand_scenes.hand_samples,
    hands.turned,
    lambda pictures: pictures,
    hands.loss,
    rounds=14,
    fresh=4500,
    steps=900,
    batch=48,
    memory=20,
)

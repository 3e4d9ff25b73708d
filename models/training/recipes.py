"""The recipe for each network."""

from models.training import finder_network, hand_scenes, hands_network, reader_network, samples
from models.training.rounds import Recipe

FINDER = Recipe(
    "finder",
    finder_network.network,
    samples.finder_samples,
    finder_network.turned,
    finder_network.prepared,
    finder_network.loss,
    rounds=29,
    fresh=2400,
    steps=600,
    batch=32,
    memory=20,
)
READER = Recipe(
    "reader",
    reader_network.ReaderNetwork,
    samples.reader_samples,
    reader_network.turned,
    reader_network.prepared,
    reader_network.loss,
    rounds=40,
    fresh=21000,
    steps=800,
    batch=64,
    memory=14,
)
HANDS = Recipe(
    "hands",
    hands_network.HandsNetwork,
    hand_scenes.hand_samples,
    hands_network.turned,
    lambda pictures: pictures,
    hands_network.loss,
    rounds=14,
    fresh=4500,
    steps=900,
    batch=48,
    memory=20,
)

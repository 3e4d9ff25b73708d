"""The recipe for each network."""

from models.training import finder, reader, samples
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

import cv2
import pytest

from speedref.judge import shipped_networks

cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def networks():
    return shipped_networks()

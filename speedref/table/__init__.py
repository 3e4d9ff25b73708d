"""The table process: camera, referee, lights and pads."""

"""An emulated Raspberry Pi 4 processor, to check the answers on and to count instructions."""

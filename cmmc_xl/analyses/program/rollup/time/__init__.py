"""The schedule's trials, which the roll-up's risks delay and its costs then follow."""

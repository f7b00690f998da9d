"""Schedule networks: working time, the critical path method over all trials, and slips."""

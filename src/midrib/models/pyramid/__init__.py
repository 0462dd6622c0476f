"""The pyramid network, which the experiment `best` uses."""

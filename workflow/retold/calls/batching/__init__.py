"""Calls that go to a provider in batches, at half price, and are answered within a day.

A job queues the calls that it lacks, and ends. The run then sends all jobs' calls together. A later
run first stores what has been answered, and its jobs go on from there.
"""

"""Whole experiments, repeated over many training sets."""

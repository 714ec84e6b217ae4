"""Kernel methods: local fits, kernel ridge and Fourier features."""

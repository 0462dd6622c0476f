"""Dividing a cloud into parts. Arrays in, arrays out."""

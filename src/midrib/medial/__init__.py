"""The medial axis transform. Arrays in, arrays out."""

"""The 3D Entangled Forest of Wolf, Prankl and Vincze (2016), which labels segments in context."""

# Rigotto's future work (chapter 8): the colours and places of each point's neighbours.
partition:
  features: [colour, shape]
model:
  name: spg
  features: [colour, shape, shell_colours, shell_offsets, shell_distances]

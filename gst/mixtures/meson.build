engine_sources += files(
  'adapted.c',
  'densities.c',
  'gmm.c',
  'training.c',
)

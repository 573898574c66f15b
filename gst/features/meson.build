engine_sources += files(
  'analyser.c',
  'clipping.c',
  'feature-options.c',
  'front-end.c',
  'normaliser.c',
  'rows.c',
  'speech-detector.c',
  'speech-detector-weights.c',
)

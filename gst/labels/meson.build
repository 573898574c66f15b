engine_sources += files(
  'key.c',
  'labels.c',
  'turn-text.c',
)

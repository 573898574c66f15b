engine_sources += files(
  'decoder.c',
  'profiles.c',
  'seat.c',
  'tracker.c',
)

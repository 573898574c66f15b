engine_sources += files(
  'audition.c',
  'decoder.c',
  'profiles.c',
  'seat.c',
  'tracker.c',
)

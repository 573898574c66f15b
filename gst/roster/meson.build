engine_sources += files(
  'audition.c',
  'background.c',
  'changes.c',
  'names.c',
  'recipe.c',
  'roster.c',
  'roster-format.c',
  'speech.c',
  'stored-file.c',
)

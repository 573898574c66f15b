engine_sources += files(
  'background.c',
  'changes.c',
  'names.c',
  'recipe.c',
  'roster.c',
  'roster-format.c',
  'speech.c',
  'stored-file.c',
)

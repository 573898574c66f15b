command_data = gnome.compile_resources('command-data', 'command.gresource.xml')

command = executable('speakerid',
  'answers.c',
  'arguments.c',
  'batch.c',
  'calibrate.c',
  'confusion.c',
  'enroll.c',
  'enroll-live.c',
  'evaluate.c',
  'gather.c',
  'identify.c',
  'live.c',
  'main.c',
  'manage.c',
  'microphones.c',
  'page.c',
  'report.c',
  'source.c',
  'talk-time.c',
  'track.c',
  'train-background.c',
  command_data,
  dependencies: [element_dep, dependency('gstreamer-pbutils-1.0', version: gst_version)],
  install: true)

install_man('speakerid.1')
install_data('speakerid.bash', rename: 'speakerid',
  install_dir: get_option('datadir') / 'bash-completion/completions')

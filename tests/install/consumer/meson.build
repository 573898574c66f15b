# A project that uses gst-speakerid as docs/installing.md says. tests/install/run
# adds the subproject and the example.
project('consumer', 'c')

speakerid_dep = dependency('gstreamer-speakerid-1.0',
  fallback: 'gst-speakerid', default_options: ['tests=false'])
executable('microphone', 'microphone.c', dependencies: speakerid_dep, install: true)
